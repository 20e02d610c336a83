"""Tables as people save them, read into columns of numbers and labels."""

from numerics.tables.encoding import Encoding
from numerics.tables.files import read_table
from numerics.tables.table import Table

__all__ = ["Encoding", "Table", "read_table"]
