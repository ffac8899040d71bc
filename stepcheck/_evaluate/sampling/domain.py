"""The set of points over which a statement is claimed: membership, edges, and equations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import combinations

import sympy
from flint import ctx
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.calculus import roots
from stepcheck._evaluate.calculus.newton import newton
from stepcheck._evaluate.compile.compiler import Compiler, Frame, weight
from stepcheck._evaluate.compile.features import degree, inlined, is_costly, is_slow, nesting
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import I, Value, is_exact, key_of
from stepcheck._evaluate.numbers.failures import (
    Diverges,
    NoValue,
    Outside,
    Undefined,
    Unsettled,
    printed,
)
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ONE, ball, midpoint
from stepcheck._evaluate.sampling.data import Data
from stepcheck._evaluate.sampling.normalising import normalisations
from stepcheck._evaluate.sampling.styles import Key, Style
from stepcheck._evaluate.sampling.zeros import SEARCH_BITS, real_forms, scanned, searched, unmoved
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Quantity
from stepcheck._model.terms import Every

Unknown = int | Key  # a variable's position, or an entry
# With these, agreement at some points says little about the others.
_ROUGH = (
    *(sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod, sympy.Piecewise, sympy.Max, sympy.Min),
    *(sympy.sign, sympy.Heaviside, sympy.KroneckerDelta, sympy.Abs, sympy.arg, sympy.atan2),
    *(sympy.totient, sympy.mobius, sympy.primepi, sympy.divisor_sigma, sympy.primenu),
    sympy.primeomega,
)


@dataclass(frozen=True, eq=False)
class Probe:
    """A point. If `solved` is not empty, those values are only first guesses at a solution."""

    values: tuple[Value, ...]
    entries: Mapping[Key, Value] = field(default_factory=dict)
    style: Style = Style.GENERIC
    draw: int = 0
    solved: tuple[Unknown, ...] = ()

    def put(self, unknown: Unknown, value: Value) -> "Probe":
        if isinstance(unknown, int):
            values = (*self.values[:unknown], value, *self.values[unknown + 1 :])
            return Probe(values, self.entries, self.style, self.draw, self.solved)
        return replace(self, entries={**self.entries, unknown: value})

    def get(self, unknown: Unknown) -> Value:
        return self.values[unknown] if isinstance(unknown, int) else self.entries[unknown]

    @property
    def key(self) -> tuple[object, ...]:
        numbers = (*self.values, *self.entries.values())
        return (*map(key_of, numbers), self.style, self.draw)


class Domain:
    def __init__(self, problem: Problem, seed: int) -> None:
        statement = problem.statement
        named = {key for point in problem.at for key in point if isinstance(key, Symbol)}
        self.variables = sorted(statement.variables | named, key=_rank)
        self.seed = seed
        self.definitions = problem.definitions
        self.compiler = Compiler(
            problem.definitions, [h for h in statement.given if not free_variables(h)]
        )
        for variable in self.variables:  # so that a variable's slot is its position
            self.compiler.slot(variable)
        self.parts = [*statement.parts, *(p for d in self.definitions.values() for p in d.parts)]
        self.data = self.compiler.data = Data(self.compiler, self.parts, statement.given)
        self.hypotheses = [h for h in statement.given if not isinstance(h, Every)]
        self.equations = [
            h for h in self.hypotheses if isinstance(h, sympy.Eq) and not h.lhs.is_Matrix
        ]
        self._tests = [allows(variable) for variable in self.variables]
        self._codes = {h: self.compiler.code(h) for h in self.hypotheses}
        self._cost = 6 + 3 * len(self.variables) + sum(map(weight, self.hypotheses))
        # A condition on an unknown function is usually meant for every argument, not for one.
        rest = sympy.Tuple(*(part for part in self.parts if part not in self.hypotheses))
        self.partial = [
            *self.data.unchecked,
            *(h for h in self.hypotheses if _is_read_elsewhere(h, rest, self.data.smooth)),
        ]
        self._obstacles: Counter[tuple[str, str]] = Counter()
        self.is_rough = any(side.has(*_ROUGH) for side in (statement.lhs, statement.rhs))

    def frame(self, probe: Probe) -> Frame:
        """Make `probe` the point at which formulas are evaluated, inside the domain or not."""
        frame = dict(enumerate(probe.values))
        self.data.reset(frame, probe.entries, probe.style, f"{self.seed}/{probe.draw}")
        if self.data.present:
            self.compiler.memory.clear()
        return frame

    def enter(self, probe: Probe, asked: Sequence[Basic] | None = None) -> Frame:
        """The same, but raise Outside unless it surely meets the hypotheses, or those `asked`."""
        meter.spend(self._cost * meter.light)
        self.compiler.memory.clear()
        if probe.solved:
            probe = self._polish(probe)
        if not all(test(value) for test, value in zip(self._tests, probe.values, strict=True)):
            raise Outside(
                "the solutions of the equations are not what their symbols were declared to be",
                "check the declarations, such as positive=True",
            )
        frame = self.frame(probe)
        for hypothesis in self.hypotheses if asked is None else asked:
            solved = probe.solved and hypothesis in self.equations
            if not (solved or self.meets(hypothesis, frame)):
                raise Outside(
                    f"{printed(hypothesis)} fails wherever it was tried",
                    "check it against the others, or name a point that meets it with at=",
                )
        return frame

    def meets(self, hypothesis: Basic, frame: Frame) -> bool:
        try:
            try:
                return bool(self._codes[hypothesis](frame))
            except Unsettled:
                if meter.symbolic or nesting(hypothesis, self.definitions):
                    raise
                with meter.exactly(True):
                    return bool(self._codes[hypothesis](frame))
        except (Undefined, Diverges):
            return False

    def contains(self, probe: Probe) -> bool:
        try:
            self.enter(probe)
        except NoValue as failure:
            self.note(failure)
            return False
        return True

    def note(self, failure: NoValue) -> None:
        """Remember why a point was lost, in case all are."""
        self._obstacles[failure.reason, failure.remedy] += 1

    def obstacle(self) -> tuple[str, str]:
        """The commonest reason, and its remedy."""
        reason, remedy = max(self._obstacles, key=self._obstacles.__getitem__, default=("", ""))
        return reason or "none was tried", remedy or "name a point that does with at="

    def excludes(self, probe: Probe) -> bool:
        """Whether the point is certainly outside, its given entries included."""
        try:
            self.enter(probe)
            self.data.confirm()
        except NoValue as failure:
            return isinstance(failure, Outside)
        return False

    def line(self, indicator: Expr, probe: Probe, unknown: Unknown) -> roots.Line:
        code, cost = self.compiler.code(indicator), 5 + weight(indicator)

        def value(at: Value) -> Value:
            meter.spend(cost * meter.light)
            return code(self.frame(probe.put(unknown, at)))

        return value

    def zeros(
        self,
        indicator: Expr,
        probe: Probe,
        position: int,
        *,
        search: bool = True,
        every: bool = False,
        near: Sequence[Value] = (),
    ) -> list[Value]:
        """Exact values of one variable at or very near which `indicator` vanishes."""
        variable = self.variables[position]
        found: list[Value] = []
        for form, place in real_forms(inlined(indicator, self.definitions), variable):
            try:
                line, order = self.line(form, probe, position), degree(form, variable)
                if order and order <= roots.HIGHEST_DEGREE:
                    with meter.exactly(True):
                        here = roots.polynomial_roots(roots.coefficients(line, order))
                elif search and not is_costly(form):
                    whole = variable.is_integer and place is unmoved
                    here = (
                        scanned(line, self._tests[position], every)
                        if whole
                        else searched(line, every, near)
                    )
                else:
                    continue
                here = [root if is_exact(root) else roots.recognise(root) for root in here]
                with meter.exactly(True):
                    found += [z for root in here for z in place(root, probe.values[position])]
            except NoValue:
                meter.spend(0)
        return [value for value in found if is_exact(value)]

    def settle(self, probe: Probe, frozen: Sequence[Unknown] = ()) -> Probe | None:
        """Move some variables that are not `frozen`, so that the equations hold."""
        if not self.equations:
            return probe
        probe = replace(probe, solved=())
        try:
            found = self._solved(self._normalised(probe, frozen), frozen)
            if self.data.present and (found is None or not self.contains(found)):
                found = self._solved(probe, [*frozen, *range(len(self.variables))]) or found
        except NoValue as failure:
            self.note(failure)
            meter.spend(0)
            return None
        return found

    def _solved(self, probe: Probe, frozen: Sequence[Unknown]) -> Probe | None:
        if self.solves(probe):
            return probe
        plan = self.plan(probe, frozen)
        exact = self._solve_exactly(probe, plan) if is_triangular(plan, self.variables) else None
        if exact is not None and self.solves(exact):
            return exact
        return self.solve_nearly(exact or probe, [unknown for _, unknown in plan])

    def _normalised(self, probe: Probe, frozen: Sequence[Unknown]) -> Probe:
        """Meet each equation on data alone by shifting or scaling a whole sequence.

        Shifts come first, since scaling keeps centred data centred.
        """
        movable = {v for j, v in enumerate(self.variables) if not (v.is_integer or j in frozen)}
        own = [
            e for e in self.equations if self.data.present and movable.isdisjoint(free_variables(e))
        ]
        for equation in sorted(own, key=lambda each: each.rhs != 0):
            gap = self.compiler.code(equation.lhs - equation.rhs)

            def at(entries: Mapping[Key, Value], probe: Probe = probe) -> Frame:
                return self.frame(replace(probe, entries={**probe.entries, **entries}))

            with meter.exactly(True):
                gap(at({}))
                read = {k: v for k, v in self.data.drawn.items() if k[0] not in self.data.smooth}
                for entries in normalisations(lambda e, gap=gap, at=at: gap(at(e)), read, frozen):  # type: ignore[misc]
                    probe = replace(probe, entries={**probe.entries, **entries})
                    break
        return probe

    def loosened(self, probe: Probe) -> Probe:
        """The same point, with the equations left to Newton's method: that is cheaper to move."""
        try:
            unknowns = tuple(unknown for _, unknown in self.plan(probe, ()))
        except NoValue:
            return probe
        known = all(
            not self.variables[u].is_integer if isinstance(u, int) else u in probe.entries
            for u in unknowns
        )
        return replace(probe, solved=unknowns) if known else probe

    def solves(self, probe: Probe) -> bool:
        try:
            return all(self.meets(equation, self.frame(probe)) for equation in self.equations)
        except Unsettled:
            return False

    def plan(
        self, probe: Probe, frozen: Sequence[Unknown], first: int | None = None
    ) -> list[tuple[Expr, Unknown]]:
        """An unknown for each equation, in an order in which none undoes an earlier one."""
        choices: dict[Expr, list[Unknown]] = {}
        for equation in self.equations:
            indicator = inlined(equation.lhs - equation.rhs, self.definitions)
            free = [j for j, v in enumerate(self.variables) if v in free_variables(indicator)]
            ranks = {
                j: (
                    j != first,
                    bool(v.is_integer),
                    degree(indicator, v) or 99,
                    is_slow(indicator, v, self.definitions),
                    j in frozen,
                    -j,
                )
                for j, v in enumerate(self.variables)
            }
            if self.data.present:  # to learn which entries it reads
                self.compiler.code(indicator)(self.frame(probe))
            entries: list[Unknown] = list(reversed(self.data.drawn))
            reals: list[Unknown] = [*sorted(free, key=ranks.__getitem__)]
            wholes = [j for j in reals if self.variables[j].is_integer and j != first]  # type: ignore[index]
            ordered = [*(j for j in reals if j not in wholes), *entries, *wholes]
            choices[indicator] = [u for u in ordered if u not in frozen] or ordered
        plan: list[tuple[Expr, Unknown]] = []
        while choices:
            taken = [unknown for _, unknown in plan]
            options = [(g, u) for g, us in choices.items() for u in us if u not in taken]
            if not options:
                raise Outside(
                    "there are more equations than unknowns",
                    "drop those that follow from the others",
                )
            lone = [(g, u) for g, u in options if sum(u in us for us in choices.values()) == 1]
            plan.append((lone or options)[0])
            del choices[plan[-1][0]]
        return plan[::-1]

    def _solve_exactly(self, probe: Probe, plan: list[tuple[Expr, Unknown]]) -> Probe | None:
        for indicator, unknown in plan:
            if not isinstance(unknown, int) and unknown in probe.entries:
                with meter.exactly(True):
                    if self.line(indicator, probe, unknown)(probe.get(unknown)) == 0:
                        continue
            if isinstance(unknown, int):
                found = list(filter(self._tests[unknown], self.zeros(indicator, probe, unknown)))
            else:
                line = self.line(indicator, probe, unknown)
                with meter.exactly(True):
                    found = roots.polynomial_roots(roots.coefficients(line, 2))
            found = list(filter(is_exact, found))
            if not found:
                return None
            turn = probe.draw % len(found)
            moved = [probe.put(unknown, value) for value in found[turn:] + found[:turn]]
            probe = next(filter(self.contains, moved), moved[0]) if len(moved) > 1 else moved[0]
        return probe

    def solve_nearly(self, probe: Probe, unknowns: Sequence[Unknown]) -> Probe | None:
        for unknown in unknowns:
            if not isinstance(unknown, int):
                probe = probe.put(unknown, probe.entries.get(unknown, ONE))
            elif self.variables[unknown].is_integer:
                return None
        with meter.at(min(ctx.prec, SEARCH_BITS + 30), min(meter.goal, SEARCH_BITS)):
            solution = self._polish(replace(probe, solved=tuple(unknowns)))
            guess = familiar = probe
            for unknown in unknowns:
                value = ball(solution.get(unknown))
                guess = guess.put(unknown, midpoint(value) + I * midpoint(value.imag))
                familiar = familiar.put(unknown, roots.recognise(value))
        return familiar if self.solves(familiar) else replace(guess, solved=tuple(unknowns))

    def _polish(self, probe: Probe) -> Probe:
        sides = [self.compiler.codes(equation.args) for equation in self.equations]

        def moved(values: list[Value]) -> Probe:
            return reduce(
                lambda at, pair: at.put(*pair), zip(probe.solved, values, strict=True), probe
            )

        def residuals(values: list[Value]) -> list[Value]:
            frame = self.frame(moved(values))
            meter.spend(3 * self._cost * meter.light)
            return [left(frame) - right(frame) for left, right in sides]

        return moved(newton(residuals, [probe.get(unknown) for unknown in probe.solved]))


def _is_read_elsewhere(hypothesis: Basic, others: Basic, smooth: set[object]) -> bool:
    """Whether it speaks of an arbitrary function, which the rest reads at other places too."""
    free = free_variables(hypothesis)
    own = {
        a for a in hypothesis.atoms(AppliedUndef) if a.func in smooth and free_variables(a) & free
    }
    functions = {applied.func for applied in own}
    moving = (
        any(node.has(*functions) for node in others.atoms(*OPERATIONS, Quantity)) if own else False
    )
    return moving or any(a.func in functions and a not in own for a in others.atoms(AppliedUndef))


def is_triangular(plan: Sequence[tuple[Expr, Unknown]], variables: list[Symbol]) -> bool:
    return not any(
        isinstance(unknown, int) and variables[unknown] in free_variables(indicator)
        for (indicator, _), (_, unknown) in combinations(plan, 2)
    )


def _rank(variable: Symbol) -> tuple[str, str]:
    return variable.name, str(sorted(variable.assumptions0.items()))
