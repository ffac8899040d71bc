"""Imported by a worker while it has nothing to do, so that no step pays for these libraries."""

from contextlib import suppress
from importlib import import_module

for _module in ("flint", "z3"):
    with suppress(ImportError):
        import_module(_module)
