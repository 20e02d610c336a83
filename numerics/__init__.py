"""Stable, fast solvers, lambdified from the derivations."""

from derivations.exports import lazy_exports

__getattr__ = lazy_exports(
    globals(),
    {
        "InputError": "derivations.errors",
    },
)
