"""The ways in which valid numbers can still have no fit."""

from collections.abc import Sequence

from derivations.errors import InputError

MOST_LISTED = 8


class SeparationError(InputError):
    """The loss keeps falling as the weights grow, so no finite estimate exists."""


class CollinearityError(InputError):
    """Some columns repeat what others say, so the estimate is not unique."""


class ConvergenceError(InputError):
    """The search ended without reaching the minimum."""


def listing(names: Sequence[str]) -> str:
    """The names as a phrase: "a, b and c"."""
    if len(names) > MOST_LISTED:
        names = [*names[: MOST_LISTED - 1], f"{len(names) - MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
