"""Threads for blocks of rows, which take the place of the BLAS's own while a fit runs."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_loan = threading.Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def block_threads(most: int) -> Iterator[None]:
    """Inside this, `spread` uses as many threads as the BLAS was allowed, up to `most`.

    The BLAS's limit is global, and only the thread that set it can put it back. So one fit at a
    time borrows the threads, and any that overlap with it work alone.
    """
    with ExitStack() as stack:
        if _loan.acquire(blocking=False):
            stack.callback(_loan.release)
            allowed = (library["num_threads"] for library in _blas().info())
            if (threads := min(allowed, default=os.cpu_count() or 1)) > 1:
                stack.enter_context(_blas().limit(limits=1))
                if most > 1:
                    pool = stack.enter_context(ThreadPoolExecutor(min(threads, most)))
                    stack.callback(_pool.reset, _pool.set(pool))
        yield


def spread(work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    pool = _pool.get()
    return map(work, items) if pool is None else pool.map(work, items)
