"""The key under which a step's verdict is kept: a digest of the formulas that enter its check.

What code computes cannot be read off it. So a step that runs a counterpart has no key, unless its
author has declared that counterpart pure; its verdict is then kept with the text of the modules.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from typing import Any

from sympy import Basic, Dummy, Indexed, IndexedBase
from sympy.core.function import UndefinedFunction

from stepcheck._model.quantity import Counterpart, Quantity
from stepcheck._model.steps import Kind, StepRecord
from stepcheck._run.load.inputs import digest
from stepcheck._run.load.loading import Load

# These go into a step's outline, which is never cached, and not into its verdict.
_ONLY_SHOWN = frozenset({"location", "section", "covers", "rests_on", "context"})

# A digest, and each occurrence of a Dummy: these differ by a number that changes with every run.
_Description = tuple[str, tuple[Dummy, ...]]


@dataclass(frozen=True)
class Key:
    digest: str
    # The files whose text does not matter to its counterparts. None if it runs no counterpart.
    spared: frozenset[str] | None


class _NoKey(Exception):
    """The step's verdict depends on code."""


class Keys:
    def __init__(self, load: Load, options: Collection[str]) -> None:
        self._load, self._options = load, options
        stating = set(load.files.values()) | {step.location.path for step in load.files}
        self._stating = frozenset(stating)
        # Formulas share most of their parts. Equal ones can differ, as 1 and 1.0 do, so go by id.
        self._known: dict[int, tuple[_Description, object]] = {}

    def of_all(self) -> dict[str, Key]:
        keys = {}
        for name, step in self._load.steps.items():
            with suppress(_NoKey, RecursionError):
                keys[name] = self._key(step)
        return keys

    def _key(self, step: StepRecord) -> Key:
        if step.needs and step.needs[0] in self._options:
            raise _NoKey  # it is given data
        outlines, steps = self._load.outlines, self._load.steps
        outline = outlines[step.id]
        reached = [name for each in (step.id, *outline.lemmas) for name in outlines[each].uses]
        others = [steps[name] for name in sorted({*outline.depends, *reached})]
        code = (
            [] if step.needs else list(self._counterparts(step, [steps[name] for name in reached]))
        )
        names = [self._helper(function) for function in code]
        spared = self._stating if all(names) else frozenset()
        place = None if spared else (self._load.files[step], list(map(_origin, code)))
        parts = (step, others, names, place)
        text, dummies = self._describe(parts)
        numbers = {dummy: number for number, dummy in enumerate(dict.fromkeys(dummies))}
        pattern = [numbers[dummy] for dummy in dummies]
        return Key(digest(f"{text}{pattern}".encode()), spared if code else None)

    def _counterparts(self, step: StepRecord, used: list[StepRecord]) -> Iterator[Counterpart]:
        """Those that checking `step` runs. A quantity with a formula needs its own only to show."""
        shown = {type(claim.statement.lhs) for claim in step.claims if claim.show}
        owners = [(step, claim.counterpart) for claim in step.claims]
        for owner in (step, *used):
            if (own := owner.definition) and (
                owner is step or own.body is None or type(own.head) in shown
            ):
                owners.append((owner, own.counterpart))
        for owner, counterpart in owners:
            if counterpart is not None:
                if not owner.pure:
                    raise _NoKey
                yield counterpart

    def _helper(self, function: Counterpart) -> str | None:
        """Its place, if it is a top-level function in a module of the user's that has no steps."""
        module = sys.modules.get(getattr(function, "__module__", ""))
        path, name = getattr(module, "__file__", None), getattr(function, "__qualname__", "")
        is_helper = path in self._load.importer.modules and path not in self._stating
        return f"{path}:{name}" if is_helper and getattr(module, name, None) is function else None

    def _describe(self, value: object) -> _Description:
        if value is None or isinstance(value, bool | float | str | Enum):
            return ascii(value), ()
        if isinstance(value, int):
            return hex(value), ()
        if id(value) not in self._known:
            texts, dummies = [], (value,) if isinstance(value, Dummy) else ()
            for text, inner in map(self._describe, _parts(value)):
                texts.append(text)
                dummies += inner
            # Holding on to the value keeps its id from being used again.
            self._known[id(value)] = (digest(",".join(texts).encode()), dummies), value
        return self._known[id(value)][0]


def _origin(function: Counterpart) -> tuple[str, int | None]:
    """Which function it is, where the text of the files does not settle that."""
    line = getattr(getattr(function, "__code__", None), "co_firstlineno", None)
    return getattr(function, "__qualname__", ""), line


def _parts(value: Any) -> tuple[object, ...]:
    if isinstance(value, Basic):
        if value.is_Symbol and not value.args:
            return type(value), value.name, _declared(value)
        if isinstance(value, Indexed | IndexedBase):
            return type(value), _declared(value), *value.args
        if value.is_Number and value.args == ():
            return type(value), repr(value._hashable_content())
        content = value._hashable_content()
        return type(value), *value.args, *(() if content is value.args else (content,))
    if isinstance(value, tuple | list):
        return "sequence", *value
    if isinstance(value, dict):
        return "mapping", *value.items()
    if isinstance(value, type):
        return _class_parts(value)
    if is_dataclass(value):
        state = {field.name: getattr(value, field.name) for field in fields(value)}
        if "counterpart" in state:
            state["counterpart"] = state["counterpart"] is not None
        if isinstance(value, StepRecord) and value.kind is not Kind.SKIPPED:
            del state["why"]
        if isinstance(value, StepRecord):
            # A link is labelled by its line, which moves with every edit above it.
            del state["label" if value.as_written else "notes"]
        return type(value), *(part for name, part in state.items() if name not in _ONLY_SHOWN)
    raise _NoKey


def _declared(symbol: Basic) -> str:
    return str(sorted(symbol.assumptions0.items()))


def _class_parts(kind: Any) -> tuple[object, ...]:
    if kind.__bases__ == (Quantity,):
        return "quantity", kind.__name__, kind.text, kind.latex, kind.defined_in
    if isinstance(kind, UndefinedFunction):
        given = sorted(kind._kwargs.items())
        return "function", kind.__name__, kind.__bases__, given, getattr(kind, "_imp_", None)
    if kind.__module__.partition(".")[0] in ("sympy", "stepcheck"):
        return kind.__module__, kind.__qualname__
    raise _NoKey  # a class of the user's has methods
