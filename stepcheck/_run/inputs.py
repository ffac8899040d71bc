"""Signatures of files, by which a later run or the watcher sees that one has changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

ABSENT, FOLDER = "absent", "folder"
_STAMP = "stamp "

# (path, signature)
Inputs = tuple[tuple[str, str], ...]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def signature(path: str) -> str:
    """The digest of what a file holds."""
    try:
        if Path(path).is_dir():
            return FOLDER
        return digest(Path(path).read_bytes()) if Path(path).is_file() else ABSENT
    except (OSError, ValueError):
        return ABSENT


def stamp(path: str) -> str:
    """A cheap signature for data of any size. It serves the watcher, and never the cache."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return _STAMP + ABSENT
    return f"{_STAMP}{status.st_mtime_ns} {status.st_size}"


def is_stamp(signature: str) -> bool:
    return signature.startswith(_STAMP)


def changed(inputs: Iterable[tuple[str, str]]) -> str | None:
    """The first file that is no longer as it was."""
    for path, before in inputs:
        if (stamp if is_stamp(before) else signature)(path) != before:
            return path
    return None
