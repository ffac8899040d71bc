"""Carry a statement to a worker exactly as it stands.

SymPy's own pickling calls each constructor again, which evaluates what was built with
`evaluate=False`. Here a node is copied slot by slot instead. Classes and functions that the worker
cannot import (quantities, undefined functions, a notebook's own) go by value, through cloudpickle.
"""

import io
import pickle
from collections.abc import Mapping
from operator import getitem
from typing import Any

import cloudpickle
from sympy import Basic, Indexed, IndexedBase
from sympy.core.assumptions import StdFactKB

# These are caches: the hash differs between processes, and deduced facts are deduced again.
_NOT_COPIED = frozenset({"_mhash", "_assumptions", "__weakref__", "__dict__"})


def pack(value: object, successors: Mapping[type, type] | None = None) -> bytes:
    """A class that has a successor arrives as that."""
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.successors = successors or {}
    pickler.dump(value)
    return buffer.getvalue()


def unpack(packed: bytes) -> Any:
    return pickle.loads(packed)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    successors: Mapping[type, type]

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type) and obj in self.successors:
            return getitem, ((self.successors[obj],), 0)
        if not isinstance(obj, Basic) or not _is_compound(obj):
            return super().reducer_override(obj)
        names = {name for kind in type(obj).__mro__ for name in vars(kind).get("__slots__", ())}
        state = {name: getattr(obj, name) for name in names - _NOT_COPIED if hasattr(obj, name)}
        state |= {k: v for k, v in getattr(obj, "__dict__", {}).items() if k not in _NOT_COPIED}
        declared = dict(obj._assumptions) if isinstance(obj, Indexed | IndexedBase) else None
        return _rebuilt, (type(obj), state, declared)


def _is_compound(node: Basic) -> bool:
    return bool(node._args) or (node.is_Function and not node.is_Atom)


def _rebuilt(kind: Any, state: dict[str, Any], declared: dict[str, bool] | None) -> Any:
    node = object.__new__(kind)
    node._mhash = None
    node._assumptions = kind.default_assumptions if declared is None else StdFactKB(declared)
    for name, value in state.items():
        object.__setattr__(node, name, value)
    return node
