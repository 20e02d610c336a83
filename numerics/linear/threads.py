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


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _BlasLoan:
    """Borrows the BLAS's threads. The setting is global, so overlapping fits share one loan."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._restore = ExitStack()
        self._borrowers = self._threads = 0

    def __enter__(self) -> int:
        with self._lock:
            if self._borrowers == 0:
                counts = (library["num_threads"] for library in _blas().info())
                self._threads = min(counts, default=os.cpu_count() or 1)
                self._restore.enter_context(_blas().limit(limits=1))
            self._borrowers += 1
            return self._threads

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._borrowers -= 1
            if self._borrowers == 0:
                self._restore.close()


_loan = _BlasLoan()


@contextmanager
def block_threads() -> Iterator[None]:
    """Inside this, `spread` uses as many threads as the BLAS was allowed."""
    with _loan as threads, ThreadPoolExecutor(threads) as pool:
        token = _pool.set(pool if threads > 1 else None)
        try:
            yield
        finally:
            _pool.reset(token)


def spread(work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    pool = _pool.get()
    return map(work, items) if pool is None else pool.map(work, items)
