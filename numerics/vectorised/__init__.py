"""A derivation's results as NumPy functions, or as source code that needs only NumPy and SciPy."""

from numerics.vectorised.compiled import function
from numerics.vectorised.standalone import source

__all__ = ["function", "source"]
