"""The column that a model predicts: a quantity, or one of two classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from derivations.errors import InputError
from numerics.tables import spelling
from numerics.tables.table import Table

_MOST_LABELS_SHOWN = 12


@dataclass(frozen=True)
class Target:
    name: str
    positive: str | None = None
    """The label of the class +1, or None for a quantity."""
    negative: str | None = None
    """The label of the class -1, or None if that is all the rest."""
    numeric: bool = True
    """Whether labels are compared by value, so that 1 and 1.0 are one class."""

    @classmethod
    def classes_of(cls, table: Table, name: str, positive: str | None) -> Target:
        """Unless it is named, the positive class is the greater label: 1 over 0, yes over no."""
        numeric = all(
            spelling.is_number(c) or spelling.is_missing(c) for c in set(table.cells(name))
        )
        labels = [_spelled(label) for label in np.unique(_column(table, name, numeric))]
        if not numeric:
            labels.sort(key=spelling.key)
        shown = ", ".join(labels[:_MOST_LABELS_SHOWN]) + ", ..." * (
            len(labels) > _MOST_LABELS_SHOWN
        )
        column = f"{table.source}, column {name!r}"
        if len(labels) == 1:
            raise InputError(f"{column}: every row has the label {shown}; two classes are needed")
        if positive is None and len(labels) > 2:
            fix = "name one with --positive to fit it against the rest"
            raise InputError(f"{column} has {len(labels)} labels ({shown}); {fix}")
        wanted = labels[-1] if positive is None else positive
        if numeric and spelling.NUMBER["point"].fullmatch(wanted):
            wanted = _spelled(spelling.value(wanted, "point"))
        others = [label for label in labels if spelling.key(label) != spelling.key(wanted)]
        if others == labels:
            raise InputError(f"{column} has no label {positive!r}; it has {shown}")
        (own,) = set(labels) - set(others)
        return cls(name, own, others[0] if len(others) == 1 else None, numeric)

    @property
    def classes(self) -> tuple[str, str] | None:
        if self.positive is None:
            return None
        return self.positive, self.negative or f"not {self.positive}"

    def values(self, table: Table) -> NDArray[np.float64]:
        """The quantity, or +1 and -1."""
        if self.positive is None:
            return table.numbers(self.name)
        labels, places = np.unique(_column(table, self.name, self.numeric), return_inverse=True)
        keys = np.array([spelling.key(_spelled(label)) for label in labels])
        is_positive = keys == spelling.key(self.positive)
        if self.negative is not None:
            is_known = (is_positive | (keys == spelling.key(self.negative)))[places]
            if not is_known.all():
                complaint = f"is neither {self.positive!r} nor {self.negative!r}"
                raise table.fault(self.name, int(is_known.argmin()), complaint)
        return np.where(is_positive, 1.0, -1.0)[places]


def _column(table: Table, name: str, numeric: bool) -> NDArray[np.generic]:
    return table.numbers(name) if numeric else np.array(table.labels(name))


def _spelled(label: object) -> str:
    return str(label + 0.0).removesuffix(".0") if isinstance(label, float) else str(label)
