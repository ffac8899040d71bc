"""Whether a reading holds. Only the engine can say that it does, or give a counterexample."""

from dataclasses import dataclass, replace
from itertools import islice

import sympy
from sympy import Basic, S, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._judge.claim import hear_claim, watch
from stepcheck._judge.context import Context
from stepcheck._manuscript.judge import domains, intent
from stepcheck._manuscript.judge.domains import ANYWHERE, Domain
from stepcheck._manuscript.judge.readings import Reading, sides
from stepcheck._manuscript.meaning import matrices
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.step import Fact
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.chain import Claim
from stepcheck._model.constructs import LOOPS, OPERATIONS
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Statement
from stepcheck._results import Location, Result, Sample, Status

# A link that could not be settled is slow to check again, so few other domains are tried.
_MOST_DOMAINS = 3
_MOST_DROPPED = 8
_ROUGH_DIGITS = 15  # enough for the wording of a hint, and to see a divergence
_BRIEF_SHARE, _TIDY_SHARE, _PATIENT_SHARE = 0.05, 0.1, 0.3  # of the timeout


@dataclass(frozen=True)
class Heard:
    """The engine's word on a reading."""

    reading: Reading
    result: Result
    statement: Statement
    seen: Observation
    domain: Domain = ANYWHERE  # what was assumed, and the text has not said
    bounds: tuple[Fact, ...] = ()  # what the prose has said
    positive: tuple[str, ...] = ()  # the functions that were taken to be so
    hurried: bool = False  # more time might have settled it
    divergence: Sample | None = None

    @property
    def holds(self) -> bool:
        return self.result.status is Status.PASS and self.divergence is None

    @property
    def may_assume(self) -> bool:
        """Whether a pass may rest on positive values that the text has not stated.

        The author of √(x²) = x is asked. Behind other formulas stand letters that the link does
        not show, and the pass lists them.
        """
        reading, link = self.reading, sides(self.reading.link)
        is_plain = not reading.used and sides(reading.statement) == link
        if is_plain or self.domain.is_narrow or not intent.is_equation(reading.link):
            return False
        roots = (power.base for power in link.atoms(sympy.Pow) if power.exp == S.Half)
        is_about_signs = link.has(sympy.Abs, sympy.sign) or any(map(_has_a_square, roots))
        # If its bounds were left out, they contradict positive values.
        return not is_about_signs and bool(self.bounds or not domains.stated(reading))


def _has_a_square(radicand: Basic) -> bool:
    return any(factor.is_Pow and factor.exp == 2 for factor in sympy.Mul.make_args(radicand))


def hear(
    reading: Reading,
    domain: Domain = ANYWHERE,
    bounded: bool = False,
    patient: bool = False,
    rough: bool = False,
) -> Heard:
    """On `domain`, and if `bounded` within what the prose says too. Raises Unreadable."""
    bounds = tuple(domains.stated(reading)) if bounded else ()
    narrowed = reading.within(*(reading.rewrite(f.condition) for f in bounds), *domain.conditions)
    positive = tuple(sorted(domains.calls_in(reading)))
    statement = _with_positive(narrowed.typed(domain.integers), positive)
    patient |= is_quick(reading)
    share = 1 if reading.case.step.insisted else _PATIENT_SHARE if patient else _BRIEF_SHARE
    context = _brief(reading.case.context, share, rough)
    result, seen = hear_claim(Claim(statement, Location("", 0)), context)
    hurried = context.seconds_left < context.settings.timeout / 2
    heard = Heard(reading, result, statement, seen, domain, bounds, positive, hurried)
    return replace(heard, divergence=_divergence(heard)) if result.status is Status.PASS else heard


def _brief(context: Context, share: float = _BRIEF_SHARE, rough: bool = False) -> Context:
    """A series may take all the time there is where it diverges, and none on the domain meant."""
    seconds = min(context.settings.timeout * share, context.seconds_left)
    digits = min(context.settings.digits, _ROUGH_DIGITS) if rough else context.settings.digits
    settings = replace(context.settings, timeout=seconds, digits=digits)
    return Context(settings, proof_seconds=context.proof_seconds)


def as_matrices(heard: Heard) -> Heard:
    """It holds for numbers. Raises Unreadable if it has matrices whose shapes are not clear."""
    reading = heard.reading
    names, link = reading.unknowns.matrices, reading.rewritten
    if reading.has_entries or matrices.is_linear(sides(link), names):
        return heard
    kept = (c for c in heard.statement.given if names.isdisjoint(written.mentioned(c)))
    real = {x: written.real(x.name) for x in Tuple(*heard.statement.given).atoms(sympy.Symbol)}
    link = replace(link, given=tuple(written.replaced(c, real) for c in kept))
    try:
        statement = matrices.Shapes(reading.case.step, names).lifted(link)
    except Unreadable:
        return _by_entries(heard)
    result, seen = hear_claim(Claim(statement, Location("", 0)), reading.case.context)
    return replace(heard, result=result, statement=statement, seen=seen)


def _by_entries(heard: Heard) -> Heard:
    """Its shapes are only guessed, so this can confirm it and cannot refute it."""
    reading = replace(heard.reading, by_entries=True, like=None)
    if reading.seems_true and (entries := hear(reading, heard.domain, bool(heard.bounds))).holds:
        return entries
    raise matrices.no_shapes()


def widest(reading: Reading) -> Heard:
    """Where it holds: everywhere, within the prose's bounds, or on a domain that may be meant.

    If it holds on none of them, this is the verdict for the likeliest.
    """
    if not _has_loops(reading):
        heard = _as_stated(reading)
        return heard if heard.holds or heard.result.vacuous else somewhere(reading)
    # Integrals and series are slow where they diverge, so the narrow domains come first.
    narrow = somewhere(reading)
    if not (narrow.holds and (narrow.domain or narrow.bounds)) or narrow.may_assume:
        return narrow
    heard = _as_stated(reading)
    return heard if heard.holds else narrow


def somewhere(reading: Reading) -> Heard:
    """On the first of the domains that may be meant on which it holds, or else the likeliest."""
    bounded = reading.within(*(reading.rewrite(f.condition) for f in domains.stated(reading)))
    first = hear(reading, domains.usual(bounded), bounded=True)
    if first.result.vacuous:  # The prose's bounds were for another case.
        bounded, first = reading, hear(reading, domains.usual(reading))
    if first.result.vacuous:
        return hear(reading)
    for domain in () if first.holds else _likely_domains(bounded):
        narrower = hear(reading, domain, bool(first.bounds))
        if narrower.holds:
            return narrower
        if first.result.status is Status.FAIL and narrower.result.status is Status.UNDECIDED:
            first = narrower
    return first


def holds_somewhere(reading: Reading) -> bool:
    return reading.is_readable and somewhere(reading).holds


def _as_stated(reading: Reading) -> Heard:
    heard = hear(reading)
    if heard.holds or heard.result.vacuous or not domains.stated(reading):
        return heard
    bounded = hear(reading, bounded=True)
    return heard if bounded.result.vacuous else bounded


def is_quick(reading: Reading) -> bool:
    """Plain algebra is never hurried, so that a pause of the interpreter does not decide it."""
    return reading.is_readable and not sides(reading.statement).has(*OPERATIONS, AppliedUndef)


def _has_loops(reading: Reading) -> bool:
    both = sides(reading.statement)
    return bool(both.has(sympy.Integral) or (both.has(*LOOPS) and both.has(S.Infinity)))


def _likely_domains(reading: Reading) -> list[Domain]:
    def may_hold(domain: Domain) -> bool:
        seems_true = reading.within(*domain.conditions).seems_true
        return bool(seems_true) or (seems_true is None and reading.seems_true is None)

    likely = islice(filter(may_hold, domains.others(reading)), _MOST_DOMAINS)
    return [*domains.with_ends_in_order(reading), *likely]


def with_fewest_conditions(heard: Heard) -> Heard:
    """It holds on its domain. This drops each condition that it does not need, time allowing."""
    needed, allowed = domains.needed(heard.reading), _brief(heard.reading.case.context, _TIDY_SHARE)
    narrowest_first = sorted(heard.domain.conditions, key=lambda bound: bound.args[1] == 0)
    for dropped in [*heard.domain.integers, *narrowest_first][:_MOST_DROPPED]:
        if allowed.seconds_left <= 0 and not is_quick(heard.reading):
            break
        if dropped not in needed and (domain := heard.domain.without(dropped)):
            wider = hear(heard.reading, domain, bool(heard.bounds), rough=True)
            heard = wider if wider.holds else heard
    return heard


def without_needless_integers(heard: Heard) -> Heard:
    """A k or an m looks like a count, and may be a spring constant or a mass."""
    if not heard.domain.integers or _has_loops(heard.reading):
        return heard
    wider = hear(heard.reading, replace(heard.domain, integers=()), bool(heard.bounds))
    return wider if wider.holds else heard


def _with_positive(statement: Statement, names: tuple[str, ...]) -> Statement:
    def positive(part: Basic) -> Basic | None:
        is_named = isinstance(part, AppliedUndef) and part.name in names
        return sympy.Function(part.name, positive=True)(*part.args) if is_named else None

    return statement.mapped(lambda term: written.mapped(term, positive)) if names else statement


def _divergence(heard: Heard) -> Sample | None:
    """A point at which a side diverges. An ordinary check skips such points."""
    statement = heard.statement
    both = sides(statement)
    if not (both.has(*LOOPS) and both.has(S.Infinity, S.NegativeInfinity, sympy.Integral)):
        return None
    example = heard.result.example
    if example and example.left.lstrip("+-") in ("oo", "diverges") and not example.point:
        return example if all(side.has(*LOOPS) for side in both) else None
    if both.has(AppliedUndef, sympy.Indexed):
        return None  # Only the text can say that these converge, and the pass says so.
    strict = Problem(replace(statement, wherever_defined=False), {})
    seen = watch(strict, _brief(heard.reading.case.context, rough=True))
    return seen.counterexample if seen.finding is Finding.REFUTED else None
