"""Call the author's own numerics with what their signatures ask for, and admit what they return."""

import inspect
import math
import time
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from hashlib import blake2b
from numbers import Integral
from typing import Any

import mpmath
import sympy
from flint import arb, ctx, fmpq

from stepcheck._evaluate.functions.mpmath_functions import from_mpmath, to_mpmath
from stepcheck._evaluate.numbers.exact import Value, fraction, rational
from stepcheck._evaluate.numbers.failures import Expired, Misuse, NoValue, OutOfReach
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import BITS_PER_DIGIT, meter
from stepcheck._evaluate.numbers.values import NotReal, ball, blurred, loose, real
from stepcheck._evaluate.sampling.domain import Domain
from stepcheck._evaluate.sampling.styles import name_of
from stepcheck._model.binding import sequences
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Counterpart, Definition
from stepcheck._results import Settings

GUARD_DIGITS = 10  # mpmath works with this many more than are asked for
SLACK = 10  # "right to d digits" allows a unit in the last place, whatever the first digit
RETURN_A_NUMBER = "return an int, a Fraction, an mpmath number or a sampled estimate"


def _plain(value: Value) -> Any:
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else fraction(value)
    return to_mpmath(value)


class _Entries:
    """A sequence as a counterpart sees it: psi[2], psi[2:k + 1], x[i, j]."""

    def __init__(self, name: str, read: Callable[[list[Value]], Value]) -> None:
        self._name = name
        self._read = read

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            indices = index if isinstance(index, tuple) else (index,)
            return _plain(self._read([fmpq(int(each)) for each in indices]))
        if index.start is None or index.stop is None:
            raise TypeError(f"{self._name} has no first or last entry: give both ends of a slice")
        return [self[j] for j in range(index.start, index.stop, index.step or 1)]

    def __iter__(self) -> Any:
        raise TypeError(f"{self._name} has no first or last entry: take a slice of it")


class Counterparts:
    def __init__(self, problem: Problem, settings: Settings, domain: Domain) -> None:
        self._settings = settings
        self._domain = domain
        points = [*problem.at, *(p for d in problem.definitions.values() for p in d.at)]
        parts = [*domain.parts, *(key for point in points for key in point)]
        self._sequences = {name_of(base): base for part in parts for base in sequences(part)}
        matrices = {m for part in parts for m in part.atoms(sympy.MatrixSymbol)}
        self._matrices = {
            m: domain.compiler.code(m) for m in matrices if type(m) is sympy.MatrixSymbol
        }
        self._answers: dict[tuple[object, ...], tuple[Any, int]] = {}
        self._seconds: dict[int, float] = {}
        self.point: object = None  # names the probe, whose data the counterparts may read
        self.digits = settings.digits
        self.used = self.sampled = False
        domain.compiler.measure = self._measure

    @property
    def quickest(self) -> float:
        """The seconds of its quickest call, for the slowest of the counterparts."""
        return max(self._seconds.values(), default=math.inf)

    def _measure(self, definition: Definition, arguments: Sequence[Value]) -> Value:
        assert definition.counterpart is not None
        value = self.call(
            definition.counterpart, dict(zip(definition.parameters, arguments, strict=True))
        )
        try:
            return value if type(value) is Matrix else real(value)
        except NotReal:
            raise Misuse(
                f"the counterpart of {definition.head} returned a number that is not real",
                "define its real and imaginary parts as two quantities",
            ) from None

    def call(self, function: Counterpart, values: Mapping[sympy.Symbol, Value]) -> Value:
        named = {symbol.name: loose(value) for symbol, value in values.items()}
        if not all(type(value).__module__.startswith("flint") for value in named.values()):
            raise OutOfReach("a counterpart cannot be differentiated or taken to infinity")
        place = sorted(
            (name, str(value) if type(value) is fmpq else value.mid().str(self.digits + 5))
            for name, value in named.items()
        )
        key = (id(function), self.point, *place)
        if key not in self._answers or self._answers[key][1] < self.digits:
            start = time.perf_counter()
            self._answers[key] = self._run(function, named, str(place)), self.digits
            seconds = time.perf_counter() - start
            self._seconds[id(function)] = min(seconds, self._seconds.get(id(function), seconds))
        self.used = True
        return self._admit(self._answers[key][0], _name(function))

    def _run(self, function: Counterpart, named: dict[str, Value], place: str) -> Any:
        digest = blake2b(f"{self._settings.seed}{place}".encode(), digest_size=4).digest()
        data = self._domain.data
        offered: dict[str, Any] = {
            **dict(self._settings.options),
            "digits": self.digits,
            "seed": int.from_bytes(digest),
            **{
                name: _Entries(name, lambda at, base=base: data.entry(base, at))  # type: ignore[misc]
                for name, base in self._sequences.items()
            },
            **{
                name_of(matrix): [[_plain(x) for x in row] for row in code(data.frame).rows]
                for matrix, code in self._matrices.items()
            },
            **{name: _plain(value) for name, value in named.items()},
        }
        keywords = _choose(function, offered)
        precision = ctx.prec
        try:
            # Where the author has set a higher precision, the counterpart may need it.
            ctx.prec = max(precision, meter.outer_precision)
            with mpmath.workdps(max(self.digits + GUARD_DIGITS, mpmath.mp.dps)):
                return function(**keywords)
        except (NoValue, Expired):  # from reading a sequence
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001 (it is the author's code)
            at = ", ".join(f"{name} = {_plain(value)}" for name, value in named.items())
            raise Misuse(
                f"the counterpart {_name(function)} raised {type(error).__name__}"
                + (f" at {at}" if at else "")
                + f": {error}",
                "mend it, or use at= to name the points where it applies",
            ) from None
        finally:
            ctx.prec = precision

    def _admit(self, answer: Any, name: str) -> Value:
        if isinstance(answer, Integral) and not isinstance(answer, bool):
            return fmpq(int(answer))
        if isinstance(answer, Fraction):
            return rational(answer)
        if isinstance(answer, mpmath.matrix | list | tuple) and not hasattr(answer, "low"):
            return self._matrix(answer.tolist() if hasattr(answer, "tolist") else answer, name)
        if all(hasattr(answer, part) for part in ("value", "low", "high")):
            return self._interval(answer, name)
        if (hasattr(answer, "_mpf_") or hasattr(answer, "_mpc_")) and mpmath.isfinite(answer):
            value = from_mpmath(mpmath.mpmathify(answer))
            meter.stalled |= meter.goal > (self.digits + GUARD_DIGITS) * BITS_PER_DIGIT
            return blurred(value, abs(value) * arb(10) ** -self.digits * SLACK)
        if isinstance(answer, bool) or type(answer).__name__.startswith("bool"):
            what, remedy = "a verdict", "return the number that the left side stands for"
        elif isinstance(answer, float | complex):
            what, remedy = "a float, whose error is unknown", RETURN_A_NUMBER
        else:
            what, remedy = f"{answer!r:.60}, which is not a finite number", RETURN_A_NUMBER
        raise Misuse(f"the counterpart {name} returned {what}", remedy)

    def _matrix(self, rows: Sequence[Any], name: str) -> Matrix:
        rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
        if len({len(row) for row in rows}) != 1:
            raise Misuse(
                f"the counterpart {name} returned rows of unequal length, or none",
                "return a matrix as a list of its rows",
            )
        entries = [[self._admit(entry, name) for entry in row] for row in rows]
        return Matrix(entries, (len(rows), len(rows[0])))

    def _interval(self, estimate: Any, name: str) -> Value:
        try:
            low, high = (
                ball(rational(end)) if isinstance(end, Fraction) else from_mpmath(mpmath.mpf(end))
                for end in (estimate.low, estimate.high)
            )
            valid = estimate.low <= estimate.high and mpmath.isfinite(
                float(estimate.high) - float(estimate.low)
            )
        except (TypeError, ValueError):
            valid = False
        if not valid:
            raise Misuse(
                f"the counterpart {name} returned an estimate whose error bar is no interval",
                "give finite numbers with low <= high",
            )
        self.sampled = True
        return low.real.union(high.real)


def _name(function: Counterpart) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def _choose(function: Counterpart, offered: dict[str, Any]) -> dict[str, Any]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise Misuse(
            f"the counterpart {_name(function)} does not tell its parameters",
            "wrap it in a function whose parameters are named after the variables",
        ) from None
    chosen = {}
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            chosen.update(offered)
        elif parameter.name in offered:
            chosen[parameter.name] = offered[parameter.name]
        elif parameter.default is parameter.empty and parameter.kind != parameter.VAR_POSITIONAL:
            raise Misuse(
                f"the counterpart {_name(function)} asks for {parameter.name}, "
                "which the statement does not have",
                f"name its parameters after {', '.join(sorted(offered))}",
            )
    return chosen
