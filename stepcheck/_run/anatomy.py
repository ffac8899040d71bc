"""Take Python objects apart, for `fingerprint` to describe."""

import copyreg
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from types import (
    BuiltinFunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from sympy import Basic, Dummy, srepr
from sympy.core.function import UndefinedFunction

from stepcheck._state.quantity import Quantity
from stepcheck._state.steps import Step

# Python's own entries in a module or a class. The source says all that they do.
_BOOKKEEPING = frozenset(
    {"__builtins__", "__spec__", "__loader__", "__name__", "__package__", "__path__", "__file__"}
    | {"__cached__", "__module__", "__annotations__", "__annotate__", "__firstlineno__"}
    | {"__dataclass_fields__", "__dataclass_params__", "_abc_impl", "__warningregistry__"}
    | {"__slotnames__", "__annotate_func__", "__annotations_cache__"}
)


class Unknown(Exception):
    """An object whose behaviour its description would not determine."""


def formula_parts(formula: Basic) -> tuple[object, ...]:
    content = formula._hashable_content()
    if content == formula.args:
        return type(formula), *formula.args
    if formula.args and not (formula.is_Symbol or formula.is_Indexed):
        return type(formula), srepr(formula), *formula.args
    return type(formula), *formula.args, content


def is_inert(subject: object) -> bool:
    if isinstance(subject, type):
        return subject.__bases__ == (Quantity,) or isinstance(subject, UndefinedFunction)
    return isinstance(subject, Step | Dummy) or type(subject) in (dict, list)


def is_built_in(value: Any) -> bool:
    """A class written in C: there is only one of its name, though no module may list it."""
    heap_type = 1 << 9
    return isinstance(value, type) and not value.__flags__ & heap_type


def parts(value: Any) -> Iterable[object]:
    """What an object is made of. For most, that is what pickle would save."""
    if type(value) is list:
        return tuple(value)
    if type(value) in (dict, MappingProxyType):
        return tuple(value.items())
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, BuiltinFunctionType):
        return value.__name__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, *value.keywords.items()
    if isinstance(value, property):
        return value.fget, value.fset, value.fdel
    if isinstance(value, staticmethod | classmethod):
        return (value.__func__,)
    if isinstance(value, cached_property):
        return (value.func,)
    if isinstance(value, GetSetDescriptorType | MemberDescriptorType):
        return (value.__name__,)
    if type(value).__name__ == "_lru_cache_wrapper":
        # What it remembers from loading may have been computed from globals that changed since.
        if value.cache_info().currsize:
            raise Unknown
        return (value.__wrapped__,)
    reducer: Callable[[Any], Any] | None = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        if type(value).__module__ != "typing":
            raise Unknown
        return (reduced,)
    # Items come as iterators, in the fourth and fifth places.
    return *reduced[:3], *(tuple(items or ()) for items in reduced[3:5])


def members(owner: object) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in vars(owner).items() if name not in _BOOKKEEPING]


def is_submodule(package: ModuleType, name: str, value: object) -> bool:
    inside = getattr(value, "__name__", None) == f"{package.__name__}.{name}"
    return isinstance(value, ModuleType) and inside
