"""Every solution of the equations among the hypotheses, on every branch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from flint import acb, fmpq
from sympy import Expr

from stepcheck._evaluate.calculus.roots import HIGHEST_DEGREE
from stepcheck._evaluate.compile.features import degree, inlined, is_costly
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import I, Value
from stepcheck._evaluate.numbers.failures import NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ball
from stepcheck._evaluate.sampling.domain import Probe, is_triangular
from stepcheck._evaluate.sampling.probes import Prober
from stepcheck._model.binding import free_variables

Plan = Sequence[tuple[Expr, int]]

REACH = 64  # roots that no formula gives are sought this far from zero
_STARTS = tuple(fmpq(n, 97) for n in (5, 31, 59, 89, 113, 173, 283, 457, 701, 1201, 2503, 6007))
LATTICE_REACH = {1: REACH, 2: 16, 3: 5}  # by the number of integers that are run through
ROUNDS = 6
SPREAD = 28  # values of each parameter, out to about 12
STARTS, COSTLY_STARTS = 24, 4  # of Newton's method, for each unknown


class Solutions:
    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self._domain = domain = prober.domain
        self._gaps = [inlined(e.lhs - e.rhs, domain.definitions) for e in domain.equations]
        named = frozenset().union(*map(free_variables, self._gaps))
        self._axes = [axis for axis in prober.axes if axis.symbol in named]
        self._sought: dict[str, int] = {}

    @property
    def searched(self) -> str:
        """Where roots were sought. Empty if formulas gave them all."""
        return ", ".join(f"|{name}| ≤ {reach}" for name, reach in sorted(self._sought.items()))

    def __iter__(self) -> Iterator[Probe | None]:
        """Solve for each variable in turn: x·(y − 3) = 0 has one branch for each."""
        probe = self._fresh()
        if not (plan := self._plan(probe)):
            return
        if not self._is_solvable(plan):
            self._sought |= {self._domain.variables[unknown].name: REACH for _, unknown in plan}
        for start in self._lattice(probe, plan):
            yield from self._of(start, plan, by_newton=True)
        if len(self._axes) > len(plan) and not any(map(is_costly, self._gaps)):
            for axis in self._axes:
                probe = self._fresh()
                yield from self._of(probe, self._plan(probe, axis.position), by_newton=False)

    def elsewhere(self) -> Iterator[Probe | None]:
        """Roots come and go with the parameters: seek them all along those too."""
        probe = self._fresh()
        plan = self._plan(probe)
        unknowns = {unknown for _, unknown in plan}
        free = [axis for axis in self._axes if plan and axis.position not in unknowns]
        for values in (
            lambda a: [*a.edges, *a.nearly(a.edges)],
            lambda a: a.spread(SPREAD),
            lambda a: a.extremes(gentle=True),
        ):
            for axis in free:
                for value in filter(axis.admits, values(axis)):
                    yield from self._of(probe.put(axis.position, value), plan, by_newton=True)
        for _ in range(ROUNDS * bool(free)):
            yield from self._of(self._fresh(), plan, by_newton=True)

    def _plan(self, probe: Probe, first: int | None = None) -> Plan:
        """Empty if it takes an entry of arbitrary data: those are solved for as they come."""
        try:
            planned = self._domain.plan(probe, (), first)
        except NoValue:
            meter.spend(0)
            return []
        plan = [(gap, unknown) for gap, unknown in planned if isinstance(unknown, int)]
        return plan if len(plan) == len(planned) else []

    def _lattice(self, probe: Probe, plan: Plan) -> Iterator[Probe]:
        """An integer has a root only for scattered values of the other integers."""
        axes = self._prober.axes
        is_scattered = any(axes[u].whole and degree(gap, axes[u].symbol) != 1 for gap, u in plan)
        unknowns = {unknown for _, unknown in plan}
        others = [a for a in self._axes if is_scattered and a.whole and a.position not in unknowns]
        reach = LATTICE_REACH.get(len(others), 2)
        self._sought |= {axis.symbol.name: reach for axis in others}
        line = [fmpq(n) for n in sorted(range(-reach, reach + 1), key=abs)]
        for values in product(*(list(filter(axis.admits, line)) for axis in others)):
            for axis, value in zip(others, values, strict=True):
                probe = probe.put(axis.position, value)
            yield probe

    def _fresh(self) -> Probe:
        prober = self._prober
        probe = replace(prober.bases[0], solved=()) if prober.bases else prober.blank
        for axis in self._axes:
            if (value := axis.ordinary(prober.dice, 1)) is not None:
                probe = probe.put(axis.position, value)
        return probe

    def _is_solvable(self, plan: Plan) -> bool:
        variables = self._domain.variables
        if is_triangular(plan, variables) and all(self._has_formula(*each) for each in plan):
            return True
        unknowns = [variables[unknown] for _, unknown in plan]
        polynomials = [gap.as_poly(*unknowns) for gap, _ in plan]
        return all(each is not None and each.is_linear for each in polynomials)

    def _has_formula(self, gap: Expr, unknown: int) -> bool:
        axis = self._prober.axes[unknown]
        return 0 < (degree(gap, axis.symbol) or 0) <= (HIGHEST_DEGREE if axis.real else 2)

    def _of(self, probe: Probe, plan: Plan, by_newton: bool) -> Iterator[Probe | None]:
        domain, unknowns = self._domain, [unknown for _, unknown in plan]
        in_turn = bool(plan) and is_triangular(plan, domain.variables)
        guesses = list(self._roots(probe, plan)) if in_turn else []
        is_real = all(self._prober.axes[unknown].real for unknown in unknowns)
        is_costly_plan = any(is_costly(gap) for gap, _ in plan)
        if by_newton and not self._is_solvable(plan):
            count = COSTLY_STARTS if is_costly_plan else STARTS * len(plan)
            needed = is_costly_plan or not (in_turn and is_real)
            guesses += [self._start(probe, unknowns) for _ in range(count * needed)]
        seen = set()
        for guess in guesses:
            try:
                found = guess if domain.solves(guess) else domain.solve_nearly(guess, unknowns)
            except NoValue:
                meter.spend(0)
                found = None
            if found is not None and (rounded := _rounded(found)) not in seen:
                seen.add(rounded)
                yield found if domain.contains(found) else None

    def _roots(self, probe: Probe, plan: Plan) -> Iterator[Probe]:
        if not plan:
            yield probe
            return
        (gap, unknown), *rest = plan
        for root in self._domain.zeros(gap, probe, unknown, every=True):
            yield from self._roots(probe.put(unknown, root), rest)

    def _start(self, probe: Probe, unknowns: Sequence[int]) -> Probe:
        def coordinate() -> Value:
            return self._prober.dice.choice(_STARTS) * self._prober.dice.choice((1, -1))

        for unknown in unknowns:
            axis = self._prober.axes[unknown]
            tries = (coordinate() + (0 if axis.real else I * coordinate()) for _ in range(20))
            probe = probe.put(
                unknown, next(filter(allows(axis.symbol), tries), probe.values[unknown])
            )
        return probe


def _rounded(probe: Probe) -> tuple[str, ...]:
    balls = (acb(ball(value)) for value in probe.values)
    return tuple(f"{float(z.real):.9g} {float(z.imag):.9f}" for z in balls)
