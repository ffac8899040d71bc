"""Arbitrary data: the entries of sequences and matrices, and unknown functions.

An entry is drawn when it is first read, from candidates that its `every` hypotheses suggest,
and is kept only if it meets them. So no counterexample rests on data that the author excluded.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from hashlib import blake2b
from itertools import product
from math import factorial
from typing import Any

import sympy
from flint import acb, fmpq
from sympy import Basic
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds, unsupported
from stepcheck._evaluate.numbers.arithmetic import divide, power
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import I, Value
from stepcheck._evaluate.numbers.failures import NoValue, OutOfReach, Outside, Undefined
from stepcheck._evaluate.numbers.jets import Jet, innermost
from stepcheck._evaluate.numbers.matrices import Matrix, tabulate
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import HALF, ONE, ZERO, ball, integer, loose, midpoint
from stepcheck._evaluate.sampling.dynamics import Dynamics
from stepcheck._evaluate.sampling.rules import Rule, Rules, System
from stepcheck._evaluate.sampling.structure import Structures
from stepcheck._evaluate.sampling.styles import UNDAMPED, Key, Style, name_of, value_of
from stepcheck._evaluate.sampling.unknown_functions import NUMBERS, SYMBOLS, StandIn
from stepcheck._model.nodes import Average
from stepcheck._model.quantity import Quantity
from stepcheck._model.terms import Every

DRAW_COST = 12
SHAPING_TRIES = 3  # in a row, after which no matrix of that size and style is sought again
_SIMPLE_SHARES = (fmpq(1, 4), fmpq(3, 4), HALF, fmpq(1, 3), fmpq(2, 3))
LONGEST_GAP = 200  # entries drawn to link two that a hypothesis couples
_UNREAD = (0, 1, 2, 3, 10, 101, 10**4, 10**300)  # where a counterexample must exist too
_COEFFICIENTS = 100  # more than one stand-in has
_SIZES = {Style.SMALL: fmpq(1, 100), Style.LARGE: fmpq(5)}  # of initial values
_WEIGHT = sympy.IndexedBase("weight", positive=True)

# The entry so many steps beyond the last two.
Continuation = Callable[[Value, Value, int], Value]
_CONTINUATIONS: tuple[Continuation, ...] = (
    lambda _, last, __: last,
    lambda before, last, steps: last + (last - before) * steps,
    lambda before, last, steps: last * power(divide(last, before), fmpq(steps)),
)


class _NotDrawn(Exception):
    """A hypothesis speaks of a neighbouring entry, and will be checked when that is drawn."""


def _is_read_along(loop: Any) -> bool:
    readers = loop.function.atoms(sympy.Indexed, AppliedUndef, Quantity)
    return any(
        reader.has(variable) and (variable.is_integer or not isinstance(reader, Quantity))
        for reader in readers
        for variable, *ends in loop.limits
        if any(end.is_infinite for end in ends)
    )


@builds(Every)
def _every(compiler: Compiler, term: Every, _: Varying) -> Code:
    """Whether it holds of the entries that have been read; the others can be made to fit."""
    slot, condition = compiler.slot(term.index), compiler.code(term.condition)
    entries = [e for e in term.condition.atoms(sympy.Indexed) if term.index in e.indices]
    if not entries:
        return unsupported("a condition on every integer cannot be evaluated")

    def code(frame: Frame) -> Value:
        indices = {
            at[entry.indices.index(term.index)]
            for owner, at in compiler.data.drawn
            for entry in entries
            if owner == entry.base and len(at) == len(entry.indices)
        }
        meter.spend(5 * len(indices))
        meant = filter(allows(term.index), map(fmpq, sorted(indices)))
        return all(condition(frame | {slot: index}) for index in meant)

    return code


class Data:
    def __init__(self, compiler: Compiler, parts: Sequence[Basic], given: Sequence[Basic]) -> None:
        self._compiler = compiler
        applied = [a for part in parts for a in part.atoms(AppliedUndef)]
        counters = {
            limit[0]
            for part in parts
            for loop in part.atoms(sympy.Sum, sympy.Product)
            for limit in loop.limits
        }
        self.smooth = {
            a.func
            for a in applied
            if not all(x.is_integer or x in counters or x.is_Integer for x in a.args)
        }
        self.present = bool(applied) or any(p.has(sympy.Indexed, sympy.MatrixSymbol) for p in parts)
        # Under an infinite sum or integral, only data that decay give a value.
        self._decaying = self.present and any(
            loop.has(sympy.oo, -sympy.oo) and _is_read_along(loop)
            for part in parts
            for loop in part.atoms(sympy.Sum, sympy.Product, sympy.Integral)
        )
        self._decaying |= any(
            loop.function.has(AppliedUndef) and loop.args[3].is_infinite and not loop.is_arbitrary
            for part in parts
            for loop in part.atoms(Average)
        )
        self.dynamics = Dynamics(compiler, given, parts)
        self._rules = Rules(compiler, [h for h in given if h not in self.dynamics.met], self.smooth)
        self.unchecked = self._rules.unchecked
        structures = Structures(given, compiler)
        self._shapings, self.unshaped = structures.shapes, structures.unmet
        self._failures: dict[object, list[Outside]] = {}
        self.reset({}, {}, Style.GENERIC, "")

    @property
    def may_diverge(self) -> bool:
        """Whether these data were tried only in case the sums and integrals still have values."""
        return self._decaying and self._style in UNDAMPED

    @property
    def _decays(self) -> bool:
        return self._decaying and self._style not in UNDAMPED

    def reset(self, frame: Frame, fixed: Mapping[Key, Value], style: Style, seed: str) -> None:
        self.frame = frame
        self._fixed = fixed
        self._style = style
        self._seed = seed
        self._drawing: list[Any] = []
        self.drawn: dict[Key, Value] = {}
        self.functions: dict[Any, int] = {}  # the unknown functions that were used, and their arity
        self.dynamics.reset(frame, self._initial)

    def _dice(self, *what: object) -> int:
        return int.from_bytes(blake2b(f"{self._seed}{what}".encode(), digest_size=6).digest())

    def entry(self, owner: Any, indices: Sequence[Value]) -> Value:
        wholes = tuple(map(integer, indices))
        if None in wholes:
            raise Undefined(f"an index of {name_of(owner)} is not an integer")
        key: Key = (owner, wholes)  # type: ignore[assignment]
        value = self._read(key)
        return value if meter.symbolic else loose(value)

    def _read(self, key: Key) -> Value:
        if key not in self.drawn:
            chain = self._rules.chains.get(key[0])
            if any(owner in self._drawing for owner in (chain.owners if chain else key[:1])):
                raise _NotDrawn
            if chain is not None and len(key[1]) == 1:
                self._fill(chain, key[1][0])
            else:
                self._draw(key)
        return self.drawn[key]

    def _places(self, chain: System) -> list[int]:
        return [at[0] for owner, at in self.drawn if owner in chain.owners]

    def _fill(self, chain: System, place: int) -> None:
        """Coupled entries are drawn in order, with no gaps between them."""
        first = 0 if 0 < place <= LONGEST_GAP else place  # conditions are mostly written forwards
        first = first if chain.start is None else chain.start
        nearest = min(self._places(chain), key=lambda at: abs(at - place), default=first)
        if abs(nearest - place) > LONGEST_GAP:
            raise OutOfReach("coupled entries lie too far apart")
        step = 1 if nearest < place else -1
        for at, owner in product(range(nearest, place + step, step), chain.owners):
            if (owner, (at,)) not in self.drawn:
                self._draw((owner, (at,)))

    def matrix(self, owner: Any, height: int, width: int) -> Matrix:
        is_fixed = all((owner, at) in self._fixed for at in product(range(height), range(width)))
        if owner in self._shapings and (owner, (0, 0)) not in self.drawn and not is_fixed:
            shaped = self._shaped(owner, height, width)
            for i, j in product(*map(range, shaped.shape)):
                self.drawn[owner, (i, j)] = self._fixed.get((owner, (i, j)), shaped.rows[i][j])
        read = self._read if meter.symbolic else lambda key: loose(self._read(key))
        return tabulate(height, width, lambda *at: read((owner, at)))

    def _shaped(self, owner: Any, height: int, width: int) -> Matrix:
        if owner in self._drawing:
            raise OutOfReach("the hypotheses define matrices in a circle")
        failures = self._failures.setdefault((owner, height, width, self._style), [])
        if len(failures) == SHAPING_TRIES:
            raise failures[-1].with_traceback(None)
        self._drawing.append(owner)
        try:
            with meter.exactly(True):
                free = tabulate(height, width, lambda *at: self._free((owner, at)))
                shaped = self._shapings[owner](
                    free, bool(self._dice(name_of(owner)) % 2), self.frame
                )
        except Outside as failure:
            failures.append(failure)
            raise
        finally:
            self._drawing.pop()
        failures.clear()
        return shaped

    def outcomes(self) -> list[Value]:
        """The weights of the few outcomes that stand for an arbitrary distribution."""
        count = 2 if self._style is Style.SIMPLE else 2 + self._dice("outcomes") % 3
        return [self.entry(_WEIGHT, [fmpq(j + 1)]) for j in range(count)]

    def _free(self, key: Key) -> Value:
        return next(self._candidates(key, []))

    def _frames(self, key: Key) -> list[tuple[Rule, Frame]]:
        return [
            (rule, self.frame | indices)
            for rule in self._rules.of.get(key[0], ())
            if (indices := rule.indices_at(key[1])) is not None
        ]

    def _draw(self, key: Key) -> Value:
        in_order = key[0] in self._rules.chains
        rules = [(rule, frame) for rule, frame in self._frames(key) if rule.owns or in_order]
        cost = DRAW_COST + sum(rule.cost for rule, _ in rules)
        self._drawing.append(key[0])
        try:
            marks = list(self._marks(key, rules))
            candidates = [self._fixed[key]] if key in self._fixed else self._candidates(key, marks)
            for value in candidates:
                meter.spend(cost)
                self.drawn[key] = value
                if type(value) is Jet:  # an equation is being solved for it
                    return value
                defined = any(value is mark for mark in marks) and type(value) is not fmpq
                if allows(value_of(key[0]))(value) and all(self._meets(*r, defined) for r in rules):
                    return value
            self.drawn.pop(key, None)
        except BaseException:
            self.drawn.pop(key, None)
            raise
        finally:
            self._drawing.pop()
        raise Outside(
            f"no value of {name_of(key[0])}{list(key[1])} meets them",
            "check the conditions on that sequence against one another, and its declaration",
        )

    def _marks(self, key: Key, rules: list[tuple[Rule, Frame]]) -> Iterator[Value]:
        for rule, frame in rules:
            secant: list[Code] = [partial(self._secant, key, rule.gap)] if rule.gap else []
            for mark in (*rule.marks, *secant):
                try:
                    yield mark(frame)
                except (_NotDrawn, Undefined):
                    continue

    def _secant(self, key: Key, gap: Code, frame: Frame) -> Value:
        """The entry's value that closes the gap, if that is linear in it."""
        values = []
        try:
            for trial in (ONE, ONE + ONE):
                self.drawn[key] = trial
                self._compiler.memory.clear()
                with meter.exactly(True):
                    values.append(gap(frame))
        finally:
            del self.drawn[key]
            self._compiler.memory.clear()
        with meter.exactly(True):
            return ONE - divide(values[0], values[1] - values[0])

    @staticmethod
    def _meets(rule: Rule, frame: Frame, irrational: bool = False) -> bool:
        try:
            with meter.exactly(meter.symbolic or irrational):
                return bool(rule.condition(frame))
        except _NotDrawn:
            return True
        except Undefined:
            return False

    def _candidates(self, key: Key, marks: list[Value]) -> Iterator[Value]:
        style = self._style
        dice = self._dice(name_of(key[0]), () if style is Style.EQUAL else key[1])
        if style in (Style.EDGES, Style.MIXED):
            style = (Style.LOW, Style.HIGH, Style.GENERIC)[dice % (2 + (style is Style.MIXED))]
        dice >>= 4
        marks = sorted(marks, key=midpoint)
        share, direction = fmpq(dice % 96 + 1, 97), 1 if (dice >> 8) % 2 else -1
        size = share * 3
        if style is Style.SIMPLE:
            turn = sum(index * (3 * j + 1) for j, index in enumerate(key[1]))
            share, direction = _SIMPLE_SHARES[turn % 5], 1
            size = fmpq(1 + (turn - 1 + sum(name_of(key[0]).encode())) % 3)
        distance = sum(map(abs, key[1]))
        fading = fmpq(1, 2) ** min(distance, 5000)
        if style in (Style.SMALL, Style.PEAKED) and (style is Style.SMALL or distance != 1):
            share, size = share / 1000, size / 1000
        elif style is Style.LARGE:
            size *= 10 ** (1 + (dice >> 12) % 2)
        elif style is Style.GROWING:
            size, direction = (size + 1) * (1 + distance) ** 3, 1
        elif style is Style.OSCILLATING:
            direction = -1 if distance % 2 else 1
        elif style is Style.LASTING:
            size, direction = (size + 3) * fading + fmpq(5, 7), 1
        if self._decays and not isinstance(key[0], sympy.MatrixSymbol):
            size *= fading
        elif style in (Style.LOW, Style.HIGH):
            ends = marks if len(marks) > 1 else [*marks, ZERO, ONE][: None if marks else 2]
            yield from ends if style is Style.LOW else reversed(ends)
        if style is Style.COMPLEX:
            yield I * size + size * direction * share
        if len(marks) > 1:
            yield marks[0] + (marks[-1] - marks[0]) * (size / 3 if self._decays else share)
        if style is Style.SIMPLE and not isinstance(key[0], sympy.MatrixSymbol):
            yield size / 4 if self._decays else share  # it makes sense as a probability too
        for centre in marks or [ZERO]:
            yield centre + size * direction
            yield centre - size * direction
        yield from marks
        if size > 3:
            yield from (fmpq(size.floor()) * direction, fmpq(size.floor()) * -direction)
        yield from (share * direction, -share * direction, *(mark * share for mark in marks))
        yield from (fmpq(direction * n) for n in (1 + (dice >> 9) % 5, 1, -1, 0, 2, -2, 3, -3))

    def confirm(self) -> None:
        """Check the conditions that tie the entries used to those of other sequences."""
        for key in self._fixed:
            if key[0] not in self.smooth:
                self._read(key)
        for owner in self._rules.of:  # even a sequence that was not read must be able to exist
            if not any(other == owner for other, _ in self.drawn):
                self._read(self._diagonal(owner, 1))
        checked: set[Key] = set()
        while waiting := [key for key in self.drawn if key not in checked]:
            checked.update(waiting)
            for key in (key for key in waiting if key[0] not in self._rules.chains):
                meter.spend(1)
                rules = [(r, f) for r, f in self._frames(key) if r.reads_others or not r.owns]
                if not all(self._meets(*rule) for rule in rules):
                    raise Outside("the data break a hypothesis")

    def _diagonal(self, owner: Any, index: int) -> Key:
        return owner, (index,) * (
            1 + max(i.position for r in self._rules.of[owner] for i in r.indices)
        )

    def extends(self) -> bool:
        """Whether the entries that were never read can be chosen to meet the hypotheses too."""
        read = self.drawn
        try:
            for system in dict.fromkeys(self._rules.systems.values()):
                self.drawn = dict(read)
                if system.is_chain:
                    found = system.always_continues or self._continues(system)
                else:
                    found = not system.reach and (system.always_continues or self._exists(system))
                if not found:
                    return False
            return True
        finally:
            self.drawn = read

    def _exists(self, system: System) -> bool:
        for index, sign, owner in product(_UNREAD, (1, -1), system.owners):
            try:
                self._read(self._diagonal(owner, sign * index))
                self.confirm()
            except NoValue as failure:
                meter.spend(0)
                if isinstance(failure, Outside):
                    return False
        return True

    def _continues(self, chain: System) -> bool:
        """At both ends: by a constant, along a line, or in a geometric progression."""
        places = self._places(chain)
        low, high = min(places), max(places)
        try:
            self._fill(chain, high := max(high, low + 1))
        except NoValue:
            return False
        return all(
            any(self._goes_on(chain, end, step, law) for law in _CONTINUATIONS)
            for end, step in ((high, 1), (low, -1))
        )

    def _goes_on(self, chain: System, end: int, step: int, law: Continuation) -> bool:
        before, reach = self.drawn, chain.reach
        self.drawn = dict(before)
        self._drawing += chain.owners  # so that nothing is drawn at random
        far = _UNREAD[: -1 if law is _CONTINUATIONS[-1] else None]
        keys = []
        try:
            with meter.exactly(True):
                for start, more, owner in product(far, range(1, reach + 2), chain.owners):
                    earlier, last = (before[owner, (at,)] for at in (end - step, end))
                    keys.append((owner, (end + step * (start + more),)))
                    self.drawn[keys[-1]] = law(earlier, last, start + more)
                return all(
                    allows(value_of(key[0]))(self.drawn[key])
                    and all(self._meets(*rule) for rule in self._frames(key))
                    for key in keys
                )
        except NoValue:
            return False
        finally:
            self.drawn, self._drawing = before, []

    def applied(self, function: Any, arguments: list[Value]) -> Value:
        if function not in self.smooth:
            return self.entry(function, arguments)
        meter.spend(25 * len(arguments) * meter.light)
        facts = value_of(function)
        if facts.is_integer:
            raise OutOfReach(f"{name_of(function)} is a function with integer values")
        self.functions[function] = len(arguments)
        if function in self.dynamics.orders:
            value = self.dynamics.value(function, arguments)
            if not allows(facts)(value):
                raise Outside(f"the solution {name_of(function)} is not as it was declared")
            return value
        value = self._stand_in(function, facts, 0)(arguments)
        if facts.is_extended_real and type(ball(innermost(value))) is acb:
            raise OutOfReach(f"{name_of(function)} is real, and its argument is not")
        return value

    def _coefficient(self, function: Any, index: int) -> Value:
        key = (function, (index,))
        if (value := self.drawn.get(key)) is None:  # SymPy is slow to hash a function
            drawn = fmpq(self._dice(name_of(function), index) % 37 - 18 or 19, 7)
            value = self.drawn[key] = self._fixed.get(key, drawn)
        return value

    def _stand_in(self, function: Any, facts: Basic, first: int) -> StandIn:
        def coefficient(index: int) -> Value:
            return self._coefficient(function, first + index)

        return StandIn(facts, self._style, self._decays, coefficient, NUMBERS)

    def _initial(self, function: Any, order: int, place: list[Value]) -> Value:
        """A Taylor coefficient in time that the function's differential equation leaves free."""
        facts = value_of(function)
        if place:
            facts = sympy.Dummy(real=facts.is_real) if order else facts
            return self._stand_in(function, facts, _COEFFICIENTS * order)(place)
        key = (function, (order,))
        if key not in self.drawn and key not in self._fixed:
            value = self._coefficient(function, order) * _SIZES.get(self._style, ONE)
            self.drawn[key] = value if order or allows(facts)(value) else -value
        return self._coefficient(function, order)

    def describe(self, function: Any, arity: int, drawn: Mapping[Key, Value], style: Style) -> str:
        """The formula that stood for `function`, for a counterexample."""
        if function in self.dynamics.orders:
            count = self.dynamics.orders[function] if arity == 1 else 0
            start = [
                midpoint(drawn[function, (k,)]) * factorial(k)
                for k in range(count)
                if (function, (k,)) in drawn
            ]
            values = f" that starts from {', '.join(map(str, start))}" if start else ""
            return f"a solution{values}"
        names = [f"t{j + 1}" for j in range(arity)]

        def coefficient(index: int) -> Value:
            return sympy.Rational(str(midpoint(drawn[function, (index,)])))

        stand_in = StandIn(value_of(function), style, self._decaying, coefficient, SYMBOLS)
        return f"({', '.join(names)}) -> {stand_in(sympy.symbols(names))}"
