"""`stepcheck.function`: a formula as a function of NumPy arrays, or of mpmath numbers."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any

import mpmath
import numpy as np
import sympy
from flint import acb, fmpq
from sympy import Basic, IndexedBase, MatrixSymbol, Symbol

from stepcheck._evaluate.floats.inputs import Inputs, parameter_name, shape_of
from stepcheck._evaluate.floats.reference import (
    DOUBLE_BITS,
    UNDERFLOW_BITS,
    Reference,
    entries_of,
    exact,
)
from stepcheck._evaluate.floats.vectorised import NotVectorised, TooMany, Vectorised, is_allowed
from stepcheck._evaluate.functions.mpmath_functions import from_mpmath, to_mpmath
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import Misuse, NoMethod, NoValue, OutOfReach, Undefined
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import BITS_PER_DIGIT, meter
from stepcheck._evaluate.numbers.values import Infinity, ball, magnitude, radius
from stepcheck._evaluate.observe.digits import WORK
from stepcheck._evaluate.observe.examiner import MOST_BITS
from stepcheck._evaluate.observe.witness import metered
from stepcheck._evaluate.sampling.styles import name_of
from stepcheck._model import terms
from stepcheck._model.faults import find_fault
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.quantity import quantities, reached, with_definitions
from stepcheck._results import Settings
from stepcheck._results.errors import StepcheckError

TOLERANCE = 1e-11  # a float's estimated relative error
CHUNK = 256  # points at a time under an integral or a sum, so that the arrays stay in the cache
MOST_DIGITS = 10_000


def function(formula: object, *symbols: object, digits: int | None = None) -> Callable[..., Any]:
    """The formula as a function of these symbols, sequences and matrices.

    It takes and returns NumPy arrays, or with `digits` mpmath numbers. Where the formula has no
    value, or none could be computed, it gives NaN and warns.
    """
    if digits is not None and not (isinstance(digits, Integral) and 0 < digits <= MOST_DIGITS):
        raise StepcheckError(
            f"digits={digits!r} is not a usable precision.",
            f"Give a whole number from 1 to {MOST_DIGITS}, or none for floats.",
        )
    named = [each for each in symbols if isinstance(each, Symbol | IndexedBase | MatrixSymbol)]
    if len(set(map(parameter_name, named))) != len(symbols):
        raise StepcheckError(
            "function() needs symbols, sequences or matrices with different names.",
            "Write function(formula, x, y).",
        )
    return _Function(terms.expression(formula), named, digits and int(digits))


class _Function:
    def __init__(self, formula: Basic, symbols: list[Basic], digits: int | None) -> None:
        for kind in quantities([with_definitions(formula)]):
            if kind.definition is None:
                raise StepcheckError(f"{kind.__name__} is not defined.", "Call define() first.")
        self._formula, self._symbols, self._digits = formula, symbols, digits
        self._definitions = reached([formula])
        if fault := find_fault([formula], self._definitions):
            raise _refusal(*fault)
        self.__name__ = "function"
        either = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(parameter_name(each), either) for each in symbols]
        )
        with _evaluating():
            layout = self._reference.layout
        needed = {*self._reference.variables, *layout.boxes} - layout.sizes
        for missing in sorted(needed - set(symbols), key=name_of):
            namesake = parameter_name(missing) in self.__signature__.parameters
            raise StepcheckError(
                f"The formula depends on {missing}, which is not among the function's symbols.",
                "One of them has that name, but other assumptions." if namesake else "Add it.",
            )
        for owner, boxes in layout.boxes.items():
            if not boxes or sympy.Tuple(*boxes).has(sympy.oo, -sympy.oo):
                raise StepcheckError(
                    f"The formula does not show how many entries of {owner} it reads.",
                    "Sum it over a finite range.",
                )

    def __getstate__(self) -> dict[str, Any]:
        """Without the compiled code, so that it can go to another process."""
        return {k: v for k, v in vars(self).items() if k not in ("_reference", "_vectorised")}

    def __repr__(self) -> str:
        return f"<function {self.__signature__} of {self._formula}>"

    @cached_property
    def _reference(self) -> Reference:
        return Reference(self._formula, (), self._definitions, Settings())

    @cached_property
    def _vectorised(self) -> Vectorised:
        return Vectorised(self._reference.formula, self._reference.problem.definitions)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        given = self.__signature__.bind(*arguments, **keywords).args
        with _evaluating():
            shape, columns = self._broadcast(dict(zip(self._symbols, given, strict=True)))
            quick = self._quick(columns, math.prod(shape))
            results: dict[int, Any] = {}
            missed: list[tuple[int, NoValue]] = []
            for row in np.flatnonzero(np.isnan(quick)).tolist():
                try:
                    results[row] = self._at({owner: each[row] for owner, each in columns.items()})
                except NoMethod as failure:
                    raise _refusal(failure.reason, failure.remedy) from None
                except NoValue as failure:
                    missed.append((row, failure.with_traceback(None)))
        if missed:
            warnings.warn(_complaint(missed, columns), RuntimeWarning, stacklevel=2)
        return self._assembled(quick, results, shape)

    def _broadcast(self, given: Mapping[Basic, Any]) -> tuple[tuple[int, ...], dict[Basic, Any]]:
        """A row for each point. The last axes of an array are its own."""
        arrays, inner = {}, {}
        for owner, value in given.items():
            array = arrays[owner] = self._array(owner, value)
            boxes = self._reference.layout.boxes.get(owner)
            if owner.is_Matrix and array.ndim == 1 and 1 in owner.shape:
                array = arrays[owner] = array.reshape((-1, 1) if owner.cols == 1 else (1, -1))
            axes = len(boxes[0]) if boxes else 0
            if not boxes and not isinstance(owner, Symbol):
                del arrays[owner]  # the formula does not read it
            elif array.ndim < axes:
                raise Misuse(f"{owner} has {array.ndim} axes, and needs {axes}", "pass an array")
            else:
                inner[owner] = array.shape[array.ndim - axes :]
        outer = [a.shape[: a.ndim - len(inner[owner])] for owner, a in arrays.items()]
        shape = np.broadcast_shapes(*outer)
        return shape, {
            owner: np.broadcast_to(a, shape + inner[owner]).reshape(math.prod(shape), *inner[owner])
            for owner, a in arrays.items()
        }

    def _array(self, owner: Basic, value: Any) -> Any:
        listed = value.tolist() if isinstance(value, mpmath.matrix) else value
        listed = np.ma.filled(value.astype(float), np.nan) if np.ma.is_masked(value) else listed
        array = np.asarray(listed, dtype=object if self._digits else None)
        if array.dtype.kind in "biufc":
            return array
        try:
            return np.vectorize(_number, otypes=[object])(array.astype(object))
        except (TypeError, ValueError, ArithmeticError):
            raise Misuse(f"{owner} = {value!r:.60} is not a number", "pass numbers") from None

    def _quick(self, columns: dict[Basic, Any], count: int) -> Any:
        """NaN where the evaluator is needed."""
        values = np.full(count, np.nan)
        if self._digits or not all(map(_fits_floats, columns.values())):
            return values
        floats = {owner: column.astype(float) for owner, column in columns.items()}
        has_loops = with_definitions(self._formula).has(sympy.Integral, sympy.Sum, sympy.Product)
        start, size = 0, CHUNK if has_loops else CHUNK**2
        with suppress(NotVectorised):
            while start < count:
                rows = slice(start, start + size)
                try:
                    value, error = self._vectorised({o: c[rows] for o, c in floats.items()})
                    is_good = np.isfinite(value) & (error <= TOLERANCE * abs(value) + 1e-300)
                    values[rows] = np.where(is_good, value, np.nan)
                except TooMany:
                    if size > 1:
                        size //= 4
                        continue
                start += size
        for owner, column in floats.items():
            values = np.where(is_allowed(owner, column), values, np.nan)
        return values

    def _at(self, point: dict[Basic, Any]) -> Any:
        for owner, value in point.items():
            entries = np.ravel(np.asarray(value, dtype=object))
            if any(entry != entry for entry in entries):
                return math.nan
            if not all(_is_declared(owner, entry) for entry in entries):
                raise Undefined(f"{owner} is not as it was declared")
        bits = int(self._digits * BITS_PER_DIGIT) + 12 if self._digits else DOUBLE_BITS
        floor = min(-MOST_BITS // 2, -4 * bits) if self._digits else UNDERFLOW_BITS
        with meter.allowing(WORK * max(1, bits / 200) ** 2):
            value = self._reference.value(self._inputs(point), bits, floor)
        numbers = [entry for entry in entries_of(value) if type(entry) is not Infinity]
        error = max((magnitude(radius(entry)) for entry in numbers), default=-math.inf)
        needed = bits - 10 if self._digits else -math.log2(TOLERANCE)
        # An integral that vanishes is seen to do so only as far as its rule was taken.
        vanishes = all(ball(entry).contains(0) for entry in numbers) and error < -2 * bits
        if error > floor and not vanishes and error > max(map(magnitude, numbers)) - needed:
            raise OutOfReach("too few of its digits can be trusted")
        with meter.at(bits):
            rounded = [self._rounded(entry) for entry in entries_of(value)]
        if type(value) is not Matrix:
            return rounded[0]
        return np.array(rounded, dtype=object if self._digits else None).reshape(value.shape)

    def _inputs(self, point: dict[Basic, Any]) -> Inputs:
        """With the sizes that the shapes of the arrays tell."""
        layout = self._reference.layout
        indices = sympy.Tuple(*(box for boxes in layout.boxes.values() for box in boxes))
        sizes = {s: int(point[s]) for s in point if isinstance(s, Symbol) and indices.has(s)}
        for owner, boxes in sorted(layout.boxes.items(), key=lambda item: not item[0].is_Matrix):
            for axis, length in enumerate(point[owner].shape):
                lows, highs = zip(*(box[axis] for box in boxes), strict=True)
                gap = (sympy.Max(*highs) - sympy.Min(*lows) + 1 - length).subs(sizes)
                for size in gap.free_symbols if len(gap.free_symbols) == 1 else ():
                    nearby = (*range(length - 4, length + 5), *range(length))
                    sizes[size] = next((n for n in nearby if gap.subs(size, n) == 0), length)
        for size in layout.sizes - sizes.keys():
            raise Misuse(f"the shapes of the arrays do not tell {size}", "add it to the symbols")
        boxes_now = {owner: layout.box(owner, sizes) for owner in layout.boxes}
        for owner, box in boxes_now.items():
            if shape_of(box) != point[owner].shape:
                raise Misuse(
                    f"{owner} has the shape {point[owner].shape}, where the formula reads "
                    f"{shape_of(box)}",
                    "pass its entries from the first that is read to the last",
                )
        starts = {owner: tuple(low for low, _ in box) for owner, box in boxes_now.items()}
        return Inputs({**sizes, **point}, starts)

    def _rounded(self, value: Value) -> Any:
        if type(value) is Infinity:
            return (mpmath.inf if self._digits else math.inf) * value.sign
        number = acb(ball(value))
        real, imaginary = (
            part * 0 if part.contains(0) else part for part in (number.real, number.imag)
        )
        if self._digits:
            return to_mpmath(acb(real.mid(), imaginary.mid()))
        return complex(float(real), float(imaginary)) if imaginary.mid() != 0 else float(real)

    def _assembled(self, quick: Any, results: dict[int, Any], shape: tuple[int, ...]) -> Any:
        own = max((np.shape(each) for each in results.values()), default=())
        is_complex = not self._digits and any(map(np.iscomplexobj, results.values()))
        values = np.empty(
            (len(quick), *own), object if self._digits else complex if is_complex else float
        )
        values.T[...] = mpmath.nan if self._digits else quick
        for row, result in results.items():
            values[row] = result
        values = values.reshape(shape + own)
        return mpmath.matrix(values.tolist()) if self._digits and own and not shape else values[()]


def _fits_floats(column: Any) -> bool:
    if column.ndim > 1 or column.dtype.kind not in "biuf" or column.dtype.itemsize > 8:
        return False
    return column.dtype.kind == "f" or bool(np.all(np.abs(column.astype(float)) < 2**53))


def _number(value: Any) -> Any:
    """A string or a Decimal stands for its decimal value."""
    if isinstance(value, str | Decimal):
        return Fraction(value)
    if isinstance(value, sympy.Float):
        value = mpmath.mp.make_mpf(value._mpf_)
    if isinstance(value, mpmath.mpf | mpmath.mpc):
        return from_mpmath(value) if mpmath.isfinite(value) else float(value.real)
    if isinstance(value, sympy.Rational):
        return Fraction(value.p, value.q)
    if isinstance(value, Basic) and value.is_number:
        return value
    if not isinstance(value, int | float | complex | Fraction | np.number):
        raise TypeError
    return value


def _is_declared(owner: Basic, entry: Any) -> bool:
    """Zero passes for positive, since plots begin there. SymPy has relied on the rest."""
    if isinstance(entry, Basic):
        entry = complex(entry)
    value = exact(entry)
    is_edge = type(value) is fmpq and value == 0 and not owner.is_integer
    return bool(is_edge or type(value) is Infinity or allows(owner)(value))


def _complaint(missed: list[tuple[int, NoValue]], columns: dict[Basic, Any]) -> str:
    row, failure = missed[0]
    at = ", ".join(f"{o} = {c[row]}" for o, c in columns.items() if isinstance(o, Symbol))
    more = f" NaN is given at {len(missed):,} points." if missed[1:] else ""
    return f"The formula was given no value{f' at {at}' if at else ''}: {failure.reason}.{more}"


def _refusal(reason: str, remedy: str) -> StepcheckError:
    return StepcheckError(
        f"The formula cannot be computed: {reason}.", f"{remedy[:1].upper()}{remedy[1:]}."
    )


@contextmanager
def _evaluating() -> Iterator[None]:
    try:
        with metered(math.inf):
            yield
    except (Misuse, Unsupported) as refusal:
        raise _refusal(refusal.reason, refusal.remedy) from None
