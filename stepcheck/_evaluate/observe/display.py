"""Write a comparison as text, and its point as SymPy numbers."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import sympy
from flint import acb, fmpq

from stepcheck._evaluate.numbers.exact import Exact, Value, is_exact, narrow, to_sympy
from stepcheck._evaluate.numbers.failures import Diverges, NoValue, TooLarge, Undefined
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import BITS_PER_DIGIT, meter
from stepcheck._evaluate.numbers.values import Infinity, accuracy, ball, magnitude
from stepcheck._evaluate.observe.comparison import Comparison
from stepcheck._evaluate.observe.observation import ProbedPoint
from stepcheck._evaluate.sampling.domain import Domain
from stepcheck._evaluate.sampling.styles import Key, name_of
from stepcheck._results import Sample

USUAL_DIGITS = 10
MOST_DIGITS = 40  # a smaller difference is stated in a note
LONGEST_FRACTION = 90  # bits in a numerator or a denominator
LONGEST_COORDINATE = 2000
MOST_ENTRIES = 24


def _decimal(value: Value, digits: int) -> str:
    if value.contains(0):
        return "0" if magnitude(value) < 0 else f"0 ± {_decimal(value.rad(), 2)}"
    if abs(magnitude(value)) > 1e15:
        return f"{'-' if value < 0 else ''}2**({magnitude(value):.6g})"
    digits = int(max(2, min(digits, accuracy(value) / BITS_PER_DIGIT + 1)))
    text = value.mid().str(digits, radius=False)
    return re.sub(r"(\.\d*?)0+(?=e|$)", r"\1", text).replace(".e", "e").removesuffix(".")


def text(value: Value, digits: int = USUAL_DIGITS) -> str:
    if isinstance(value, NoValue):
        known = {Diverges: "diverges", Undefined: "undefined"}
        return next((w for kind, w in known.items() if isinstance(value, kind)), "not evaluated")
    if type(value) is Infinity:
        return "oo" if value.sign > 0 else "-oo"
    if type(value) is Matrix:
        if len(value.entries) > MOST_ENTRIES:
            return f"a {value.shape[0]} by {value.shape[1]} matrix"
        rows = (", ".join(text(entry, digits) for entry in row) for row in value.rows)
        return "[" + ", ".join(f"[{row}]" for row in rows) + "]"
    if type(value) is fmpq and value.height_bits() <= LONGEST_FRACTION:
        return str(value)
    with meter.at(4 * MOST_DIGITS + 60):
        value = narrow(ball(value))
    if type(value) is not acb:
        return _decimal(value, digits)
    real, imaginary = _decimal(value.real, digits), _decimal(value.imag, digits)
    if imaginary == "0":
        return real
    unit = {"1": "I", "-1": "-I"}.get(imaginary, f"{imaginary}*I")
    return unit if real == "0" else f"{real} + {unit}".replace("+ -", "- ")


def _coordinate(value: Value) -> str:
    if type(value) is fmpq and value.height_bits() < LONGEST_COORDINATE:
        return str(value)
    written = _written(value) if type(value) is Exact else None
    return text(value, USUAL_DIGITS + 2) if written is None else str(written)


def _written(value: Value) -> sympy.Expr | None:
    try:
        return to_sympy(value) if is_exact(value) else None
    except (TypeError, ValueError):  # SymPy gives hyper and meijerg their arguments in lists
        return None


def _entry_name(key: Key) -> str:
    indices = ", ".join(map(str, key[1]))
    return f"{name_of(key[0])}" + (
        f"[{indices}]" if isinstance(key[0], sympy.Basic) else f"({indices})"
    )


def _entries(comparison: Comparison) -> list[tuple[Key, Value]]:
    """Those of sequences."""
    used = [
        (key, value)
        for key, value in comparison.entries.items()
        if key[0] not in comparison.functions and not isinstance(key[0], sympy.MatrixSymbol)
    ]
    return sorted(used, key=lambda item: (name_of(item[0][0]), item[0][1]))


def _matrices(comparison: Comparison) -> Iterator[tuple[sympy.MatrixSymbol, Matrix]]:
    rows: dict[sympy.MatrixSymbol, dict[int, list[Value]]] = {}
    for (owner, at), value in sorted(comparison.entries.items(), key=lambda item: item[0][1]):
        if isinstance(owner, sympy.MatrixSymbol):
            rows.setdefault(owner, {}).setdefault(at[0], []).append(value)
    for owner in sorted(rows, key=name_of):
        found = list(rows[owner].values())
        yield owner, Matrix(found, (len(found), len(found[0])))


def place(comparison: Comparison, domain: Domain) -> tuple[tuple[str, str], ...]:
    values = [comparison.frame.get(j, value) for j, value in enumerate(comparison.probe.values)]
    named = [
        (v.name, _coordinate(value)) for v, value in zip(domain.variables, values, strict=True)
    ]
    named += [(name_of(owner), text(matrix)) for owner, matrix in _matrices(comparison)]
    named += [(_entry_name(key), _coordinate(v)) for key, v in _entries(comparison)[:MOST_ENTRIES]]
    for function, arity in comparison.functions.items():
        formula = domain.data.describe(function, arity, comparison.entries, comparison.probe.style)
        named.append((name_of(function), formula))
    return tuple(named)


def where(comparison: Comparison, domain: Domain, *, rounded: bool = False) -> str:
    """The words " at x = 0"; none for a statement without variables."""
    if rounded:
        comparison = replace(
            comparison, frame={j: ball(value) for j, value in comparison.frame.items()}
        )
    named = ", ".join(f"{name} = {value}" for name, value in place(comparison, domain))
    return f" at {named}" if named else ""


def sample(comparison: Comparison, domain: Domain, right: Value = None) -> Sample:
    if isinstance(comparison.left, TooLarge):
        return Sample(place(comparison, domain), comparison.left.reason, comparison.left.remedy)
    other = comparison.right if comparison.counterpart is None else comparison.counterpart
    digits, notes = USUAL_DIGITS, []
    numbers = not any(isinstance(v, NoValue | Infinity | Matrix) for v in (comparison.left, other))
    if (
        numbers
        and comparison.difference is not None
        and not ball(comparison.difference).contains(0)
    ):
        hidden = (magnitude(other) - magnitude(comparison.difference)) / BITS_PER_DIGIT
        digits = max(digits, math.ceil(min(max(hidden, 0), MOST_DIGITS - 4)) + 4)
        if hidden > MOST_DIGITS - 4:
            digits = USUAL_DIGITS
            notes.append(f"the sides differ by {text(abs(ball(comparison.difference)), 3)}")
    if type(comparison.left) is Matrix and type(other) is Matrix:
        notes += _first_difference(comparison.left, other)
    if comparison.reason and (comparison.diverges or comparison.counterpart is not None):
        notes.append(comparison.reason)
    if comparison.sampled:
        bars = [
            v for v in (comparison.left, other) if not isinstance(v, NoValue | Infinity | Matrix)
        ]
        widest = max((ball(value).rad() for value in bars), default=None)
        notes += [f"sampled, to within {text(widest, 2)}"] if widest else []
    if (hidden_entries := len(_entries(comparison)) - MOST_ENTRIES) > 0:
        notes.append(f"and {hidden_entries} more entries")
    shown = comparison.right if comparison.right is not None else right
    return Sample(
        place(comparison, domain),
        _side(comparison.left, digits, comparison.sampled),
        "not evaluated" if shown is None else _side(shown, digits, comparison.sampled),
        None if comparison.counterpart is None else _side(other, digits, comparison.sampled),
        "; ".join(notes),
    )


def _side(value: Value, digits: int, sampled: bool) -> str:
    if sampled and hasattr(value, "mid") and accuracy(value) < 30:
        return text(value.mid(), 5)
    return text(value, digits)


def _first_difference(left: Matrix, right: Matrix) -> list[str]:
    if left.shape != right.shape:
        return ["their shapes differ"]
    for j, (a, b) in enumerate(zip(left.entries, right.entries, strict=True)):
        if not ball(a - b).contains(0):
            row, column = divmod(j, left.shape[1])
            return [f"entry [{row}, {column}] is {text(a)} against {text(b)}"]
    return []


def exact_point(comparison: Comparison, domain: Domain) -> ProbedPoint:
    probe = comparison.probe
    values = {v: probe.values[j] for j, v in enumerate(domain.variables) if j not in probe.solved}
    for key, value in comparison.entries.items():
        if isinstance(key[0], sympy.IndexedBase | sympy.MatrixSymbol) and key not in probe.solved:
            values[key[0][key[1]]] = value
    written = {name: _written(value) for name, value in values.items()}
    exact = {name: value for name, value in written.items() if value is not None}
    return ProbedPoint(exact, domain.variables, probe)
