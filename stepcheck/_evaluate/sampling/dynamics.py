"""Arbitrary functions that solve the equations which are to hold at all times.

Each equation fixes the highest derivative in time of one function. The lower ones are arbitrary at
one moment: numbers, or else functions of the other variables. Differentiating the equations gives
the further Taylor coefficients, one level at a time. An ordinary equation is also followed in time.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flint import arb
from sympy import Basic, Derivative, Eq, Subs, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.calculus.newton import newton
from stepcheck._evaluate.calculus.stepping import stepped
from stepcheck._evaluate.compile.compiler import Compiler, Frame, weight
from stepcheck._evaluate.compile.memo import fingerprint
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import NoJet, NoMethod, OutOfReach, Undefined
from stepcheck._evaluate.numbers.jets import Jet, innermost, taylor, variable
from stepcheck._evaluate.numbers.matrices import Matrix, tabulate
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ONE, ZERO, ball, loose, magnitude
from stepcheck._model.binding import free_variables
from stepcheck._model.terms import unwrapped

# A function's k-th Taylor coefficient in time, at these values of its other variables.
Coefficients = Callable[[Any, int, list[Value]], Value]

# Differences are taken within this share of the digits from the moment that a jet stands for.
NEARBY = 0.45


class Dynamics:
    def __init__(self, compiler: Compiler, given: Sequence[Basic], parts: Sequence[Basic]) -> None:
        self._compiler = compiler
        self.orders: dict[Any, int] = {}  # of the functions that the equations fix
        self.met: list[Basic] = []
        self.is_followed = False  # in time, at some cost
        equations = {
            h: each for h in given if (each := unwrapped(h))[0] and isinstance(each[1], Eq)
        }
        equations = {h: e for h, e in equations.items() if not any(v.is_integer for v in e[0])}
        if len({frozenset(variables) for variables, _ in equations.values()}) != 1:
            return
        variables = next(iter(equations.values()))[0]
        gaps = [equation.lhs - equation.rhs for _, equation in equations.values()]
        plans = (
            (t, _plan(gaps, t, variables))
            for t in sorted(variables, key=lambda v: (v.name != "t", v.name))
        )
        time, heads = next(((t, plan) for t, plan in plans if plan), (None, None))
        if time is None or heads is None:
            return
        self.met, self.orders = list(equations), {head.func: order for head, order in heads.items()}
        self._heads = {head.func: head for head in heads}
        self._time, self._space = time, [v for v in variables if v != time]
        self._gaps, self._cost = compiler.codes(gaps), 4 * sum(map(weight, gaps))
        others = Tuple(*(part for part in parts if part not in equations))
        read = [
            (a, counts) for a, counts in _applications(others, Counter()) if a.func in self.orders
        ]
        self._depth = max((counts[time] for _, counts in read), default=0)
        moments = [self._split(applied.func, applied.args)[0] for applied, _ in read]
        moments += [
            at for subs in others.atoms(Subs) if subs.expr.has(*self.orders) for at in subs.point
        ]
        fixed = sorted((at for at in moments if not free_variables(at)), key=str)
        self._start = compiler.code(fixed[0]) if fixed else None
        self.is_followed = not self._space and (bool(fixed) or len(set(moments)) > 1)

    def reset(self, frame: Frame, initial: Coefficients) -> None:
        self._frame, self._lower = frame, initial
        self._initial = initial
        self.moment: Value = None  # at which the arbitrary data are given
        self._now: Value = None
        self._trial: tuple[int, dict[Any, Value]] | None = None
        self._known: dict[object, Any] = {}

    def _split(self, function: Any, arguments: Sequence[Any]) -> tuple[Any, list[Any]]:
        values = dict(zip(self._heads[function].args, arguments, strict=True))
        return values[self._time], [values[each] for each in self._space]

    def value(self, function: Any, arguments: Sequence[Value]) -> Value:
        time, place = self._split(function, arguments)
        step, depth = _infinitesimal(time)
        if self._trial is None:
            if self.moment is None:
                self.moment = innermost(time) if self._start is None else self._start({})
            offset = ball(innermost(time)) - ball(self.moment)
            is_near = magnitude(offset) < -NEARBY * meter.goal / (1 + self._depth) - 8
            self._now, self._lower = self.moment, self._initial
            if self._space and not is_near:
                raise NoMethod(
                    "the solution of a partial differential equation is known at one time only",
                    "state a relation between derivatives, or put a solution in its place",
                )
            if self._space and not offset.contains(0):
                step, depth = time - self.moment, max(depth, self._depth)
            elif not offset.contains(0):
                self._now, self._lower = innermost(time), self._followed(ball(innermost(time)))
        total: Value = ZERO
        for k in reversed(range(depth + 1)):
            total = total * step + self._coefficient(function, k, place)
        return total

    def _coefficient(self, function: Any, k: int, place: list[Value]) -> Value:
        level = k - self.orders[function]
        if level < 0:
            return self._lower(function, k, place)
        if self._trial is not None and level >= self._trial[0]:
            return self._trial[1][function] if level == self._trial[0] else ZERO
        values = [self._now, *place]
        key = (level, id(self._lower), meter.goal, meter.symbolic, *map(fingerprint, values))
        if key not in self._known:  # the values are kept, so that their ids stay unique
            self._known[key] = self._solved(level, place), values, self._lower
        return self._known[key][0][function]

    def _residuals(self, level: int, place: list[Value], trial: list[Value]) -> list[Value]:
        meter.spend(self._cost * (1 + level) * meter.light)
        compiler, jets = self._compiler, next(self._compiler.levels)
        time = variable(self._now, level, jets) if level else self._now
        slots = map(compiler.slot, (self._time, *self._space))
        frame = self._frame | dict(zip(slots, (time, *place), strict=True))
        before = self._trial, compiler.memory
        self._trial, compiler.memory = (level, dict(zip(self.orders, trial, strict=True))), {}
        try:
            return [taylor(gap(frame), level, jets)[level] for gap in self._gaps]
        finally:
            self._trial, compiler.memory = before

    def _solved(self, level: int, place: list[Value]) -> dict[Any, Value]:
        """Beyond the first level, the equations are linear in the highest derivatives."""

        def residuals(trial: list[Value]) -> list[Value]:
            return self._residuals(level, place, trial)

        size = len(self.orders)
        start = [
            ZERO if level or place else self._initial(f, k, []) for f, k in self.orders.items()
        ]
        here = residuals(start)
        moved = [residuals([x + ONE * (i == j) for i, x in enumerate(start)]) for j in range(size)]
        try:
            slopes = tabulate(size, size, lambda i, j: moved[j][i] - here[i])
            steps = slopes.inverse() * Matrix([[x] for x in here], (size, 1))
        except Undefined:
            raise OutOfReach(
                "a differential equation does not fix its highest derivative"
            ) from None
        found = [x - step for x, step in zip(start, steps.entries, strict=True)]
        if not level and not all(ball(innermost(x)).contains(0) for x in residuals(found)):
            if place or self.is_followed:
                raise NoMethod(
                    "a differential equation is not linear in its highest derivative",
                    "solve it for that derivative",
                )
            found = newton(residuals, start)
            meter.estimated = True
        return dict(zip(self.orders, found, strict=True))

    def _require_smooth_start(self) -> None:
        try:
            self._solved(1, [])
        except (Undefined, NoJet):
            raise OutOfReach(
                "a differential equation is not smooth at its start, and may have several solutions"
            ) from None

    def _followed(self, time: Value) -> Coefficients:
        key = (fingerprint(time), meter.goal)
        if key not in self._known:
            names = [(function, k) for function, order in self.orders.items() for k in range(order)]

            def lower(state: list[Value]) -> Coefficients:
                return lambda function, k, _: state[names.index((function, k))]

            def rate(now: arb, state: list[Value]) -> list[Value]:
                self._now, self._lower = now, lower(state)
                known = dict(zip(names, state, strict=True))
                known |= {(f, self.orders[f]): x for f, x in self._solved(0, []).items()}
                return [ball(known[function, k + 1]) * (k + 1) for function, k in names]

            if type(time) is not arb or type(start := ball(self.moment)) is not arb:
                raise OutOfReach("a differential equation is followed along real times only")
            with meter.exactly(False):
                state = [ball(loose(self._initial(*name, []))) for name in names]
                self._now, self._lower = start, lower(state)
                self._require_smooth_start()
                self._known[key] = lower(stepped(rate, start, time, state) if names else [])
        meter.estimated = True
        return self._known[key]  # type: ignore[no-any-return]


def _infinitesimal(value: Value) -> tuple[Value, int]:
    """A jet less its value, and the highest power of that which is not zero."""
    if type(value) is not Jet:
        return ZERO, 0
    first, *rest = value.coefficients
    step, _ = _infinitesimal(first)
    return Jet([step, *rest], value.level), len(rest) + max(
        _infinitesimal(c)[1] for c in value.coefficients
    )


def _applications(term: Basic, counts: Counter[Symbol]) -> Iterator[tuple[Basic, Counter[Symbol]]]:
    """Each value of an arbitrary function, and how often it is differentiated by each variable."""
    if isinstance(term, Derivative):
        counts = counts + Counter(
            {v: int(n) if n.is_Integer else 0 for v, n in term.variable_count}
        )
    if isinstance(term, AppliedUndef):
        yield term, counts
    for part in term.args:
        yield from _applications(part, counts)


def _plan(gaps: list[Basic], time: Symbol, variables: list[Symbol]) -> dict[Basic, int] | None:
    """A function for each equation, and its order in `time`. None if they cannot be so solved."""
    read = [list(_applications(gap, Counter())) for gap in gaps]
    everywhere = [each for group in read for each in group]
    heads = {
        a for a, _ in everywhere if len(a.args) == len(variables) and set(a.args) == set(variables)
    }
    heads = {head for head in heads if all(a == head for a, _ in everywhere if a.func == head.func)}
    orders = {head: max(c[time] for a, c in everywhere if a == head) for head in heads}
    mixed = {
        a
        for a, c in everywhere
        if a in heads and c[time] == orders[a] and any(c[v] for v in variables if v != time)
    }
    options = [
        {a for a, c in group if a in heads - mixed and c[time] == orders[a]} for group in read
    ]
    chosen: dict[Basic, int] = {}
    for group in sorted(options, key=len):
        if not (free := group - chosen.keys()):
            return None
        head = max(free, key=lambda each: (orders[each], str(each)))
        chosen[head] = orders[head]
    return chosen
