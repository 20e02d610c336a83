"""Limits on work. They count operations, not seconds, so a verdict does not depend on the machine,
and they need no signals, so they hold in any thread on any system."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType


class OverBudget(BaseException):
    """The work ran past its limit. Not an Exception, as SymPy swallows those in places."""


_remaining: ContextVar[list[int] | None] = ContextVar("remaining", default=None)


@contextmanager
def allowance(units: int) -> Iterator[Callable[[], int]]:
    """Let the block `spend` this much, within any enclosing allowance. Gives what it has spent."""
    outer = _remaining.get()
    granted = min(units, outer[0]) if outer else units
    account = [granted]
    token = _remaining.set(account)
    try:
        yield lambda: granted - account[0]
    finally:
        _remaining.reset(token)
        if outer:
            outer[0] -= granted - max(account[0], 0)


def spend(units: int = 1) -> None:
    if account := _remaining.get():
        account[0] -= units
        if account[0] < 0:
            raise OverBudget


def _can_interrupt(frame: FrameType | None) -> bool:
    # Python drops an error raised in a finaliser, and one raised in an import leaves half a module.
    if frame and (frame.f_code.co_flags & inspect.CO_GENERATOR or "weakref" in repr(frame.f_code)):
        return False
    while frame and frame.f_code.co_name not in ("_find_and_load", "__del__"):
        frame = frame.f_back
    return frame is None


@contextmanager
def limited_calls(calls: int) -> Iterator[None]:
    """Raise OverBudget once the block has made this many Python calls: a bound for SymPy."""

    def count(frame: FrameType, event: str, arg: object) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0:
            if _can_interrupt(frame):
                raise OverBudget
            calls = 7

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(previous)
