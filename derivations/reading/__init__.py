"""From a document to the meaning of its formulas, with source positions kept throughout."""

from derivations.reading.formula import Formula, read_formula

__all__ = ["Formula", "read_formula"]
