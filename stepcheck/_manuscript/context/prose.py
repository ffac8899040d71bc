"""Read the sentences between the displays: their equations, their bounds, and what letters are."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import sympy
from sympy import Expr, S, Symbol

from stepcheck._manuscript.context import wording
from stepcheck._manuscript.context.document import Sentence
from stepcheck._manuscript.context.equations import equation, restricted
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.appearance import tidied
from stepcheck._manuscript.parse.conditions import split_at
from stepcheck._manuscript.parse.distributions import DISTRIBUTIONS
from stepcheck._manuscript.parse.knowledge import Knowledge
from stepcheck._manuscript.parse.sides import conditions_in, read_sides, reader_for
from stepcheck._manuscript.parse.syntax import parse
from stepcheck._manuscript.parse.usage import full_name
from stepcheck._manuscript.step import KINDS, NARROWING, Fact, Nature, Standing, Trait
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._manuscript.tex.tokens import Token, texts_of

_X, _Y = written.real("x"), written.real("y")
_KNOWN_FUNCTIONS = {
    "digamma": ((_X,), sympy.polygamma(0, _X)),
    "beta function": ((_X, _Y), sympy.gamma(_X) * sympy.gamma(_Y) / sympy.gamma(_X + _Y)),
    "standard normal (cdf|distribution function|cumulative)": (
        (_X,),
        sympy.erfc(-_X / sympy.sqrt(2)) / 2,
    ),
}
_SEQUENCE = re.compile(r"([A-Z])_(i|1,(\1_2,)?\\dots(,\1_.)?)")
_CALL = re.compile(r"(\\?[A-Za-z]+) \( (\\?[A-Za-z]+) \)")
_LIMITS = {
    **dict.fromkeys(("0", "0^+", "0^{+}"), Nature.SMALL),
    **dict.fromkeys((r"\infty", r"+\infty"), Nature.LARGE),
}


@dataclass(frozen=True)
class _Mention:
    """An inline formula, in its sentence."""

    formulas: list[list[str]]  # itself, and those after it
    before: str
    after: str

    @cached_property
    def parts(self) -> tuple[list[list[str]], list[str]]:
        """Its sides, and the relations between them."""
        return split_at(self.formulas[0], v.RELATIONS)

    @cached_property
    def names(self) -> list[str]:
        return _names(self.parts[0][0])

    @property
    def sentence(self) -> str:
        return f"{self.before}${self.after}"

    @cached_property
    def predicate(self) -> str:
        """The words after it, unless they are about something else: "the square of A is"."""
        return "" if self.parts[1] or wording.OF_SOMETHING.search(self.before) else self.after

    @cached_property
    def clause(self) -> str:
        return wording.clause_before(self.before)


class Prose:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._facts = knowledge, knowledge.facts

    def read(self, sentence: Sentence) -> None:
        words = " ".join(sentence.words.split())
        pieces, formulas = words.split("$"), [_texts(tokens) for tokens, _ in sentence.formulas]
        mentions = [
            (_Mention(formulas[n:], "$".join(pieces[: n + 1]), "$".join(pieces[n + 1 :])), place)
            for n, (_, place) in enumerate(sentence.formulas)
            if formulas[n]
        ]
        is_denied = wording.DENIAL.search(words) is not None
        self._end(words, [mention for mention, _ in mentions], is_denied)
        for mention, place in mentions:
            with suppress(Unreadable):
                for said in chain(self._described(mention), self._related(mention)):
                    if kept := _despite_a_denial(said) if is_denied else said:
                        self._facts.state(kept, place, _is_of_one_case(kept, mention))

    def _end(self, words: str, mentions: list[_Mention], is_denied: bool) -> None:
        """What the sentence takes back."""
        if wording.OTHER_CASE.search(words):
            self._facts.end_case()
        if wording.NEW_PROBLEM.match(words):
            self._facts.end_values()
        if wording.NOT_INDEPENDENT.search(words):
            self._facts.end_independence()
        for mention in mentions:
            relations, ahead = mention.parts[1], wording.DESCRIBED_AFTER.match(mention.after)
            is_described = not relations and ahead is not None and bool(ahead["verb"])
            is_supposed = is_described and wording.SUPPOSED.search(mention.clause) is not None
            is_introduced = wording.INTRODUCED.search(mention.before) is not None
            is_arbitrary = wording.ARBITRARY.search(mention.before) is not None
            is_named = is_described and ahead and re.match("(?i)the|an? ", ahead["phrase"])
            for name in mention.names:
                if is_denied or is_supposed or is_arbitrary or relations == [r"\sim"]:
                    self._facts.withdraw(name)
                is_general = is_introduced and not (relations or is_described)
                if is_named or is_general or (is_introduced and relations == ["="]):
                    self._facts.renew(name, surely=is_introduced)

    def _described(self, mention: _Mention) -> Iterator[Fact | Trait]:
        after = mention.predicate
        if not mention.parts[1] and re.search(r"as (a )?functions? of $", mention.clause):
            yield from (Trait(name, Nature.VARIABLE) for name in mention.names)
            return
        phrase = wording.description(mention.before, after)
        if call := _CALL.fullmatch(" ".join(mention.formulas[0])):
            name, variable = (text.lstrip("\\") for text in call.groups())
            yield Trait(name, Nature.VARYING, (written.real(variable),))
        for name in mention.names:
            yield from _meant_by(phrase, name)
            yield from (
                Trait(name, n) for n, words in wording.GOES_ON.items() if words.match(after)
            )
            if found := wording.DEPENDS.match(after):
                variables = _names(mention.formulas[found[0].count("$")])
                yield Trait(name, Nature.FUNCTION, tuple(map(written.real, variables)))
        if not wording.CONDITIONAL.search(mention.sentence):
            yield from _independence(mention, after)
            yield from self._moments(mention)

    def _related(self, mention: _Mention) -> Iterator[Fact | Trait]:
        (sides, relations), texts = mention.parts, mention.formulas[0]
        if not relations or not sides[0]:
            return
        if set(relations) <= {"=", v.DEFINES, v.ANNOTATED} and not split_at(texts, {","})[1]:
            is_qualified = wording.FOR.match(mention.after) and len(mention.formulas) > 1
            where = self._conditions(mention.formulas[1]) if is_qualified else ()
            bounds = [fact.condition for fact in _readable(where) if isinstance(fact, Fact)]
            for said in () if wording.SCALED.match(mention.after) else self._equations(sides):
                yield restricted(said, bounds) if isinstance(said, Fact) else said
        elif relations == [r"\sim"]:
            yield from distributed(sides[0], sides[1], self._knowledge, mention.sentence)
        elif limits := limits_in(texts):
            yield from limits
        else:
            yield from self._conditions(texts)

    def _equations(self, sources: list[list[str]]) -> Iterator[Fact | Trait]:
        sides = [side for side in read_sides(sources, self._knowledge)[0] if side.is_read]
        for first, other in ((sides[0], other) for other in sides[1:]):
            left, right = first.value, other.value
            assert right is not None
            if isinstance(left, Symbol) and written.key_of(right) == left.name:
                yield Trait(left.name, Nature.FUNCTION, right.args)
            elif notation.names(left):
                yield equation(left, right, loose=first.is_doubtful or other.is_doubtful)

    def _moments(self, mention: _Mention) -> Iterator[Fact | Trait]:
        """As in "X has mean μ and variance σ²"."""
        found = wording.MOMENTS.match(mention.predicate)
        letter = mention.parts[0][0][:1]
        if found is None or not re.fullmatch("[A-Z]", "".join(letter)):
            return
        subject = [*letter, "_", "i"] if _is_a_sequence(mention) else mention.formulas[0]
        for operator, group in (("E", "mean"), ("Var", "variance")):
            if found[group]:
                value = mention.formulas[mention.after[: found.end(group)].count("$")]
                yield from self._equations([[v.upright(operator), "[", *subject, "]"], value])

    def _conditions(self, texts: list[str]) -> Iterator[Fact | Trait]:
        sides, relations = split_at(texts, v.RELATIONS)
        space = "".join(text for text in sides[-1] if text not in "{}")
        if relations == [r"\in"] and re.fullmatch(r"\\mathbb[RC]\^[^+*]+", space):
            nature = Nature.MATRIX if r"\times" in space else Nature.VECTOR
            natures = [nature, Nature.COMPLEX] if "C^" in space else [nature]
            yield from (Trait(name, each) for name in _names(sides[0]) for each in natures)
            return
        found = conditions_in(texts, self._knowledge)
        yield from (Trait(name, KINDS[kind]) for name, kind in found.kinds.items() if kind in KINDS)
        for relation in found.relations:
            if relation.rel_op == "==":
                yield equation(*relation.args)
            elif written.free_names(relation) and _is_arithmetic(relation):
                yield Fact(relation)


def limits_in(texts: list[str]) -> list[Trait]:
    """What x → 0 or h ≪ R says."""
    sides, relations = split_at(texts, v.RELATIONS)
    if relations[:1] in ([r"\ll"], [r"\gg"]):
        natures = (Nature.SMALL, Nature.LARGE)[:: 1 if relations[0] == r"\ll" else -1]
        pairs = zip(sides, natures, strict=False)
        return [Trait(name, n) for side, n in pairs for name in _names(side)]
    nature = _LIMITS.get("".join(sides[1])) if relations == [r"\to"] else None
    return [Trait(name, nature) for name in _names(sides[0])] if nature else []


def distributed(
    variables: list[str], law: list[str], knowledge: Knowledge, words: str = ""
) -> Iterator[Trait]:
    """What X ∼ N(μ, σ²) says, in a sentence with these words. Raises Unreadable."""
    opening = next((position for position, text in enumerate(law) if text in "(["), 0)
    title = re.sub(r"\\math\w+|[{}\\ ]", "", " ".join(law[:opening]))
    parameters = split_at(law[opening + 1 : -1], {","})[0]
    for name in _names(variables):
        yield Trait(name, Nature.RANDOM)
        for known, row in DISTRIBUTIONS.items():
            if re.fullmatch(row.spellings, title) and len(parameters) == row.count:
                reader = reader_for(law, knowledge, literal=False)
                given = sympy.Function(known)(*map(reader.text, parameters))
                if row.is_plain(*given.args) or not re.search(row.otherwise, words):
                    yield Trait(name, Nature.DISTRIBUTED, (given,))


def _readable(said: Iterable[Fact | Trait]) -> Iterator[Fact | Trait]:
    with suppress(Unreadable):
        yield from said


def _is_a_sequence(mention: _Mention) -> bool:
    """As X₁, …, Xₙ and Xᵢ are."""
    return _SEQUENCE.fullmatch("".join(mention.formulas[0])) is not None


def _independence(mention: _Mention, after: str) -> Iterator[Trait]:
    found = wording.INDEPENDENT.match(after)
    if found is None:
        return
    if _is_a_sequence(mention) and "$" not in found[0]:
        letter = mention.formulas[0][0]
        yield Trait(letter, Nature.INDEPENDENT)
        yield from [Trait(letter, Nature.IDENTICAL)] * bool(found["identical"])
    listed = [name for each in mention.formulas[: found[0].count("$") + 1] for name in _names(each)]
    if len(listed) > 1 and not _is_a_sequence(mention):
        yield Trait(listed[0], Nature.INDEPENDENT, tuple(map(written.real, listed)))


def _meant_by(phrase: str, name: str) -> Iterator[Fact | Trait]:
    symbol = written.real(name)
    yield from (Trait(name, n) for n, words in wording.NATURES.items() if re.search(words, phrase))
    for words, relation in ((wording.POSITIVE, sympy.Gt), (wording.NEGATIVE, sympy.Lt)):
        if words.search(phrase):
            yield Fact(relation(symbol, 0, evaluate=False))
    if "imaginary unit" in phrase and name != "i":
        yield equation(symbol, S.ImaginaryUnit)
    for title, (parameters, body) in _KNOWN_FUNCTIONS.items():
        if re.search(title, phrase):
            yield equation(sympy.Function(name, real=True)(*parameters), body)


def _despite_a_denial(said: Fact | Trait) -> Fact | Trait | None:
    """Only what cannot make a link pass is kept."""
    if isinstance(said, Fact):
        return replace(said, standing=Standing.LAPSED) if said.is_equation else None
    return None if said.nature in (*NARROWING, Nature.FUNCTION) else said


def _is_of_one_case(said: Fact | Trait, mention: _Mention) -> bool:
    """Whether it is said of one case. "For c > 0" lasts, and "for c = 0" does not."""
    if isinstance(said, Trait) and said.nature not in NARROWING:
        return said.nature in (Nature.VARIABLE, Nature.SMALL, Nature.LARGE)
    is_equation = isinstance(said, Fact) and said.is_equation
    is_for_a_value = is_equation and mention.parts[1] and re.search(r"\bfor\b", mention.clause)
    return bool(is_for_a_value or wording.ONE_CASE.search(mention.clause))


def _texts(tokens: list[Token]) -> list[str]:
    try:
        texts = texts_of(tidied(tokens))
    except Unreadable:
        return []
    return texts[:-1] if texts[-1:] in ([","], ["."], [";"]) else texts


def _names(texts: list[str]) -> list[str]:
    """The names in a list such as `a, b, f(x)`."""
    names = []
    with suppress(Unreadable):
        for piece in split_at(texts, {","})[0]:
            letter, *rest = parse(piece)
            is_plain = letter.power is None and all(item.kind == "fence" for item in rest)
            if letter.kind == "NAME" and is_plain:
                names.append(full_name(letter))
    return names


def _is_arithmetic(bound: Expr) -> bool:
    """The hypotheses that a point can be chosen to meet."""
    return written.mentioned(bound) == written.free_names(bound) and not written.operated_on(bound)
