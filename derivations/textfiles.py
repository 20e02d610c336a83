"""Reading a user's text file, with errors that name the cause."""

from pathlib import Path

from derivations.errors import InputError


def read_text(path: Path, largest: int) -> str:
    try:
        if path.stat().st_size > largest:
            raise InputError(f"{path} is larger than the limit of {largest // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it with that encoding") from error
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it with that encoding")
    return text
