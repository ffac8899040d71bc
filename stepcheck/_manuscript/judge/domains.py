"""The domains that an author may mean without saying so: positive values, counts, fractions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from sympy import Basic, Ge, Gt, Indexed, Integral, Lt, Ne, Pow, S, Symbol, log
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck._manuscript.judge.readings import Reading, sides
from stepcheck._manuscript.meaning.unknowns import is_made_up
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.step import Fact, Nature
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Relation
from stepcheck._typeset import hypotheses, latex

# With more variables than this, trying each alone and each pair would take too long.
_MOST_SINGLED_OUT = 4
# A bound on a count is often meant "for large n".
_LARGE = 30
_INDEX = written.real("i")


@dataclass(frozen=True)
class Domain:
    conditions: tuple[Basic, ...] = ()
    integers: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.conditions or self.integers)

    @property
    def is_narrow(self) -> bool:
        """Whether it asks for more than positive values."""
        return any(condition.args[1] != 0 for condition in self.conditions)

    @property
    def words(self) -> str:
        whole = [f"integer {name}" for name in self.integers]
        return "for " + ", ".join([*whole, *(shown.text for shown in hypotheses(self.conditions))])

    @property
    def hint(self) -> str:
        whole = (f"{latex(written.real(name))} integer" for name in self.integers)
        parts = [*map(latex, self.conditions), *whole]
        return f"if that is meant, add % stepcheck: assume {', '.join(parts)}"

    def without(self, dropped: Basic | str) -> "Domain":
        conditions = tuple(each for each in self.conditions if each != dropped)
        return Domain(conditions, tuple(name for name in self.integers if name != dropped))


ANYWHERE = Domain()


def stated(reading: Reading) -> list[Fact]:
    """The bounds that the prose puts on its variables."""
    both = sides(reading.statement)
    names = written.mentioned(both) - set(reading.case.step.declared)
    bounds = (fact for fact in reading.case.facts if not fact.is_equation)
    names -= reading.case.step.having(Nature.LARGE).keys()  # it has left those bounds
    indices = written.operated_on(both)
    return [
        fact
        for fact in bounds
        if names >= written.mentioned(reading.rewrite(fact.condition)) - indices != frozenset()
    ]


def usual(reading: Reading) -> Domain:
    """Whatever was left undeclared is positive, and what looks like a count is an integer."""
    positive = (_compared(Gt, each, 0) for each in [*_undeclared(reading), *_entries(reading)])
    return Domain(tuple(positive), tuple(sorted(reading.counts)))


def needed(reading: Reading) -> list[Basic]:
    """log(ab) = log a + log b needs only one of them positive, but both are meant to be."""
    both = sides(reading.statement)
    roots = (power.base for power in both.atoms(Pow) if power.exp == S.Half)
    arguments = {*roots, *(logarithm.args[0] for logarithm in both.atoms(log))}
    return [_compared(Gt, argument, 0) for argument in arguments]


def others(reading: Reading) -> Iterator[Domain]:
    """Narrower domains that papers commonly state only in the text."""
    base, free = usual(reading), _undeclared(reading)
    counts = [symbol for symbol in free if symbol.name in reading.integers | reading.counts]
    reals = [symbol for symbol in free if symbol not in counts]

    def within(*conditions: Basic) -> Domain:
        raised = {c.args[0] for c in conditions if isinstance(c, Gt | Ge)}
        positive = tuple(c for c in base.conditions if c.args[0] not in raised)
        return Domain(positive + conditions, base.integers)

    if reals or _entries(reading):
        yield within(*(_compared(Lt, each, 1) for each in [*reals, *_entries(reading)]))
    if free:
        yield within(*(_compared(Gt, symbol, 1) for symbol in free))
    if counts and reading.link.relation is not Relation.EQUAL:
        yield within(*(_compared(Ge, symbol, _LARGE) for symbol in counts))
    if 1 < len(free) <= _MOST_SINGLED_OUT:
        yield from (within(_compared(Lt, symbol, 1)) for symbol in reals)
    variables = _authors_letters(reading)
    if len(variables) <= _MOST_SINGLED_OUT:
        for first, second in permutations(variables, 2):
            if {first.name, second.name} <= reading.integers and first.name < second.name:
                yield within(_compared(Ne, first, second))
            if first in free or second in free:
                yield within(_compared(Lt, first, second))


def with_ends_in_order(reading: Reading) -> list[Domain]:
    """a < b for each ∫ₐᵇ, if there is one."""
    base, integrals = usual(reading), sides(reading.statement).atoms(Integral)
    ends = {each.limits[0][1:] for each in integrals}
    named = sorted((pair for pair in ends if all(end.is_Symbol for end in pair)), key=str)
    conditions = tuple(_compared(Lt, *pair) for pair in named)
    return [Domain(base.conditions + conditions, base.integers)] if conditions else []


def calls_in(reading: Reading) -> set[str]:
    """The unknown functions that stand under a logarithm, a root or a power with a variable."""
    both = sides(reading.statement)
    powers = (power.base for power in both.atoms(Pow) if not power.exp.is_Integer)
    inner = [*powers, *(logarithm.args[0] for logarithm in both.atoms(log))]
    calls = {call for part in inner for call in part.atoms(AppliedUndef) if not call.is_positive}
    # The root of a variance does not make its variable positive.
    averaged = reading.unknowns.random - {written.key_of(part) for part in inner}
    return {call.name for call in calls} - averaged


def _compared(relation: type[Relational], left: Basic, right: object) -> Relational:
    return relation(left, right, evaluate=False)


def _authors_letters(reading: Reading) -> list[Symbol]:
    free = free_variables(sides(reading.statement))
    return sorted((x for x in free if not is_made_up(x.name)), key=str)


def _undeclared(reading: Reading) -> list[Symbol]:
    spoken_of = set(reading.case.step.declared)
    spoken_of |= reading.case.step.having(Nature.COMPLEX).keys()
    spoken_of |= {
        c.lhs.name
        for c in [*reading.conditions, *reading.needs]
        if c.lhs.is_Symbol and c.rhs.is_Number and (c.rel_op[0] == ">" or _is_negative(c))
    }
    return [x for x in _authors_letters(reading) if x.name not in spoken_of and not x.is_positive]


def _is_negative(bound: Relational) -> bool:
    return bound.rel_op[0] == "<" and bool(bound.rhs <= 0)


def _entries(reading: Reading) -> list[Indexed]:
    given = {e.base for c in reading.statement.given for e in c.atoms(Indexed)}
    bases = {e.base for e in sides(reading.statement).atoms(Indexed) if e.rank == 1} - given
    return [base[_INDEX] for base in sorted(bases, key=str)]
