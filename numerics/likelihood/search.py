"""Find the highest point of a likelihood that may have several peaks, kinks and edges.

Every climb is kept, those that reach no peak too: if one of these ends highest, the likelihood
has no maximum, and a lower peak is not the answer.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from numerics.inputs import Floats
from numerics.likelihood.newton import Climb, climb
from numerics.likelihood.surface import Axis, Compiled, Surface

Held = Mapping[int, float]

_MOST_VALUES, _THINNED = 2000, 400
"""A sample with more distinct values than the first is explored through so many quantiles."""
_STARTS = 4
_MOST_WHOLE = 100_000


class Search:
    def __init__(self, compiled: Compiled, sample: Floats, constants: dict[Any, Any]) -> None:
        x, counts = np.unique(sample, return_counts=True)
        self.full = self.thin = Surface(compiled, x, counts.astype(float), constants)
        if len(x) > _MOST_VALUES:
            ranks = (np.arange(_THINNED) + 0.5) * len(sample) / _THINNED
            middles = x[np.searchsorted(np.cumsum(counts), ranks)]
            # The extremes decide which parameters the support allows.
            weights = np.r_[1, np.full(_THINNED, (len(sample) - 2) / _THINNED), 1]
            self.thin = Surface(compiled, np.r_[x[0], middles, x[-1]], weights, constants)
        self.axes = self.full.axes()
        model = compiled.model
        self._whole = [parameter in model.integers for parameter in model.parameters]
        self.has_room = all(axis.lower < axis.upper or axis.closed for axis in self.axes) and all(
            axis.lower <= axis.upper for axis in self.axes
        )
        scales = _scales(self.thin)
        self._seeds = [_seeds(axis, scales) for axis in self.axes]

    def climbs(self) -> list[Climb]:
        held = {k: axis.lower for k, axis in enumerate(self.axes) if axis.lower == axis.upper}
        return list(self._faces(held, 0)) if self.has_room else []

    def _faces(self, held: Held, first: int) -> Iterator[Climb]:
        """The climbs inside the box, and on each of its faces that belongs to it."""
        found = self._explore(held)
        best = max(found, key=lambda c: c.height, default=None)
        free = [k for k in range(len(self.axes)) if k not in held]
        if not any(self._whole[k] for k in free):
            yield from found
        for k in free:
            if best and (places := self._places(k)).size:
                yield from self._profile(best, k, places)
            for end in self.axes[k].closed if k >= first else ():
                yield from self._faces({**held, k: end}, k + 1)

    def _places(self, k: int) -> Floats:
        lower, upper, closed = self.axes[k]
        if self._whole[k]:
            first = np.ceil(max(lower, -_MOST_WHOLE))
            places = np.arange(first, min(upper, first + 2 * _MOST_WHOLE) + 1)
        else:
            places = self.full.kinks(k)
        return places[(lower < places) & (places < upper) | np.isin(places, closed)]

    def starts(self, held: Held) -> Floats:
        random = np.random.default_rng(0)
        points = np.column_stack([random.choice(seeds, 300) for seeds in self._seeds])
        points[:, list(held)] = list(held.values())
        return points

    def _explore(self, held: Held) -> list[Climb]:
        free = tuple(k for k in range(len(self.axes)) if k not in held)
        points = self.starts(held)[: 300 if free else 1]
        heights = self.thin.heights(points)
        if held and heights.max() == -np.inf:
            points, heights = self._in_the_limit(points, held)
        order = np.argsort(-heights)[: _STARTS * (len(free) > 1) + 1]
        found = [
            climb(self.thin, self.axes, points[i], free) for i in order if heights[i] > -np.inf
        ]
        for _ in range(4 * bool(found)):
            best = max(found, key=lambda c: c.height)
            found += [climb(self.thin, self.axes, start, free) for start in self._rivals(best)]
            if max(c.height for c in found) <= best.height + 1e-6:
                break
        return found if self.thin is self.full else self._polished(found)

    def _in_the_limit(self, points: Floats, held: Held) -> tuple[Floats, Floats]:
        """0 ln 0 has no value on the edge itself, so stand just inside, if the height settles."""
        found = []
        for spacings in (400, 4):
            for k, end in held.items():
                gap = spacings * max(np.spacing(abs(end)), 1e-150)
                points[:, k] = end + gap if end == self.axes[k].lower else end - gap
            found.append(self.thin.heights(points))
        return points, np.where(np.abs(found[0] - found[1]) < 1e-3, found[1], -np.inf)

    def _rivals(self, best: Climb) -> Iterator[Floats]:
        """The other summits that are met by moving one parameter at a time from the best point."""
        for k in best.free:
            seeds = np.union1d(self._seeds[k], self._among_data(k, best.point[k]))
            points = np.tile(best.point, (len(seeds), 1))
            points[:, k] = seeds
            heights = np.r_[-np.inf, self.thin.heights(points), -np.inf]
            summits = np.flatnonzero(
                (heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:])
            )
            summits = summits[np.argsort(-heights[summits + 1])][: 2 * _STARTS]
            yield from (points[i] for i in summits if seeds[i] != best.point[k])

    def _among_data(self, k: int, value: float) -> Floats:
        """A location can have a summit at each observation, or midway between two."""
        x, (lower, upper, _) = self.thin.x, self.axes[k]
        if not (x[0] <= value <= x[-1] or self.axes[k] == (-np.inf, np.inf, ())):
            return np.array([value])
        x = x[:: 4 if self.thin is not self.full else 1 + len(x) // 1000]
        x = np.r_[x, (x[1:] + x[:-1]) / 2] if len(x) < 100 else x
        return np.r_[value, x[(lower < x) & (x < upper)]]

    def _polished(self, found: list[Climb]) -> list[Climb]:
        """Repeat on the whole sample each distinct climb that may turn out the best."""
        found.sort(key=lambda c: -c.height)
        margin = 0.05 * self.full.size
        chosen: list[Climb] = []
        for c in found:
            is_new = all(
                not np.allclose(c.point, d.point, 1e-6, 0) and (c.is_peak or d.is_peak)
                for d in chosen
            )
            if is_new and c.height > found[0].height - margin and len(chosen) < _STARTS:
                chosen.append(c)
        return [
            climb(self.full, self.axes, c.point if c.is_peak else c.start, c.free) for c in chosen
        ]

    def _profile(self, near: Climb, k: int, places: Floats) -> Iterator[Climb]:
        """Hold one parameter at each place in turn; if they are many, close in on the best."""
        rest = tuple(j for j in near.free if j != k)
        most = max(48, (300_000 if rest else 4_000_000) // len(self.full.x))
        most = 48 if self._whole[k] else most
        tried: dict[int, Climb] = {}

        def start(value: float, source: Climb = near) -> Floats:
            return np.where(np.arange(len(self.axes)) == k, value, source.point)

        first, last = 0, len(places) - 1
        while True:
            indices = np.unique(np.linspace(first, last, most).round().astype(int))
            for i in set(indices) - tried.keys():
                tried[i] = climb(self.full, self.axes, start(places[i]), rest)
            top = max(tried, key=lambda i: tried[i].height)
            if len(indices) > last - first:
                break
            reach = 3 * (last - first) // most + 1
            first, last = max(top - reach, 0), min(top + reach, len(places) - 1)
        best = tried[top]
        if self._whole[k]:
            far = [(tried[0], self.axes[k].lower), (tried[len(places) - 1], self.axes[k].upper)]
            limits = [
                end
                for c, end in far
                if np.isinf(end) and c.height > best.height - 1e-6 * self.full.size
            ]
            yield best._replace(is_peak=False, heading=((k, limits[0]),)) if limits else best
            return
        yield best
        for neighbour in places[max(top - 1, 0) : top + 2]:
            if neighbour != places[top]:
                yield climb(
                    self.full, self.axes, start((neighbour + places[top]) / 2, best), near.free
                )


def _scales(surface: Surface) -> Floats:
    """Numbers that a parameter may be near: the sample's places and spreads, and round ones."""
    x, weights = surface.x, surface.weights
    quartiles = x[np.searchsorted(np.cumsum(weights), np.array([0.25, 0.5, 0.75]) * surface.size)]
    logs = np.log(np.abs(x[x != 0])) if x.any() else x
    spreads = np.array([x.std(), np.ptp(quartiles) / 2, np.ptp(x), np.abs(quartiles[1])])
    places = np.r_[quartiles, x[0], x[-1], np.average(x, weights=weights), logs.mean(), logs.std()]
    values = np.r_[places, places, spreads, spreads**2, 1 / spreads, 1 / spreads**2]
    values = np.r_[values, 0.3, 0.5, 1, 1, 2, 3, 5, 10.0 ** np.arange(-3, 4)]
    return values[np.isfinite(values)]


def _seeds(axis: Axis, scales: Floats) -> Floats:
    lower, upper, _ = axis
    if np.isfinite(lower) and np.isfinite(upper):
        fractions = np.r_[1e-4, 0.01, np.linspace(0.05, 0.95, 19), 0.99, 0.9999]
        seeds = np.r_[lower + (upper - lower) * fractions, scales]
    elif np.isfinite(lower) or np.isfinite(upper):
        seeds = lower + np.abs(scales) if np.isfinite(lower) else upper - np.abs(scales)
        seeds = np.r_[seeds, scales]
    else:
        seeds = np.r_[scales, scales, -scales, 0, 0, 0]
    inside = seeds[(lower < seeds) & (seeds < upper)]
    return inside if inside.size else np.array([lower])
