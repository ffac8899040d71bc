"""The arguments of a program: numbers, and arrays that stand for sequences and matrices."""

import keyword
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr, Indexed, MatrixSymbol, S, Symbol

from stepcheck._evaluate.compile.features import degree
from stepcheck._evaluate.sampling.styles import name_of
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.inert import evaluated
from stepcheck._model.quantity import Definitions, Quantity

Range = tuple[Any, Any]  # the first index and the last
Box = tuple[Range, ...]


@dataclass(frozen=True, eq=False)
class Inputs:
    values: Mapping[Basic, Any]  # by symbol, sequence or matrix
    starts: Mapping[Basic, tuple[int, ...]] = field(default_factory=dict)  # of each array

    def put(self, changes: Mapping[Basic, Any]) -> "Inputs":
        return replace(self, values={**self.values, **changes})

    @property
    def arrays(self) -> dict[Basic, Any]:
        return {owner: self.values[owner] for owner in self.starts}

    @property
    def floats(self) -> dict[Basic, Any]:
        """All but the integers."""
        return {o: v for o, v in self.values.items() if np.asarray(v).dtype.kind in "fc"}

    @property
    def largest_integer(self) -> int:
        return max((abs(v) for v in self.values.values() if isinstance(v, int)), default=0)

    @property
    def magnitudes(self) -> Any:
        """Of the floats that are not zero."""
        sizes = np.abs(np.concatenate([[], *map(np.ravel, self.floats.values())]))
        return sizes[sizes > 0]

    @property
    def key(self) -> tuple[object, ...]:
        return tuple((np.shape(v), *np.ravel(v).tolist()) for v in self.values.values())

    def with_floats(self, change: Callable[[Any], Any]) -> "Inputs":
        return self.put({owner: change(value) for owner, value in self.floats.items()})


class Layout:
    """Which entries each array holds: all from the first to the last that a formula reads."""

    def __init__(self, parts: Sequence[Basic], definitions: Definitions) -> None:
        self.boxes: dict[Basic, list[Box]] = {}
        self.is_partial = False  # some entries are known only once they are read
        free = frozenset().union(*map(free_variables, parts))
        for part in parts:
            for owner, box in _reads(part, definitions, ()):
                known = self.boxes.setdefault(owner, [])
                if not (box and free_variables(sympy.Tuple(*box)) <= free):
                    self.is_partial = True
                elif box not in known:
                    known.append(box)
        # The symbols that the shapes of the arrays tell.
        ends = sympy.Tuple(*(box for boxes in self.boxes.values() for box in boxes))
        lengths = (high - low for box in ends for low, high in box)
        self.sizes: frozenset[Symbol] = frozenset().union(*map(free_variables, lengths))

    def box(
        self, owner: Basic, integers: Mapping[Basic, int], read: Sequence[tuple[int, ...]] = ()
    ) -> Box:
        """`read` has entries that are known to be read, as in a recursion."""
        values = {symbol: S(value) for symbol, value in integers.items()}
        boxes = [
            [(int(low.xreplace(values)), int(high.xreplace(values))) for low, high in box]
            for box in self.boxes[owner]
        ]
        boxes += [[(index, index) for index in entry] for entry in read]
        if not boxes:
            return ((0, -1),)
        filled = [box for box in boxes if all(low <= high for low, high in box)] or boxes
        lows, highs = (
            [pick(ends[side] for ends in axis) for axis in zip(*filled, strict=True)]
            for side, pick in enumerate((min, max))
        )
        return tuple((low, max(high, low - 1)) for low, high in zip(lows, highs, strict=True))


def shape_of(box: Box) -> tuple[int, ...]:
    return tuple(high - low + 1 for low, high in box)


def _reads(
    term: Basic, definitions: Definitions, within: tuple[type, ...]
) -> Iterator[tuple[Basic, Box]]:
    """The box is empty where the indices cannot be read off the formula."""
    if type(term) is MatrixSymbol:
        yield term, tuple((S.Zero, S(size) - 1) for size in term.shape)
        return
    if isinstance(term, Indexed):
        yield term.base, tuple((index, index) for index in term.indices)
    definition = definitions.get(type(term)) if isinstance(term, Quantity) else None
    if definition is not None and definition.body is not None and type(term) not in within:
        values = dict(zip(definition.parameters, term.args, strict=True))
        for owner, box in _reads(definition.body, definitions, (*within, type(term))):
            ends = () if definition.is_recursive else box
            yield owner, tuple(tuple(substitute(e, values, evaluated) for e in r) for r in ends)
    loops = term.limits if isinstance(term, sympy.Sum | sympy.Product) else ()
    for position, part in enumerate(term.args):
        for owner, box in _reads(part, definitions, within):
            for loop in () if position else loops:
                box = _swept(box, *loop)
            yield owner, box


def _swept(box: Box, index: Symbol, first: Expr, last: Expr) -> Box:
    def end(place: Expr, ends: Sequence[Expr]) -> Expr | None:
        slope = place.diff(index) if degree(place, index) in (0, 1) else None
        if slope is None or not slope.is_number:
            return None
        return substitute(place, {index: ends[bool(slope < 0)]}, evaluated)

    swept = tuple((end(low, (first, last)), end(high, (last, first))) for low, high in box)
    return () if any(None in ends for ends in swept) else swept


def parameter_name(owner: Basic) -> str:
    """As Python can spell it: λ is `lambda_`, and `\\hat{q}` is `hat_q`."""
    words = "".join(c if f"_{c}".isidentifier() else " " for c in name_of(owner)).split()
    name = "_".join(words)
    return f"{name}_" if keyword.iskeyword(name) else name if name.isidentifier() else f"_{name}"
