"""Turn one chain into steps: a definition, claims, and links that are skipped with a reason."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr, Symbol

from stepcheck._manuscript.context.claims import Link, as_claim
from stepcheck._manuscript.context.equations import equation, is_a_name, restricted
from stepcheck._manuscript.context.prose import distributed
from stepcheck._manuscript.context.strays import stray_in
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.knowledge import Conditions, Knowledge
from stepcheck._manuscript.parse.layout import UNCLEAR, Clause, split_chain
from stepcheck._manuscript.parse.notation import Role, role_of
from stepcheck._manuscript.parse.sides import Side, read_sides
from stepcheck._manuscript.step import Fact, ManuscriptStep, Mood, Nature
from stepcheck._manuscript.tex.limits import Slip, Unreadable
from stepcheck._manuscript.tex.tokens import Token, spelled, texts_of
from stepcheck._model.statement import Relation
from stepcheck._model.steps import Kind

_APPROXIMATELY = r"\approx"
_EQUALITIES = ("=", v.DEFINES, v.ANNOTATED, v.DEFINES_RIGHT, _APPROXIMATELY)
_LONGEST_QUOTE = 300


@dataclass
class Surroundings:
    """What the display and the prose around it say of one chain."""

    beside: Conditions = field(default_factory=Conditions)
    doubts: list[str] = field(default_factory=list)
    insisted: bool = False
    one_case: bool = False  # as after "When n is even,"
    is_partial: bool = False  # it holds under a condition that is not read
    words: str = ""  # of the sentence in which the display stands


def skipped(blank: ManuscriptStep, source: str, refusal: Unreadable) -> ManuscriptStep:
    source = _as_typed(source)
    words = source if len(source) <= _LONGEST_QUOTE else f"{source[:_LONGEST_QUOTE]} ..."
    step = replace(blank, words=words, latex=source, reason=refusal.reason, hint=refusal.hint)
    return replace(step, suspicion=float(isinstance(refusal, Slip)))


def _as_typed(source: str) -> str:
    """Without the spellings that only the reader uses."""
    for own, letter in ((v.MEAN, "E"), (v.PROBABILITY, "P")):
        source = source.replace(rf"\mathrm{{{own}}}", rf"\mathbb{{{letter}}}")
    return source.replace(UNCLEAR, f"{v.GAP} ")


class WrittenChain:
    """`blank` gives an empty, named step for a token in a row."""

    def __init__(
        self,
        clause: Clause,
        surroundings: Surroundings,
        knowledge: Knowledge,
        blank: Callable[[Token, int], ManuscriptStep],
    ) -> None:
        self._clause, self._surroundings = clause, surroundings
        self._knowledge, self._blank = knowledge, blank
        sources, self._cuts = split_chain(clause.tokens)
        self._relations = [clause.tokens[cut].text for cut in self._cuts]
        self._sides, self._usage = read_sides([texts_of(side) for side in sources], knowledge)

    def steps(self) -> list[ManuscriptStep]:
        clause = self._clause
        if not self._cuts or not all(side.texts for side in self._sides[1:]):
            reason = "a side is missing" if self._cuts else "it states no relation"
            blank = self._blank(clause.tokens[0], clause.row)
            return [skipped(blank, spelled(texts_of(clause.tokens)), Unreadable(reason))]
        steps: list[ManuscriptStep] = []
        start = 0  # of the link: an unread side between two equalities is stepped over
        for position, cut in enumerate(self._cuts):
            blank = self._blank(clause.tokens[cut], clause.rows[cut])
            left, right = self._sides[position : position + 2]
            fits = left.value is not None and left.notes.unread.keys() == right.notes.unread.keys()
            if left.is_read or fits or self._relations[position] != "=":
                start = position
            link = self._link(blank, start, position, steps[-1] if steps else None)
            steps.append(self._with_stray(link, position))
            if position == 0:
                self._state(0, 1, steps[0], only_definition=True)
            if self._relations[position] != "=" or not self._sides[start].is_read:
                start = position + 1
        self._remember(steps)
        return _with_one_slip(steps)

    def _link(
        self, blank: ManuscriptStep, start: int, position: int, previous: ManuscriptStep | None
    ) -> ManuscriptStep:
        left, right = self._sides[start], self._sides[position + 1]
        relation = self._relations[position]
        source = f"{left.source} {relation} {right.source}"
        defines = start == 0 and relation in _EQUALITIES and self._opens_with_a_name(right)
        try:
            if refusal := left.refusal or right.refusal:
                raise refusal
            if relation in (v.DEFINES, v.DEFINES_RIGHT):
                return _defined(blank, source, left, right)
            blank = replace(blank, defines=defines, latex=_as_typed(source))
            step = self._claim(blank, Link(left, relation, right), start, previous)
        except Unreadable as refusal:
            if not defines or right.refusal:
                return skipped(blank, source, refusal)
            return _defined(blank, source, left, right)
        follows = any(fact.is_equation for fact in step.facts) or step.traits
        if defines and not follows and not self._may_be_identity(left, right):
            return _defined(blank, source, left, right)
        return step

    def _with_stray(self, step: ManuscriptStep, position: int) -> ManuscriptStep:
        """A side stands in two links, and the first of them answers for it."""
        own = self._sides[position + bool(position) : position + 2]
        read = sympy.Tuple(*(side.value for side in own if side.value is not None))
        nearby = [fact.condition for fact in step.facts if fact.distance < 2]
        others = [s.value for s in self._sides if s.value is not None and s.value not in read]
        return replace(step, stray=stray_in(read, [*nearby, *others]))

    def _opens_with_a_name(self, right: Side) -> bool:
        """And not with one value of what has been defined already, as f(2) is."""
        name = self._sides[0].value
        if name is None or not (self._sides[0].is_read and is_a_name(name)):
            return False
        letter = name.as_base_exp()[0]
        if right.value is not None and (
            right.value.has(letter)
            if isinstance(letter, sympy.Indexed)
            else written.key_of(letter) in notation.names(right.value)
        ):
            return False
        known = self._knowledge.facts.definition_of(written.key_of(letter) or "")
        if known is None or known.distance > 2:
            return True
        if right.decimal and self._relations[0] == _APPROXIMATELY:
            return bool(notation.names(known.right))  # or else it gives the digits of a constant
        return not name.is_Pow and (not known.parameters or known.left == name)

    def _may_be_identity(self, left: Side, right: Side) -> bool:
        """Var[X] = 𝔼[X²] − 𝔼[X]² and Bayes' rule need no facts."""
        roles = (*notation.AVERAGES, Role.PROBABILITY)
        is_worked_out = notation.has_role(right.value, *roles) or written.operated_on(right.value)
        return role_of(left.value) in roles and bool(is_worked_out)

    def _claim(
        self, blank: ManuscriptStep, link: Link, start: int, previous: ManuscriptStep | None
    ) -> ManuscriptStep:
        surroundings, clause = self._surroundings, self._clause
        link.beside, link.doubts = surroundings.beside, list(surroundings.doubts)
        link.subject = _subject(self._sides[0].value)
        if start == 0 and clause.implication:
            link.doubts.append("it is one end of an implication")
        if clause.row > 0 and blank.mood is Mood.POSED and clause.implication:
            blank = replace(blank, mood=Mood.INFERRED)
        blank = replace(blank, insisted=surroundings.insisted, chained=start > 0)
        before = previous.statement if previous and previous.claims else None
        if previous and before and before.relation is Relation.EQUAL and link.relation == "=":
            blank = replace(blank, previous=replace(previous, previous=None))
        first = link.left.value
        if start == 0 and first is not None and type(first) in v.LETTER_FUNCTIONS.values():
            # Γ(T) = ... may be the author's own Γ.
            blank = replace(blank, guarded=blank.guarded or first.args[0].is_Symbol)
        return as_claim(blank, link, self._knowledge)

    def _remember(self, steps: list[ManuscriptStep]) -> None:
        """Later links may draw on what each run of equalities says of its first side."""
        knowledge, usage = self._knowledge, self._usage
        knowledge.called |= usage.called
        knowledge.plain |= usage.plain
        knowledge.laws |= usage.laws
        knowledge.varying |= usage.varying
        if self._relations == [r"\sim"]:
            self._state_a_law(steps[0])
        first = 0
        for position, relation in enumerate(self._relations, start=1):
            if relation not in _EQUALITIES or self._sides[first].value is None:
                first = position
                continue
            side, rest = self._sides[position], self._relations[position:]
            ends = not rest or rest[0] != "=" or not self._sides[position + 1].is_read
            if ends or position == first + 1 or (side.is_read and is_a_name(side.value)):
                self._state(first, position, steps[position - 1], only_definition=False)

    def _state_a_law(self, step: ManuscriptStep) -> None:
        """Any other ∼ says that two things are of one order."""
        facts, (left, right) = self._knowledge.facts, self._sides
        with suppress(Unreadable):
            traits = list(
                distributed(left.texts, right.texts, self._knowledge, self._surroundings.words)
            )
            for trait in traits:
                facts.withdraw(trait.name)
            is_law = any(trait.nature is Nature.DISTRIBUTED for trait in traits)
            for trait in traits if is_law and not self._surroundings.doubts else ():
                facts.state(trait, step.location, self._surroundings.one_case)

    def _state(self, first: int, last: int, step: ManuscriptStep, only_definition: bool) -> None:
        """A definition by the first link is stated at once: the rest of its chain may use it."""
        left, right = self._sides[first], self._sides[last]
        relations, around = self._relations[first:last], self._surroundings
        if left.value is None or right.value is None or not set(relations) <= set(_EQUALITIES):
            return
        if relations[-1] == v.DEFINES_RIGHT:
            left, right = right, left
        rounded = bool(right.notes.decimals) and last > first + 1
        loose = bool(around.doubts or step.guarded or rounded)
        loose |= around.one_case and not notation.names(right.value)
        loose |= left.is_doubtful or right.is_doubtful
        fact = equation(left.value, right.value, loose, _APPROXIMATELY in relations)
        fact = restricted(fact, around.beside.relations)
        if around.is_partial and fact.parameters:
            return
        if _is_usable(fact) and only_definition == (bool(fact.head) and last == 1):
            self._knowledge.facts.state(fact, step.location)


def _is_usable(fact: Fact) -> bool:
    names = notation.names(fact.condition)
    open_ended = {notation.CONSTANT.name, notation.REST.name, notation.PLUS_MINUS.name}
    orders = notation.has_role(fact.condition, Role.ORDER)
    is_empty = fact.left == fact.right or role_of(fact.right) is Role.QUOTED
    return bool(names) and names.isdisjoint(open_ended) and not orders and not is_empty


def _subject(first: Expr | None) -> tuple[str, ...]:
    """The variables of a chain that opens with p(θ | y), log p(θ | y) or f(x)."""
    if isinstance(first, sympy.log):
        first = first.args[0]
    if first is None or not isinstance(first, sympy.core.function.AppliedUndef):
        return ()
    is_probability = role_of(first) is Role.PROBABILITY
    places = first.args[: int(notation.about(first).split()[1])] if is_probability else first.args
    return tuple(place.name for place in places if isinstance(place, Symbol))


def _with_one_slip(steps: list[ManuscriptStep]) -> list[ManuscriptStep]:
    """A side stands in two links, and its slip is reported once."""
    slips = [step for step in steps if step.suspicion]
    return [replace(step, suspicion=0.0) if step in slips[1:] else step for step in steps]


def _defined(blank: ManuscriptStep, source: str, left: Side, right: Side) -> ManuscriptStep:
    step = replace(skipped(blank, source, Unreadable("")), kind=Kind.DEFINITION)
    if not (left.is_read and right.is_read):
        return step
    return replace(step, stated=written.relating(left.shown, Relation.EQUAL, right.shown))
