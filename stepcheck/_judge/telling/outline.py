"""Which lines of a trace are shown, and in what form."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from sympy import Basic, Derivative, Expr, S, Subs, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from stepcheck._judge.telling.budget import Budget
from stepcheck._judge.telling.forms import Forms
from stepcheck._judge.telling.grounds import needed
from stepcheck._judge.telling.line import Line, sides, text_of
from stepcheck._judge.telling.names import Names
from stepcheck._judge.telling.spelling import is_provers
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import TraceLine
from stepcheck._prove.core.algebra import vanishes
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Role, Work
from stepcheck._prove.core.vocabulary import Local, Smooth, is_local

# In characters on one line. A definition that is longer is better read at its own step.
LONGEST_DEFINITION = 60
# A formula is left out if it is longer than this, and than twice its goal. Nobody would read it.
LONGEST = 240
# The same for what adds less: the work inside a limit, and the expression that both sides come to.
LONGEST_ASIDE = 80

_DECIDING = (Role.IDENTITY, Role.ELIMINATION, Role.Z3)


def outline(trace: Sequence[TraceLine], budget: Budget) -> list[Line]:
    lines: list[Line] = []
    for _, run in groupby(trace, key=lambda line: (id(line.work), line.role is Role.PART)):
        notes = list(run)
        if (work := notes[0].work) is None:
            lines += [Line(note, note.action, note.shows) for note in notes]
        else:
            lines += _Goal(notes, work, budget).lines()
    return lines


class _Goal:
    """What the prover did on one goal, between two splits."""

    def __init__(self, notes: list[TraceLine], work: Work, budget: Budget) -> None:
        self._notes, self._work, self._budget = notes, work, budget
        self._goal = notes[0].goal
        self._stated = "" if self._goal is None else text_of(self._goal)
        self._longest = max(LONGEST, 2 * len(self._stated))
        last = [note.facts for note in self._with(Role.SIDES, *_DECIDING) if note.facts]
        self._given = last[-1].conditions if last else ()
        self._names = Names(work, sides(self._goal), self._given)
        self._under = cache(partial(Forms, self._names))

    def lines(self) -> list[Line]:
        decisions = [self._decision(note) for note in self._with(*_DECIDING)]
        unfoldings = self._with(Role.DEFINITION)
        lines: list[Line] = []
        for note in self._notes:
            if unfoldings and note is unfoldings[0]:
                lines.append(self._definitions(unfoldings))
            elif note.role is Role.SIDES:
                # A rule may have said just what was to be shown.
                if not (lines and _text(lines[-1]) == self._stated and note is self._notes[-1]):
                    lines += self._sides(note, decisions)
            elif note.role in (Role.PART, Role.LEMMA, Role.RULE) and self._bears(note, decisions):
                lines.append(self._step(note))
        return [replace(line, given=self._given) for line in lines + decisions]

    def _with(self, *roles: Role) -> list[TraceLine]:
        return [note for note in self._notes if note.role in roles]

    def _definitions(self, notes: list[TraceLine]) -> Line:
        """They hold whatever else is done, so they can all be named at once."""
        used = dict.fromkeys(type(sides(note.shows)[0]) for note in notes)
        heads = tuple(self._work.definitions[kind].head for kind in used)
        action = "by the definitions of" if heads[1:] else "by the definition of"
        first = notes[0]
        is_alone = all(note.shows == first.shows for note in notes)
        if is_alone and not any(map(is_local, sides(first.shows))):
            line = self._step(first)
            if 0 < len(_text(line)) <= LONGEST_DEFINITION:
                return replace(line, action=action, defined=heads)
        return Line(first, action, defined=heads)

    def _step(self, note: TraceLine) -> Line:
        shows, facts = note.shows, note.facts
        assert facts is not None
        if note.role is Role.RULE and isinstance(equation := shows, Statement):
            shows = self._budget.spend(lambda: self._under(facts).scaled(equation), equation)
        line = self._shortened(note, shows)
        is_inside = facts.moving or (isinstance(shows, Basic) and is_local(shows))
        longest = LONGEST_ASIDE if is_inside and note.role is Role.RULE else self._longest
        if len(_text(line)) > longest:
            # What it was done to may still be worth saying.
            line = Line(note, note.action, sides(line.shows)[0], line.rewritten[:1])
        if len(_text(line)) > longest:
            line = Line(note, note.action)
        return replace(line, where=self._range(note, line))

    def _sides(self, note: TraceLine, decisions: list[Line]) -> Iterator[Line]:
        assert isinstance(note.shows, Statement)
        left, right = note.shows.lhs, note.shows.rhs
        line = self._shortened(note, note.shows)
        assert isinstance(line.shows, Statement)
        if note.shows.relation is Relation.EQUAL and vanishes(left - right):
            common = min(sides(line.shows), key=lambda side: len(text_of(side)))
            if len(text_of(common)) > max(LONGEST_ASIDE, len(self._stated)):
                yield Line(note, "both sides come to the same expression")
            else:
                yield Line(note, "both sides come to", common, ((left, common), (right, common)))
            return
        said = {self._stated, *map(_text, decisions)}
        is_last = note is self._notes[-1]
        if is_last or not (_text(line) in said or len(_text(line)) > self._longest):
            yield line

    def _decision(self, note: TraceLine) -> Line:
        """z3 is asked about a difference. The two sides say the same, and may be shorter."""
        assert isinstance(note.shows, Relational)
        assert note.facts is not None
        facts, asked = note.facts, note.shows
        assert self._goal is not None
        forms = [Statement(asked.lhs, Relation(asked.rel_op), S.Zero)]
        if self._goal.relation is not Relation.CLOSE:
            normal = (each.shows for each in reversed(self._with(Role.SIDES)))
            both = next((each for each in normal if isinstance(each, Statement)), self._goal)
            forms = [both, *forms] if note.role is Role.Z3 else [both]
        line = min((self._shortened(note, each) for each in forms), key=lambda n: len(_text(n)))
        if len(_text(line)) > self._longest:
            line = Line(note, note.action, self._goal)
        if note.role is Role.IDENTITY:
            return line
        used = self._budget.spend(lambda: needed(facts, asked, note.role), facts.conditions)
        stated = [self._as_stated(condition, facts) for condition in used]
        grounds = tuple(dict.fromkeys(stated))
        return replace(line, grounds=grounds, needed=used)

    def _as_stated(self, condition: Boolean, facts: Facts) -> Boolean:
        condition = self._work.written.get(condition, condition)
        if isinstance(condition, Relational) and is_provers(condition):
            return condition.func(*(self._short(x, facts) for x in condition.args), evaluate=False)
        return condition

    def _bears(self, note: TraceLine, decisions: list[Line]) -> bool:
        """A hypothesis on a function is differentiated in case that helps. Mostly it does not."""
        if note.role is not Role.RULE or not isinstance(note.shows, Statement):
            return True
        if isinstance(note.shows.rhs, Smooth) and _is_bare_derivative(note.shows.lhs):
            return False
        wanted = Tuple(*(x for each in decisions for x in (each.source.shows, *each.needed)))
        orders = {type(each) for each in wanted.atoms(Smooth)}
        return not orders or {type(each) for each in note.shows.rhs.atoms(Smooth)} <= orders

    def _shortened(self, note: TraceLine, shows: Basic | Statement | None) -> Line:
        """What an author wrote is left as it is."""
        facts = note.facts
        assert facts is not None
        pairs = []
        for position, side in enumerate(sides(shows)):
            is_result = note.role not in (Role.LEMMA, Role.DEFINITION) and (
                position > 0 or note.role is not Role.RULE
            )
            pairs.append(
                (side, self._short(side, facts) if is_result or is_provers(side) else side)
            )
        if isinstance(shows, Statement):
            shows = replace(shows, lhs=pairs[0][1], rhs=pairs[1][1])
        elif pairs:
            shows = pairs[0][1]
        return Line(note, note.action, shows, tuple(pairs))

    def _short(self, term: Expr, facts: Facts) -> Expr:
        return self._budget.spend(lambda: self._under(facts).shortest(term), term)

    def _range(self, note: TraceLine, line: Line) -> tuple[Boolean, ...]:
        """A line about the variable of a sum or an integral may hold on its range alone."""
        assert note.facts is not None
        running = {
            v for side in sides(line.shows) for v in free_variables(side) if isinstance(v, Local)
        }
        running -= set(note.facts.moving)
        about = (c for c in note.facts.conditions if running & free_variables(c))
        return tuple(self._as_stated(condition, note.facts) for condition in about)


def _text(line: Line) -> str:
    return "" if line.shows is None else text_of(line.shows)


def _is_bare_derivative(term: Basic) -> bool:
    term = term.expr if isinstance(term, Subs) else term
    return isinstance(term, Derivative) and isinstance(term.expr, AppliedUndef)
