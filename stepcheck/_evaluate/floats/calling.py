"""Call an author's floating-point code, and take its answer as an array."""

import inspect
import time
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from inspect import Parameter
from itertools import takewhile
from numbers import Integral
from typing import Any

import numpy as np
from sympy import Basic

from stepcheck._evaluate.floats.inputs import Inputs, parameter_name
from stepcheck._evaluate.numbers.failures import Misuse
from stepcheck._time_limit import OutOfTime, limited

_RETURN_NUMBERS = "return a number, or anything that numpy.asarray makes an array of numbers"


Call = tuple[list[Any], dict[str, Any]]


class Hung(Exception):
    """The code did not return in the time that was left."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs


@dataclass(frozen=True, eq=False)
class Answer:
    value: Any = None  # None if it raised
    raised: str = ""
    out_of_range: bool = False  # something overflowed or underflowed on the way
    is_single: bool = False  # it came in fewer than 64 bits
    seconds: float = 0.0
    whole: int | None = None  # it came as one integer

    def matches(self, other: "Answer") -> bool:
        """But for the order in which threads may add."""
        if self.value is None or other.value is None:
            return self.value is other.value
        if (self.is_single, self.value.size) != (other.is_single, other.value.size):
            return False
        noise = (1e-5 if self.is_single else 1e-12) * np.max(np.abs(self.value), initial=0)
        return bool(
            np.allclose(
                self.value.ravel(), other.value.ravel(), 0, np.nan_to_num(noise), equal_nan=True
            )
        )


class Program:
    def __init__(
        self,
        function: Callable[..., Any],
        offered: Collection[Basic],
        needed: Collection[Basic],
        deadline: float,
    ) -> None:
        """It may ask for any of `offered`. Without all of `needed` it cannot know the answer."""
        self._function, self._deadline = function, deadline
        self._positional, self._keywords = _matched(function, offered, needed)
        self.arguments = {*self._positional, *self._keywords.values()}

    def call_at(self, inputs: Inputs) -> Call:
        """With copies, since the code may work in place."""
        values = {**inputs.values, **{owner: a.copy() for owner, a in inputs.arrays.items()}}
        keywords = {name: values[owner] for name, owner in self._keywords.items()}
        return [values[owner] for owner in self._positional], keywords

    def __call__(self, inputs: Inputs) -> Answer:
        try:
            return answer_of(
                self._function, self.call_at(inputs), self._deadline - time.process_time()
            )
        except OutOfTime:
            raise Hung(inputs) from None


def answer_of(function: Callable[..., Any], call: Call, seconds: float) -> Answer:
    events: list[str] = []
    watching = np.errstate(
        all="ignore", over="call", under="call", call=lambda event, _: events.append(event)
    )
    start = time.process_time()
    try:
        with warnings.catch_warnings(action="ignore"), watching:
            returned = limited(seconds, lambda: function(*call[0], **call[1]))
    except OutOfTime:
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001 (it is the author's code)
        said = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
        return Answer(None, said[:200], bool(events) or isinstance(error, OverflowError))
    array = _numbers(returned)
    is_single = array.dtype.kind in "fc" and np.finfo(array.dtype).bits < 64
    kind = complex if array.dtype.kind == "c" else float
    whole = int(returned) if isinstance(returned, Integral) else None
    spent = time.process_time() - start
    return Answer(array.astype(kind), "", bool(events), is_single, spent, whole)


def _numbers(returned: Any) -> Any:
    try:
        array = (
            np.ma.filled(returned, np.nan) if np.ma.is_masked(returned) else np.asarray(returned)
        )
        if array.dtype.kind == "O":
            return np.vectorize(_as_complex, otypes=[complex])(array)
    except (TypeError, ValueError, RuntimeError) as error:
        reason = f"the code returned {returned!r:.60}, which is not numbers ({error})"
        raise Misuse(reason, _RETURN_NUMBERS) from None
    if array.dtype.kind not in "biufc":
        raise Misuse(f"the code returned {returned!r:.60}, which is not numbers", _RETURN_NUMBERS)
    return array


def _as_complex(number: Any) -> complex:
    try:
        return complex(number)
    except OverflowError:
        return complex(np.inf if number > 0 else -np.inf)


def _matched(
    function: Callable[..., Any], offered: Collection[Basic], needed: Collection[Basic]
) -> tuple[list[Basic], dict[str, Basic]]:
    """By name. Only a lone variable and a lone parameter belong together whatever their names."""
    by_name = {parameter_name(owner): owner for owner in offered}
    names = ", ".join(sorted(map(parameter_name, needed)))
    remedy = f"name its parameters after the symbols, or wrap it: lambda {names}: f({names})"
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = [Parameter("args", Parameter.VAR_POSITIONAL)]
    plain = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    taken = [p for p in plain if p.name in by_name]
    unknown = [p for p in plain if p.name not in by_name and p.default is p.empty]
    lacking = [owner for owner in needed if all(by_name[p.name] != owner for p in taken)]
    first = [p for p in parameters[:1] if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]
    if len(needed) == 1 and first and not taken and unknown in ([], first):
        return lacking, {}
    for parameter in unknown:
        raise Misuse(f"the code asks for {parameter.name}, which the formula lacks", remedy)
    if lacking and not any(p.kind is p.VAR_KEYWORD for p in parameters):
        missing = min(map(parameter_name, lacking))
        raise Misuse(f"the code has no parameter {missing}, on which the formula depends", remedy)
    # By position where that is possible, since wrappers such as jax.grad insist on it.
    positional = list(takewhile(lambda p: p in taken and p.kind is not p.KEYWORD_ONLY, plain))
    if any(p.kind is p.POSITIONAL_ONLY for p in taken if p not in positional):
        raise Misuse("the code's parameters cannot be passed by name", remedy)
    keywords = {p.name: by_name[p.name] for p in taken if p not in positional}
    return [by_name[p.name] for p in positional], keywords | {parameter_name(o): o for o in lacking}
