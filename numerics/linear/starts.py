"""Look over a user's loss before minimising it: is it convex, and where is it finite?"""

import numpy as np

from derivations.errors import InputError
from numerics.linear.losses import Loss
from numerics.linear.rows import Rows

DISTANCES = np.geomspace(1e-3, 1e3, 49)
TARGETS_TRIED = 16


def feasible_level(loss: Loss, rows: Rows) -> float:
    """A constant signal at which the loss is low, and finite for every kind of row."""
    spaced = np.asarray(rows.y[:: len(rows) // TARGETS_TRIED | 1], float)
    targets = np.unique([float(rows.y.min()), float(rows.y.max()), *spaced])[:, None]
    around = np.concatenate([[0], DISTANCES, -DISTANCES])
    levels = np.concatenate([around, targets[:, 0]])
    value, slope, curvature = loss.expansion(*np.broadcast_arrays(levels, targets))
    totals = np.where(np.isfinite(value + slope + curvature), value, np.inf).sum(axis=0)
    if not np.isfinite(totals.min()):
        span = f"from {targets.min():g} to {targets.max():g}"
        raise InputError(f"no constant signal makes the loss finite for y {span}; check y's coding")
    for signals in (levels, targets + around):
        _require_convex(loss, *np.broadcast_arrays(signals, targets))
    return float(levels[totals.argmin()])


def _require_convex(loss: Loss, signals: np.ndarray, targets: np.ndarray) -> None:
    value, slope, curvature = loss.expansion(signals, targets)
    # Relative to the slope, as a curvature that cancels to nothing is left with its rounding.
    bent = np.isfinite(value) & (curvature < -1e-9 * (np.abs(slope) + slope**2))
    if bent.any():
        nearest = np.where(bent, np.abs(signals), np.inf).argmin()
        raise InputError(
            f"the loss is not convex: its curvature is {curvature.flat[nearest]:.3g} "
            f"at s = {signals.flat[nearest]:.3g}, y = {targets.flat[nearest]:g}"
        )
