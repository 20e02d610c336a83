"""Writing pages into a folder without ever replacing someone else's work."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from derivations.errors import InputError

MANIFEST = ".derive-docs"
"""Lists each file's digest as we wrote it, to tell ours from others' and from edited ones."""


def publish(folder: Path, files: Mapping[str, str]) -> None:
    """Write all of `files`, or none if any would replace a file that is not as we left it."""
    written = _manifest(folder / MANIFEST)
    contents = {name: text.encode() for name, text in files.items()}
    digests = {name: _digest(content) for name, content in contents.items()}
    foreign = [n for n in files if not _may_replace(folder / n, written.get(n), digests[n])]
    if foreign:
        raise InputError(
            f"{folder} holds {', '.join(foreign)}, which `derive docs` did not write or which has "
            "been edited since; move that away, or choose another folder. Nothing was written"
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    listing = json.dumps({"written": written | digests}, indent=1, sort_keys=True)
    (folder / MANIFEST).write_bytes(f"{listing}\n".encode())


def _digest(content: bytes) -> str:
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # Git may change the line ends.


def _may_replace(path: Path, *ours: str | None) -> bool:
    if path.is_symlink() or path.is_dir():
        return False
    return not path.exists() or _digest(path.read_bytes()) in ours


def _manifest(path: Path) -> dict[str, str]:
    if not path.exists() and not path.is_symlink():
        return {}
    try:
        return dict(json.loads(path.read_bytes())["written"])
    except (ValueError, TypeError, KeyError, FileNotFoundError):
        raise InputError(f"{path} is not as `derive docs` wrote it; move it away") from None
