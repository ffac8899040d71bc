"""Inputs chosen to break floating-point code.

The prober supplies the places where formulas differ. To those come the places where floats fail:
large and small numbers, nearly equal ones, data far from the origin, ill-conditioned matrices.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import combinations, count, islice, product
from typing import Any

import numpy as np
from flint import acb, fmpq
from sympy import Basic, Eq, IndexedBase, Rational

from stepcheck._evaluate.floats.inputs import Inputs, Layout, shape_of
from stepcheck._evaluate.floats.precision import LARGEST_INTEGER, Precision
from stepcheck._evaluate.floats.reference import exact
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import MISSES, Outside
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ball, magnitude, midpoint
from stepcheck._evaluate.observe.experiment import PLANNING_WORK, Experiment
from stepcheck._evaluate.sampling.axes import Axis
from stepcheck._evaluate.sampling.domain import Probe
from stepcheck._evaluate.sampling.probes import interleaved
from stepcheck._evaluate.sampling.styles import Style

ORDINARY_POINTS = 12
MOST_ENTRIES, LARGEST_MATRIX = 600, 14
# exp overflows between 100 and 800, and 1 + x is 1 or x beyond 1e∓16.
_LARGE = (10, 40, 100, 800, 5, 20, 400, 1e4, 1e6, 1e8, 1e12, 1e16, 1e20, 1e30)
_SMALL = (1e-8, 1e-16, 1e-3, 1e-5, 1e-12, 1e-20, 1e-30, 0.1, 0.01)
_DECADES = ((-1, 1), (0, 1), (1, 2), (-3, 3), (-9, 9))  # of random values
_FAR = (1e200, 1e-200)
_FAR_INTEGERS = tuple(10**power for power in range(4, 11))
_CONDITION_NUMBERS = (1e3, 1e6)  # SciPy takes a covariance for singular from about 1e10

Stream = Iterator[Inputs | None]


def is_complex(owner: Basic) -> bool:
    """Code gets real numbers, unless a symbol is declared complex."""
    facts = getattr(owner, "assumptions0", {})
    return bool(facts.get("complex") and not facts.get("real"))


class Points:
    def __init__(self, experiment: Experiment, layout: Layout, precision: Precision) -> None:
        self._domain, self._prober = experiment.domain, experiment.prober
        self._formula = experiment.problem.statement.lhs
        self._authors, self._layout, self.precision = experiment.authors, layout, precision
        self._dice = np.random.default_rng(abs(experiment.domain.seed))
        for axis in self._prober.axes:
            axis.real = not is_complex(axis.symbol)
        self._reals = [axis for axis in self._prober.axes if not axis.whole]
        self._bases: list[tuple[Probe, Inputs]] = []
        self._rest = [h for h in self._domain.hypotheses if not isinstance(h, Eq)]
        self._origins: dict[Inputs, Probe] = {}

    def named(self) -> list[Inputs]:
        """The author's."""
        return list(filter(None, map(self._inputs, self._authors)))

    def ordinary(self) -> list[Inputs]:
        """Call this before `hostile`."""
        self._bases = []
        for turn in range(3 * ORDINARY_POINTS):
            with suppress(*MISSES), meter.allowing(4 * PLANNING_WORK):
                probe = self._prober.ordinary() if turn else self._prober.readable()
                if len(self._bases) < ORDINARY_POINTS and (inputs := self._inputs(probe)):
                    self._bases.append((self._origins[inputs], inputs))
            if len(self._bases) == ORDINARY_POINTS:
                break
        self._prober.bases = [probe for probe, _ in self._bases[1:] or self._bases] or self._authors
        return [inputs for _, inputs in self._bases]

    def hostile(self) -> Stream:
        """Of every kind in turn, so that a costly formula meets them all."""
        prober = self._prober
        if not prober.bases:
            return iter(())
        probes: list[Iterable[Probe | None]] = [
            prober.essential(sparing=False),
            prober.extras(),
            prober.vertices(),
            prober.sweep(),
            *prober.wild_data(),
            *map(self._magnitudes, self._reals),
            *map(self._near_edges, self._reals),
            self._together(),
            self._nearly_equal(),
            self._simple_data(),
            self._exact_edges(),
        ]
        streams = [map(self._inputs, _guarded(each)) for each in probes]
        return interleaved([*streams, self._harsh_arrays(), self._harsh_matrices()])

    def random(self) -> Stream:
        """Without end, at every scale."""
        for turn in count() if self._prober.bases else ():
            values: dict[int, Value] = {}
            for axis in self._prober.axes:
                drawn = (self._drawn(axis, turn) for _ in range(6))
                if (value := next(filter(axis.admits, drawn), None)) is not None:
                    values[axis.position] = value
            base = self._prober.bases[turn % len(self._prober.bases)]
            probe = Probe(tuple(values.get(j, v) for j, v in enumerate(base.values)), draw=turn)
            yield self._inputs(next(_guarded(map(self._prober.inside, [probe])), None))

    def growing(self) -> Iterator[Stream]:
        """A stream for each size of the integers, the smallest first."""
        wholes = [axis for axis in self._prober.axes if axis.whole and self._prober.bases]
        for size in (*sorted({round(1.3**j) for j in range(7, 28)}), *_FAR_INTEGERS):
            free = [axis for axis in wholes if size <= self._most(axis)]
            pins = [{axis.position: fmpq(s * size)} for axis in free for s in (1, -1)]
            for axis in free if free[1:] else ():
                pins.append({a.position: fmpq(size if a is axis else size // 2) for a in free})
            yield self._with_rescaled(map(self._inputs, _guarded(map(self._prober.pinned, pins))))

    def _with_rescaled(self, stream: Stream) -> Stream:
        """A product of many modest numbers leaves the range of floats, as a determinant does."""
        for inputs in filter(None, stream):
            yield inputs
            arrays = {owner: a for owner, a in inputs.floats.items() if owner in inputs.starts}
            length = max(map(len, arrays.values()), default=0)
            decades = 1.1 * self.precision.limits.maxexp * math.log10(2) / max(length, 1)
            if decades < math.log10(self.precision.largest_input) - 2:
                yield self.moved(inputs, {o: a / 10 ** (decades + 1) for o, a in arrays.items()})

    def _most(self, axis: Axis) -> float:
        """The largest value that is worth its work."""
        if any(owner.is_Matrix and owner.has(axis.symbol) for owner in self._layout.boxes):
            return LARGEST_MATRIX
        if axis.symbol in self._layout.sizes:
            return MOST_ENTRIES
        return LARGEST_INTEGER if axis.counts else math.inf

    def _drawn(self, axis: Axis, turn: int) -> Value:
        dice = self._dice
        if axis.whole:
            reach = 7 if axis.counts else 30
            return fmpq(
                int(midpoint(dice.choice(axis.marks)).floor()) + int(dice.integers(-reach, reach))
            )
        marks = [float(ball(mark).real) for mark in axis.marks]
        if len(marks) > 1 and dice.random() < 0.6:
            return exact(float(dice.uniform(marks[0], marks[-1])))
        low, high = _DECADES[turn % len(_DECADES)]
        parts = dice.choice((-1, 1), 2) * 10 ** dice.uniform(low, high, 2)
        number = dice.choice(marks) + parts[0]
        return exact(float(number) if axis.real else complex(number, parts[1]))

    def _magnitudes(self, axis: Axis) -> Iterator[Probe | None]:
        for size, sign in product([*interleaved([_LARGE, _SMALL]), *_FAR], (1, -1)):
            yield self._prober.pinned({axis.position: exact(sign * float(size))})

    def _near_edges(self, axis: Axis) -> Iterator[Probe | None]:
        marks = {float(ball(mark).real) for mark in axis.marks} - {0.0} | {1.0, -1.0}
        for gap, mark, sign in product((1e-6, 1e-12, 1e-3, 1e-9, 1e-15), sorted(marks), (1, -1)):
            yield self._prober.pinned({axis.position: exact(mark * (1 + sign * gap))})

    def _together(self) -> Iterator[Probe | None]:
        sizes = [*interleaved([_LARGE, _SMALL]), *_FAR] if self._reals[1:] else []
        for size, sign in product(sizes, (1, -1)):
            values = {a: exact(sign * size * (1 + j / 4)) for j, a in enumerate(self._reals)}
            yield self._prober.pinned({a.position: v for a, v in values.items() if a.admits(v)})

    def _nearly_equal(self) -> Iterator[Probe | None]:
        pairs = islice(combinations(self._reals, 2), 6)
        for gap, (first, second), sign in product((1e-9, -1e-9, 1e-5, -1e-13), pairs, (1, -1)):
            for size in (0.7, 1e6):
                values = map(exact, (size, sign * size * (1 + gap)))
                pins = dict(zip((first.position, second.position), values, strict=True))
                yield self._prober.pinned(pins)

    def _exact_edges(self) -> Iterator[Probe | None]:
        """From short binary fractions, a jump or a kink is often met by floats exactly."""
        prober = copy(self._prober)
        for base in self._prober.bases[:2] if self._reals[1:] else ():
            short = {
                a.position: exact(_short(_float(a.symbol, base.get(a.position))))
                for a in self._reals
                if a.real
            }
            prober.bases = list(filter(None, [self._prober.pinned(short, base)]))
            yield from prober.essential(sparing=True) if prober.bases else ()

    def _simple_data(self) -> Iterator[Probe | None]:
        """So that a counterexample can be short, and so that square matrices are met."""
        sizes = [axis for axis in self._prober.axes if axis.symbol in self._layout.sizes]
        for size, style in product(range(1, 6), (Style.SIMPLE, Style.GENERIC)) if sizes else ():
            base = replace(self._prober.bases[0], style=style, entries={}, solved=())
            yield self._prober.pinned({axis.position: fmpq(size) for axis in sizes}, base)

    def _harsh_arrays(self) -> Stream:
        dice = self._dice
        numbers = sorted(self._formula.atoms(Rational), key=lambda n: (-n.q, -abs(n.p), n))
        changes: list[Callable[[Any], Any]] = [
            *(partial(_shifted, by=by) for by in (800, -800, 1e8, 1e4, 1e12)),
            *(partial(np.multiply, s) for s in (300, 1e-8, 1e8, 1e-20, 1e20, 1e-200, 1e200)),
            lambda a: _shifted(a, by=1e8) * 1e-8,
            lambda a: a * (dice.random(a.shape) < 0.7),
            np.round,
            *(partial(_starting, first=s * float(n)) for n, s in product(numbers[:4], (1, -1))),
        ]
        for turn, change in product(range(3), changes):
            base = self._base(turn)
            arrays = {owner: a for owner, a in base.floats.items() if owner in base.starts}
            groups = [[owner] for owner in arrays] + [list(arrays)] * (len(arrays) > 1)
            for group in groups:
                yield self.moved(base, {owner: change(arrays[owner]) for owner in group})
        for turn in range(12):
            base = self._base(turn)
            for owner, array in base.floats.items():
                if isinstance(owner, IndexedBase):
                    spread = array * 10 ** dice.uniform(-8, 8, array.shape)
                    yield self.moved(base, {owner: spread})

    def _harsh_matrices(self) -> Stream:
        """Each also with the other arrays in its range, where a fit has no residual to hide in."""
        for turn, ratio in product(range(ORDINARY_POINTS), _CONDITION_NUMBERS):
            base = self._base(turn)
            matrices = {owner: a for owner, a in base.floats.items() if owner.is_Matrix}
            for owner, matrix in matrices.items():
                if min(matrix.shape) < 2:
                    continue
                left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
                ratio = min(ratio, self.precision.rtol**-0.6)
                graded = left * np.geomspace(sizes[0], sizes[0] / ratio, len(sizes)) @ right
                if np.array_equal(matrix, matrix.T):
                    graded = (graded + graded.T) / 2
                yield self.moved(base, {owner: graded})
                fitted = {
                    other: graded @ self._dice.normal(size=(graded.shape[1], array.shape[1]))
                    for other, array in matrices.items()
                    if other != owner and len(array) == len(graded)
                }
                yield self.moved(base, {owner: graded, **fitted}) if fitted else None

    def _base(self, turn: int) -> Inputs:
        return self._bases[(turn + 1) % len(self._bases)][1] if self._bases else Inputs({})

    def moved(
        self, inputs: Inputs, changes: dict[Basic, Any], rounding: bool = False
    ) -> Inputs | None:
        """With these changes, if the floats meet the hypotheses.

        Floats seldom meet an equation exactly. With `rounding` they come of a point that did.
        """
        moved = inputs.put(changes).with_floats(self.precision.rounded)
        if not np.all(np.isfinite(moved.magnitudes)):
            return None
        entries = {
            (owner, tuple(np.add(moved.starts[owner], at).tolist())): exact(entry)
            for owner, array in moved.arrays.items()
            for at, entry in np.ndenumerate(array)
        }
        origin = self._origins[inputs]
        values = tuple(exact(moved.values[variable]) for variable in self._domain.variables)
        probe = Probe(values, {**origin.entries, **entries}, origin.style, origin.draw)
        try:
            with meter.allowing(4 * PLANNING_WORK):
                self._domain.enter(probe, self._rest if rounding else None)
                self._domain.data.confirm()
        except MISSES:
            return None
        self._origins[moved] = probe
        return moved

    def _inputs(self, probe: Probe | None) -> Inputs | None:
        """The floats that are nearest to `probe`."""
        wholes = (axis for axis in self._prober.axes if axis.whole and probe not in self._authors)
        if probe is None or any(
            magnitude(probe.get(a.position)) > math.log2(self._most(a)) for a in wholes
        ):
            return None
        try:
            with meter.allowing(4 * PLANNING_WORK):
                inputs = self._read(probe)
        except MISSES as failure:
            if isinstance(failure, Outside):
                self._domain.note(failure)
            return None
        self._origins[inputs] = probe
        return self.moved(inputs, {}, rounding=True)

    def _read(self, probe: Probe) -> Inputs:
        domain, layout = self._domain, self._layout
        axes = {axis.symbol: axis for axis in self._prober.axes}
        frame = domain.enter(probe)
        values = {
            symbol: int(midpoint(frame[a.position]))
            if a.whole
            else _float(symbol, frame[a.position])
            for symbol, a in axes.items()
        }
        integers = {symbol: value for symbol, value in values.items() if axes[symbol].whole}
        if layout.is_partial:
            domain.compiler.code(self._formula)(frame)
        starts = {}
        for owner in layout.boxes:
            read = [at for other, at in domain.data.drawn if other == owner and layout.is_partial]
            box = layout.box(owner, integers, read)
            shape, starts[owner] = shape_of(box), tuple(low for low, _ in box)
            most = LARGEST_MATRIX**2 if owner.is_Matrix else MOST_ENTRIES
            if np.prod(shape) > most and probe not in self._authors:
                raise Outside("its arrays are too large")
            if owner.is_Matrix:
                entries = domain.compiler.code(owner)(frame).entries
            else:
                places = product(*(range(low, high + 1) for low, high in box))
                entries = [domain.data.entry(owner, list(map(fmpq, at))) for at in places]
            kind = int if owner.is_integer else complex if is_complex(owner) else float
            values[owner] = np.array([_float(owner, e) for e in entries], kind).reshape(shape)
        domain.data.confirm()
        return Inputs(values, starts)


def _short(value: Any) -> Any:
    """With three binary digits."""
    mantissa, exponent = np.frexp(np.real(value))
    return np.ldexp(np.round(mantissa * 8), exponent - 3)


def _starting(array: Any, first: float) -> Any:
    return np.where(np.arange(array.size).reshape(array.shape), _short(array), first)


def _shifted(array: Any, by: float) -> Any:
    """A matrix would become too nearly singular for any code, so it is moved only a little."""
    return array + (min(by, 800) if np.squeeze(array).ndim > 1 else by)


def _float(owner: Basic, value: Value) -> Any:
    number = complex(acb(ball(value)))
    if number.imag and not is_complex(owner):
        raise Outside(f"{owner} is not real", "declare it with complex=True")
    return number if is_complex(owner) else number.real


def _guarded(probes: Iterable[Probe | None]) -> Iterator[Probe | None]:
    """The stream ends where finding a point is too costly."""
    waiting = iter(probes)
    while True:
        try:
            with meter.allowing(4 * PLANNING_WORK):
                probe = next(waiting)
        except (StopIteration, *MISSES):
            return
        yield probe
