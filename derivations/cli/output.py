"""What the commands share in writing their results."""

import io
import sys


def emit(document: str, format: str = "text") -> None:
    """Print a result. Text follows the terminal's encoding; every file format is UTF-8."""
    if format != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(document.rstrip("\n"))
