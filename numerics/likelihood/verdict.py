"""Choose the maximum from among a search's climbs, or say why there is none."""

from collections.abc import Sequence

import numpy as np

from derivations.algebra.notation import text
from derivations.deriving.likelihood.model import ModelError
from derivations.errors import InputError
from numerics.inputs import Floats
from numerics.likelihood.checks import ObservationError
from numerics.likelihood.newton import Climb, standard_errors
from numerics.likelihood.search import Search


class NoMaximumError(InputError):
    """For this sample the likelihood has no maximum within the parameters' domain."""


def maximum(search: Search, sample: Floats) -> tuple[Floats, dict[int, float]]:
    """The estimate, and the standard error of each parameter that has one, by position."""
    _refuse_poles(search)
    climbs = [c for c in search.climbs() if c.height > -np.inf]
    if not climbs:
        raise _impossible(search, sample)
    top = max(climbs, key=lambda c: c.height)
    level = top.height - 1e3 * search.full.slack(top.height)
    peaks = [c for c in climbs if c.is_peak and c.height >= level]
    if not peaks:
        raise NoMaximumError(_no_peak(search, [c for c in climbs if c.height >= level]))
    # Among equals, a stationary point has standard errors, and a small angle is the usual one.
    best = max(c.height for c in peaks)
    equals = (c for c in peaks if c.height >= best - search.full.slack(best))
    top = min(equals, key=lambda c: (-len(c.free), np.abs(c.point).sum()))
    _refuse_negative(search, top.point)
    point = top.point.copy()
    for k in set(range(len(point))) - set(top.free):
        ends = [end for end in search.axes[k].closed if np.isclose(point[k], end, 1e-14, 1e-140)]
        point[k] = ends[0] if ends else point[k]
    return point, _errors(search, top, point)


def _errors(search: Search, top: Climb, point: Floats) -> dict[int, float]:
    """A parameter on an edge has none, nor has a whole number, nor one at a jump."""
    model, surface = search.full.compiled.model, search.full

    def is_regular(k: int) -> bool:
        if point[k] in search.axes[k].closed or model.parameters[k] in model.integers:
            return False
        beside = np.tile(top.point, (2, 1))
        beside[:, k] = np.nextafter(point[k], [-np.inf, np.inf])
        return bool(np.ptp(surface.heights(beside)) < 1e-3)

    regular = [k for k in range(len(point)) if k in top.free or is_regular(k)]
    errors = standard_errors(surface.information(top.point)[np.ix_(regular, regular)])
    return {} if errors is None else dict(zip(regular, errors, strict=True))


def _named(search: Search, k: int) -> str:
    return text(search.full.compiled.model.parameters[k])


def _where(search: Search, point: Floats) -> str:
    return ", ".join(f"{_named(search, k)} = {value:.6g}" for k, value in enumerate(point))


def _refuse_poles(search: Search) -> None:
    """An edge of the support can be moved onto an observation at which the density is infinite."""
    model = search.full.compiled.model
    for k, axis in enumerate(search.axes if search.has_room else ()):
        for end in axis.closed if model.parameters[k] in model.moving else ():
            points = search.starts({k: end})
            if (poles := points[search.thin.raw_heights(points) == np.inf]).size:
                raise NoMaximumError(
                    f"the likelihood has no maximum: it is infinite at {_where(search, poles[0])}, "
                    "where the support's edge meets an observation. Assume a range for the "
                    "parameters in which the density stays finite"
                )


def _impossible(search: Search, sample: Floats) -> InputError:
    if search.has_room:
        points = search.starts({})[:50]
        each = search.full.terms(search.full.x, points.T[:, :, None])[0]
        each = np.broadcast_to(each, (len(points), len(search.full.x)))
        for value, column in zip(search.full.x, each.T, strict=True):
            if not np.isfinite(column).any() and np.isfinite(each).any():
                row = np.argmax(sample == value)
                if (column == np.inf).any():
                    return ObservationError(
                        sample, row, "can have infinite density, so the likelihood has no maximum"
                    )
                return ObservationError(sample, row, "is outside the support: its density is zero")
    model = search.full.compiled.model
    support = " and ".join(map(text, model.support.conditions(model.variable)))
    return InputError(
        f"the data, from {sample.min():.15g} to {sample.max():.15g}, are outside the support"
        f"{f' ({support})' * bool(support)} or have zero density, whatever the parameters' values"
    )


def _no_peak(search: Search, climbs: Sequence[Climb]) -> str:
    top = max(climbs, key=lambda c: (bool(c.heading), c.height))
    all_equal = "; every observation is the same" * (len(search.full.x) == 1)
    if heading := top.heading or _outward(search, top):
        limits = (f"{_named(search, k)} → {limit:g}".replace("inf", "∞") for k, limit in heading)
        return (
            f"the likelihood has no maximum: it keeps rising as {' and '.join(limits)}{all_equal}"
        )
    return (
        f"the likelihood has no maximum that the data single out: near {_where(search, top.point)} "
        f"it is flat in some direction, or meets a limit that ties parameters together{all_equal}"
    )


def _outward(search: Search, top: Climb) -> tuple[tuple[int, float], ...]:
    """The parameters for which a climb began so far out that the rise is lost in rounding."""
    level, found = top.height - 1e3 * search.full.slack(top.height), []
    for k in top.free:
        points = np.tile(top.point, (2, 1))
        points[:, k] *= [1e-9, 10]
        inner, outer = search.full.heights(points)
        limit = np.copysign(np.inf, top.point[k])
        if (
            inner < level <= outer + 2 * search.full.noise(points[1])
            and limit in search.axes[k][:2]
        ):
            found.append((k, limit))
    return tuple(found)


def _refuse_negative(search: Search, point: Floats) -> None:
    """The domain was found by trial, so make sure of the density at the estimate itself."""
    model, x = search.full.compiled.model, search.full.x
    if model.sign(model.density) > 0:
        return
    grid = np.linspace(2 * x[0] - x[-1], 2 * x[-1] - x[0], 600)
    grid = np.round(grid) if model.discrete else grid
    values = search.full.at(grid, point)
    density, inside = search.full.compiled.density(values)
    if np.any((density < -1e-12) & (inside > 0)):
        raise ModelError(
            f"the likelihood is highest at {_where(search, point)}, where the formula is negative "
            "on part of its support; assume the range of the parameters in which it is a density"
        )
