"""A weighted sample of the rows that stands in for all of them in the Hessian."""

from functools import cache
from typing import Any

import numpy as np

from numerics.inputs import Floats
from numerics.linear.rows import BLOCK_ROWS, Rows

RARE_COLUMN = 0.01  # A column is rare if it is zero in all but this share of the probe.
RARE_LABEL = 0.1


def draw_sample(rows: Rows, probe: Floats, size: int, positive_share: float | None) -> Rows:
    """About `size` ordinary rows, and more of those with a rare label or a rare feature."""
    rate = size / len(rows)
    rare_columns = (np.count_nonzero(probe, axis=0) <= RARE_COLUMN * len(probe)).astype(float)
    column_share = np.count_nonzero(probe @ rare_columns) / len(probe) if rare_columns.any() else 0
    label_share, rare_sign = 1.0, 0
    if positive_share is not None:
        label_share, rare_sign = min((positive_share, 1), (1 - positive_share, -1))

    def pick(X: Floats, y: Floats, weights: Floats | None) -> tuple[Any, ...]:
        strata, ordinary = [], np.ones(len(y), bool)
        if rare_columns.any():
            strata.append((X @ rare_columns != 0, rate / max(2 * column_share, rate)))
        if label_share < RARE_LABEL:
            strata.append((y == rare_sign, rate / max(2 * label_share, rate)))
        chosen, stand_for = [], []
        for members, share in [*strata, (ordinary, rate)]:
            indices = np.flatnonzero(members & ordinary)
            ordinary[indices] = False
            chosen.append(indices[_scattered(len(indices), max(share, rate))])
            stand_for.append(np.full(len(chosen[-1]), len(indices) / max(len(chosen[-1]), 1)))
        index, factor = np.concatenate(chosen), np.concatenate(stand_for)
        return X[index], y[index], factor if weights is None else factor * weights[index]

    return rows.collect(pick)


def _scattered(count: int, share: float) -> Any:
    """One index from each run of 1 / share, at a place that keeps step with no pattern."""
    size = int(np.ceil(count * share))
    places = np.arange(size) + np.resize(_jitter(), size)
    return (places * (count / max(size, 1))).astype(np.intp)


@cache
def _jitter() -> Floats:
    return np.random.default_rng(0).uniform(0, 0.999, BLOCK_ROWS)
