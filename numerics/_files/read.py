"""Chooses the reader by a file's contents, whatever its name."""

from pathlib import Path

from numerics._errors import InputError
from numerics._files import arrays
from numerics._files.dataset import Dataset, Request, read_bytes
from numerics._files.table import read_table


def read(path: Path, request: Request) -> Dataset:
    content = read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        return arrays.labelled(*arrays.npz_pair(content, request.label), request)
    if arrays.is_idx(content):
        return arrays.labelled(*arrays.idx_pair(path, content, request.label), request)
    if content.startswith(b"\x93NUMPY"):
        raise InputError(
            "A .npy file holds one array. Use numpy.savez(FILE, points=..., labels=...)."
        )
    return read_table(content, request)
