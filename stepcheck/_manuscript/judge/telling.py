"""Put the verdict on a link into words, with all that it took from the text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sympy import Derivative, MatrixSymbol

from stepcheck._diagnose.typos.change import phrase
from stepcheck._judge.claim import undecided
from stepcheck._manuscript.judge import intent
from stepcheck._manuscript.judge.domains import ANYWHERE
from stepcheck._manuscript.judge.holding import Heard
from stepcheck._manuscript.judge.readings import Case, Reading, sides
from stepcheck._manuscript.meaning import components
from stepcheck._manuscript.meaning.laws import convention_of
from stepcheck._manuscript.meaning.moves import sets_a_size
from stepcheck._manuscript.meaning.unknowns import is_made_up
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import CUSTOM, Fact, Nature, Standing, Trait
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.nodes import Unstated
from stepcheck._model.statement import Relation
from stepcheck._results import Formula, Result, Status, Taken
from stepcheck._typeset import formula, hypotheses

_OUT_OF_DATE, _ONLY_FOR_NUMBERS = 0.3, 0.3  # how likely such a link is to be a mistake
_SHOWN_WHERE_USED = (
    Nature.DISTRIBUTED,
    Nature.IDENTICAL,
    Nature.MEAN,
    Nature.SPECIAL,
    Nature.VARYING,
)


@dataclass(frozen=True)
class Telling:
    case: Case

    def passed(self, heard: Heard) -> Result:
        result = self._with_grounds(heard, _meanings(heard))
        # The values would be those of a statement that the reader does not see.
        is_recast = heard.reading.solves or heard.reading.has_entries
        return replace(result, example=None) if is_recast else result

    def failed(self, heard: Heard, sign: str, mended: Reading | None) -> Result:
        # It is false on the narrow domain that was guessed, and so on the one that was stated.
        stated = (*heard.reading.statement.given, *(fact.condition for fact in heard.bounds))
        plain = replace(heard.result, given=hypotheses(stated))
        result = self._with_grounds(replace(heard, result=plain, domain=ANYWHERE), ())
        taken = (*result.taken, *(self._taken(mended) if mended else ()))
        notes = (*result.notes, f"taken for an identity because {sign}")
        if (note := _part(heard.reading)) and result.counterexample:
            result = replace(result, counterexample=replace(result.counterexample, note=note))
        if any(fact.distance and fact.source != CUSTOM for fact in heard.reading.facts):
            notes = (*notes, "the mistake may also lie in what it took from the text")
        return replace(result, notes=notes, taken=tuple(dict.fromkeys(taken)))

    def elsewhere(self, heard: Heard) -> Result:
        reason = f"it holds on a domain that the text does not state: {heard.domain.words}"
        link, step = self.case.link, self.case.step
        # Many a constraint, such as x² < 2x, holds on some domain.
        is_bound = not intent.is_equation(link) and (heard.domain.is_narrow or 0 in sides(link))
        if step.defines or ((is_bound or step.doubts) and not step.insisted):
            return self.set_aside(reason, heard.domain.hint)
        result = undecided(self.case.link, reason, heard.domain.hint)
        return replace(result, taken=self._taken(heard.reading, heard.bounds))

    def still_open(self, heard: Heard) -> Result:
        result = heard.result
        if result.status is Status.PASS:
            reason = "it holds where it converges, but it does not converge everywhere"
            open_link = self.unsettled(
                heard.reading, reason, "state the domain with % stepcheck: assume"
            )
            return replace(open_link, counterexample=heard.divergence)
        if result.status is Status.ERROR:
            return self.set_aside(f"it could not be checked: {result.reason}")
        return self.unsettled(heard.reading, result.reason, result.hint)

    def unsettled(self, reading: Reading, reason: str, hint: str) -> Result:
        """Only what was plainly meant as a claim may fail a run by staying undecided."""
        step = self.case.step
        is_firm = reading.standing is Standing.FIRM and not reading.is_solved
        if step.insisted or (is_firm and intent.looks_claimed(reading) and not step.doubts):
            return replace(undecided(self.case.link, reason, hint), taken=self._taken(reading))
        return self.set_aside(f"it could not be settled: {reason}", hint)

    def contradictory(self, heard: Heard) -> Result:
        hint = "check the assume directives; to drop those on x, add % stepcheck: forget x"
        return replace(heard.result, hint=hint)

    def by_a_value(self, heard: Heard) -> Result:
        reason = "it holds only for an earlier value, and is one repair from an identity"
        hint = "if that value no longer applies, add % stepcheck: forget"
        return replace(undecided(self.case.link, reason, hint), taken=self._taken(heard.reading))

    def only_for_numbers(self, heard: Heard) -> Result:
        if heard.result.status is not Status.FAIL:
            return self.set_aside(f"it could not be settled: {heard.result.reason}")
        reason = "it holds for numbers, but not for all vectors and matrices"
        is_said = self.case.step.having(Nature.SYMMETRIC)
        hint = "" if is_said else "if a matrix is symmetric, say so in the text"
        return self.set_aside(reason, hint, _ONLY_FOR_NUMBERS, heard.reading)

    def nothing_random(self) -> Result:
        return self.set_aside("it is unclear what is random in it", "say so in the text")

    def left_to_the_text(self, reading: Reading) -> Result:
        lapsed = [fact for fact in reading.facts if fact.standing is Standing.LAPSED]
        shown = " and ".join(_fact(fact).text for fact in lapsed)
        if any(fact.source != CUSTOM for fact in lapsed):
            reason = f"it holds only with an equation that has since been replaced: {shown}"
            return self.set_aside(reason, "", _OUT_OF_DATE * (not self.case.step.defines), reading)
        if any(map(sets_a_size, lapsed)):
            return self.set_aside("it holds for numbers, but is not checked for its matrices")
        reason = f"it holds only with an equation that the text leaves to custom: {shown}"
        return self.set_aside(reason, "to have it checked, state that in the text")

    def repeating(self, fact: Fact) -> Result:
        result = self.set_aside("it repeats an earlier equation, so it was not counted")
        return replace(result, taken=(Taken(_fact(fact), fact.source),))

    def unreadable(self, reading: Reading) -> Result:
        try:
            return self.set_aside(formula(reading.statement).text)
        except Unreadable as refusal:
            return self.set_aside(refusal.reason, refusal.hint)

    def set_aside(
        self, reason: str, hint: str = "", suspicion: float = 0.0, reading: Reading | None = None
    ) -> Result:
        link, taken = self.case.link, self._taken(reading) if reading else ()
        if self.case.step.defines and not suspicion:
            return Result(Status.DEFINED, formula(link))
        status = Status.DEFINED if self.case.step.defines else Status.SKIPPED
        result = Result(
            status, formula(link), given=hypotheses(link.given), reason=reason, hint=hint
        )
        return replace(result, suspicion=suspicion, taken=taken)

    def _with_grounds(self, heard: Heard, notes: tuple[str, ...]) -> Result:
        reading, result = heard.reading, heard.result
        given = tuple(g for g in result.given if not is_made_up(g.text) and "°" not in g.text)
        said = self.case.step.having(Nature.INTEGER).keys()
        counted = reading.integers.union(heard.domain.integers) - said
        if inferred := sorted(counted & written.free_names(sides(reading.rewritten))):
            notes = (*notes, f"taken to be integers: {_listed(inferred)}")
        taken = self._taken(reading, heard.bounds)
        return replace(result, given=given, notes=result.notes + notes, taken=taken)

    def _taken(self, reading: Reading, bounds: tuple[Fact, ...] = ()) -> tuple[Taken, ...]:
        names = {name.removesuffix("[]") for name in written.mentioned(sides(reading.rewritten))}
        laws = [move.basis for move in reading.used if isinstance(move.basis, Trait)]
        traits = [t for t in self.case.step.traits if t.name in names and _bears_on(t, reading)]
        found = [Taken(_fact(fact), fact.source) for fact in [*reading.facts, *bounds]]
        found += [Taken(_trait(trait), trait.source) for trait in [*laws, *traits]]
        return tuple(dict.fromkeys(each for each in found if each.source != CUSTOM))


def _fact(fact: Fact) -> Formula:
    if not fact.is_equation:
        return formula(fact.condition)
    relation = Relation.CLOSE if fact.approximate else Relation.EQUAL
    where = [piece for bound in hypotheses(fact.where) for piece in (", ", bound)]
    stated = formula(written.relating(fact.left, relation, fact.right))
    return phrase(stated, " for ", *where[1:]) if where else stated


def _part(reading: Reading) -> str:
    if reading.entry:
        return f"in row {reading.entry[0] + 1}, column {reading.entry[1] + 1}"
    return f"put into {_fact(reading.demand).text}" if reading.demand else ""


def _trait(trait: Trait) -> Formula:
    if trait.nature is Nature.INDEPENDENT:
        names = [detail.name for detail in trait.details] or [f"{trait.name}_i"]
        return phrase(f"{'the ' * (not trait.details)}{_listed(names)} are independent")
    details = [piece for detail in trait.details for piece in (", ", formula(detail))]
    return phrase(
        formula(written.real(trait.name)), f" {trait.nature}", " " * bool(details), *details[1:]
    )


def _listed(names: Iterable[str]) -> str:
    """As the author wrote them: without the marks of a sequence, an entry or a second point."""
    letters = {re.sub(r"_?⟨.*|°|\[\]", "", name) for name in names}
    return ", ".join(formula(written.real(name)).text for name in sorted(letters))


def _bears_on(trait: Trait, reading: Reading) -> bool:
    both = sides(reading.rewritten)
    if trait.nature in (Nature.RANDOM, Nature.CONSTANT):
        return notation.has_role(both, *notation.AVERAGES)
    if trait.nature is Nature.INDEPENDENT:
        return reading.unknowns.are_independent
    if trait.nature is Nature.VARIABLE:
        return bool(both.has(notation.CONSTANT))
    if trait.nature in (Nature.SMALL, Nature.LARGE):
        return reading.approach is not None or notation.has_role(both, notation.Role.ORDER)
    return trait.nature not in _SHOWN_WHERE_USED


def _meanings(heard: Heard) -> tuple[str, ...]:
    """How what the link leaves open was understood."""
    reading = heard.reading
    both = sides(reading.rewritten)
    notes = [move.basis for move in reading.used if isinstance(move.basis, str)]
    notes += filter(None, map(convention_of, reading.laws))
    if constants := reading.unknowns.constants_in(both):
        notes.append(f"taken not to vary: {_listed(constants)}")
    if reading.solves:
        notes.append("it solves the equation")
        notes.append("not checked: conditions that are not listed, and that no solution is lost")
    if reading.approach:
        variable, target = (formula(part).text for part in reading.approach)
        notes.append(f"it is right to its last term as {variable} → {target}")
    if both.has(notation.CONSTANT):
        twins = (name for name in written.free_names(sides(reading.statement)) if "°" in name)
        notes.append(f"the constant does not depend on {_listed(twins)}")
    if heard.statement.rhs.is_Order:
        variable, target = (formula(part).text for part in heard.statement.rhs.args[1])
        notes.append(f"O(·) is meant as {variable} → {target}")
    if notation.has_role(both, *notation.AVERAGES):
        named = _listed(name for name in reading.unknowns.random if "#" not in name)
        notes.append("its means are over any distribution with finitely many outcomes")
        notes.append(f"taken to be random: {named or 'nothing'}")
        if both.has(Derivative):
            notes.append("the distribution of 𝔼 does not depend on a variable of differentiation")
    if both.has(Unstated):
        notes.append("sums and integrals without limits have one range, and are taken to converge")
    if intent.rests_on_decay(reading):
        notes.append("its unknown functions and sequences are taken to vanish at infinity")
    if notation.has_unread(both):
        notes.append("what is not understood has the same value wherever its text is the same")
    if heard.positive:
        notes.append(f"taken to be positive: {_listed(heard.positive)}")
    if reading.has_entries:
        notes.append(components.in_words(reading.rewritten, reading.case.step))
    if reading.unknowns.matrices and notation.has_role(both, notation.Role.DOT, notation.Role.NORM):
        notes.append("its vectors are real and Euclidean")
    if shaped := sorted(sides(heard.statement).atoms(MatrixSymbol), key=str):
        shapes = (
            f"{formula(m).text} is {formula(m.rows).text} × {formula(m.cols).text}" for m in shaped
        )
        notes.append(components.with_numbers(shapes))
    return tuple(notes)
