"""The numeric witness: evaluate a statement as written, at points chosen to break it.

The number of points follows from the counted cost of the first, so that a cheap statement is
probed at a hundred and a costly one at a dozen, the same on every run.
"""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import sympy
from flint import ctx

from stepcheck._evaluate.calculus import (  # noqa: F401
    averages,
    derivatives,
    limits,
    orders,
    sums,
    vector_integrals,
)
from stepcheck._evaluate.compile import matrix_nodes, nodes, operations  # noqa: F401
from stepcheck._evaluate.numbers.failures import FAULTS, MISSES, Expired, Misuse, NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.observe.comparison import Comparison, PointFinding
from stepcheck._evaluate.observe.counterpart_points import with_counterparts
from stepcheck._evaluate.observe.experiment import (
    CHEAP_POINT,
    COSTLY_POINT,
    POINT_WORK,
    SCREEN_DIGITS,
    Experiment,
    Refuted,
)
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._evaluate.observe.search import descend, familiar, simplest, starts, touches
from stepcheck._evaluate.observe.summary import ProbeRole
from stepcheck._evaluate.sampling.domain import Probe
from stepcheck._evaluate.sampling.finite import enumerate_domain
from stepcheck._evaluate.sampling.solutions import Solutions
from stepcheck._evaluate.sampling.styles import Style
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.meanings.sorts import OPERATOR_SIZE
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation
from stepcheck._model.terms import Point
from stepcheck._results import Settings

# Work is in units of about a microsecond. Pairs are for statements without and with an integral,
# a series or a limit, unless they say otherwise.
LEAST_WORK, PROBES_WORTH = 6_000, 45  # the optional probes get this, plus so many points' cost ...
MOST_WORK = (40_000, 100_000)  # ... up to this
ESSENTIAL_WORK, MOST_ESSENTIAL_WORK = 150_000, 900_000  # the first, plus fifteen points' cost
QUICK_WORK = 45_000
ENUMERATION_WORK, ENUMERATED = 600_000, 5_000
DEEP_WORK = (3_000, 300_000)  # for a look at many digits: with variables, and without
DEEPEST_DIGITS = (1_000, 3_000)  # the same
SOLVING_WORK = 1_500_000
LONG_RANGE_WORK = 60_000  # for one point
ENCLOSING_WORK = 200_000
SIMPLIFYING_WORK = 300_000

ORDINARY_POINTS, QUICK_POINTS, COUNTERPART_POINTS = 3, 4, 3
ENOUGH_POINTS = 4  # to speak, when the time runs out
PLANNING_BITS = 200
STACK_FRAMES = 6_000  # for recursive definitions
CLOCK_SHARE = 0.9  # of the seconds allowed: the rest is for writing the answer

_BOUND_THEM = "bound the unknowns in given=, or name the root with root()"
_LOCK = threading.RLock()
LEAST_DIGITS = 15  # with fewer, a little cancellation would leave none


def observe(
    problem: Problem,
    settings: Settings,
    *,
    seconds: float,
    suggestions: Sequence[Point] = (),
    only_suggestions: bool = False,
    quick: bool = False,
) -> Observation:
    """Look for a point at which the statement is false, and report what was seen.

    `suggestions` are exact points, perhaps partial, and are not trusted to lie in the domain.
    `seconds` caps the CPU time. Two searches are lighter than the full one:
    `only_suggestions` probes just those and `problem.at`; `quick`, a few ordinary points at low
    precision.
    """
    digits = min(settings.digits, SCREEN_DIGITS) if quick else settings.digits
    settings = replace(settings, digits=max(digits, LEAST_DIGITS))
    search = _screen if quick else _hunt
    try:
        with metered(seconds):
            experiment = Experiment(problem, settings)
            return _run(experiment, suggestions, _follow if only_suggestions else search)
    except (Misuse, Meaningless) as misuse:
        return Observation(Finding.MALFORMED, reason=misuse.reason, hint=misuse.remedy)
    except Unsupported as refusal:
        return Observation(Finding.SILENT, reason=refusal.reason, hint=refusal.remedy)


@contextmanager
def metered(seconds: float) -> Iterator[None]:
    """Have the meter and FLINT's precision to oneself, and leave them as they were."""
    with _LOCK:
        precision, state, depth = ctx.prec, dict(vars(meter)), sys.getrecursionlimit()
        try:
            sys.setrecursionlimit(max(depth, STACK_FRAMES))
            meter.start(seconds * CLOCK_SHARE)
            meter.tune(PLANNING_BITS, PLANNING_BITS - 30)
            yield
        finally:
            ctx.prec = precision
            sys.setrecursionlimit(depth)
            vars(meter).update(state)


Search = Callable[[Experiment, list[Probe]], None]


def _run(experiment: Experiment, suggestions: Sequence[Point], search: Search) -> Observation:
    summary, problem = experiment.summary, experiment.problem
    try:
        try:
            experiment.prepare()
            suggested = list(filter(None, map(experiment.suggested, suggestions)))
            experiment.prober.bases += suggested
            is_definition = problem.statement.lhs == problem.statement.rhs and problem.counterpart
            if experiment.measured or is_definition:
                summary.complete = experiment.constant
                few = search is _screen or experiment.nesting > 1
                with_counterparts(experiment, 1 if few else COUNTERPART_POINTS)
            else:
                for probe in experiment.authors:
                    experiment.look(probe, ProbeRole.ESSENTIAL, experiment.asked)
                search(experiment, suggested)
        except Refuted:
            if search in (_hunt, _follow):
                _simplify(experiment)
    except FAULTS as fault:
        if summary.refutation is None and summary.doubt is None:
            return Observation(Finding.SILENT, reason=f"the numeric check failed: {fault!r}")
    except (Expired, NoValue):
        summary.complete = summary.conclusive = False
        unfinished = (
            len(summary.agreed) < ENOUGH_POINTS or problem.counterpart or experiment.measured
        )
        if summary.refutation is None and summary.doubt is None and unfinished:
            return Observation(Finding.SILENT, reason="the numeric check ran out of time")
        summary.notes.append("the numeric check ran out of time before its last points")
    meter.start(math.inf)
    return summary.observation()


def _follow(experiment: Experiment, suggested: list[Probe]) -> None:
    experiment.summary.complete = False
    for probe in suggested:
        experiment.look(probe, ProbeRole.ORDINARY)


def _screen(experiment: Experiment, suggested: list[Probe]) -> None:
    experiment.summary.complete = False
    for probe in suggested:
        experiment.look(probe, ProbeRole.EXTRA)
    experiment.ordinary(QUICK_POINTS, QUICK_WORK)


def _hunt(experiment: Experiment, suggested: list[Probe]) -> None:
    summary = experiment.summary
    experiment.ordinary(ORDINARY_POINTS, POINT_WORK / 4)
    if experiment.cost < CHEAP_POINT and experiment.digits < experiment.asked:
        experiment.digits = experiment.asked
        for comparison in list(summary.agreed):
            experiment.again(comparison, experiment.asked)
    for probe in suggested:
        experiment.look(probe, ProbeRole.EXTRA)
    if not _enumerate(experiment):
        _solve(experiment)
        if experiment.prober.bases and (summary.agreed or experiment.cost < 10 * COSTLY_POINT):
            _probe(experiment)
        else:
            summary.complete = False
        if _is_thin(experiment):
            summary.unseen = (
                "few points were found that meet its hypotheses, and there may be others",
                _BOUND_THEM,
            )
    if any(h.has(OPERATOR_SIZE) for h in experiment.domain.hypotheses):
        summary.unseen = (
            "it holds for finite matrices that meet the relations, and operators may differ",
            "if matrices are meant, use MatrixSymbol",
        )
    if not summary.conclusive:
        _deepen(experiment)
    if experiment.problem.counterpart:
        with_counterparts(experiment, COUNTERPART_POINTS)


def _is_thin(experiment: Experiment) -> bool:
    """As under sin x ≥ 1, which is an equation in disguise."""
    domain, agreed = experiment.domain, experiment.summary.agreed
    is_plain = not (domain.equations or domain.data.present or experiment.cost > COSTLY_POINT)
    is_open = any(not axis.whole for axis in experiment.prober.axes)
    return is_plain and is_open and bool(domain.hypotheses) and 0 < len(agreed) < ENOUGH_POINTS


def _solve(experiment: Experiment) -> None:
    """One root of an equation among the hypotheses says nothing of the others."""
    if not experiment.domain.equations:
        return
    solutions, summary = Solutions(experiment.prober), experiment.summary
    allowed = SOLVING_WORK + 40 * experiment.cost
    is_whole = experiment.stream(solutions, ProbeRole.ESSENTIAL, allowed, planning=allowed)
    summary.searched = solutions.searched
    if solutions.searched and not is_whole:
        summary.unseen = (
            "the search for all solutions of its hypotheses did not finish",
            _BOUND_THEM,
        )
    experiment.prober.bases = experiment.prober.bases or [each.probe for each in summary.agreed]
    if solutions.searched:
        experiment.stream(solutions.elsewhere(), ProbeRole.EXTRA, allowed / 10)


def _enumerate(experiment: Experiment) -> bool:
    """Settle a finite domain point by point. False if it is not finite, or too large."""
    summary = experiment.summary
    if experiment.domain.data.present:
        return False
    most = int(min(ENUMERATED, ENUMERATION_WORK / max(experiment.cost, 1) + 1))
    try:
        with meter.allowing(2 * ENUMERATION_WORK + POINT_WORK * experiment.constant):
            points = enumerate_domain(experiment.prober, most)
            if points is None:
                return False
            for probe in points:
                experiment.look(probe, ProbeRole.ESSENTIAL)
                meter.spend(0)
            open_points = [comparison for comparison in summary.agreed if not comparison.certain]
            for comparison in (
                open_points if len(open_points) <= 20 and not experiment.nesting else ()
            ):
                experiment.again(comparison, experiment.digits, exact=True)
    except MISSES:
        return False
    if experiment.constant:
        _enclose(experiment)
    summary.conclusive = summary.is_certain
    return True


def _enclose(experiment: Experiment) -> None:
    """Repeat a point with rigorous quadrature, which no peak can hide from."""
    integrals = {i for part in experiment.domain.parts for i in part.atoms(sympy.Integral)}
    finite = any(not any(end.is_infinite for end in each.limits[0]) for each in integrals)
    if finite and experiment.summary.agreed and experiment.nesting == 1:
        meter.rigorous = True
        try:
            with meter.allowing(ENCLOSING_WORK):
                experiment.again(
                    experiment.summary.agreed[0], min(experiment.digits, SCREEN_DIGITS)
                )
        finally:
            meter.rigorous = False


def _probe(experiment: Experiment) -> None:
    prober, cost, iterative = experiment.prober, experiment.cost, bool(experiment.nesting)
    start = meter.work
    allowed = min(ESSENTIAL_WORK + 15 * cost, MOST_ESSENTIAL_WORK)
    edges = prober.essential(sparing=cost > COSTLY_POINT)
    if not experiment.stream(edges, ProbeRole.ESSENTIAL, allowed):
        experiment.summary.complete = False
    work = min(LEAST_WORK + PROBES_WORTH * cost, MOST_WORK[iterative])
    work = max(work - (meter.work - start) / 2, work / 2)
    ordered = experiment.problem.statement.relation is not Relation.EQUAL
    # An analytic identity that holds at a few points holds nearby; these need not.
    is_local = ordered or experiment.domain.is_rough
    if is_local:
        work *= 1.5 if iterative or cost > CHEAP_POINT else 3
    if ordered:
        # However costly a point is: a bound tends to break in a corner.
        experiment.stream(prober.vertices(), ProbeRole.EXTRA, allowed)
    for probes in prober.wild_data():
        experiment.stream(probes, ProbeRole.EXTRA, max(work / 12, 2 * cost))
    experiment.stream(prober.extremes(gentle=iterative), ProbeRole.EXTREME, work / 3)
    experiment.stream(prober.extras(), ProbeRole.EXTRA, work / 2)
    _enclose(experiment)
    if is_local:
        experiment.stream(prober.sweep(), ProbeRole.EXTRA, work / 3)
    if ordered and not iterative:
        _lengthen(experiment)
    if ordered:
        _minimise(experiment, work * (10 if experiment.domain.equations and not iterative else 0.5))


def _lengthen(experiment: Experiment) -> None:
    """A bound can hold for every short sum, and still be false: Σ log k ≤ 5n, up to n = 399."""
    base = replace(experiment.prober.bases[0], style=Style.EQUAL)  # so that terms add up
    for axis in experiment.prober.axes:
        for count in axis.far_counts():
            try:
                with meter.allowing(LONG_RANGE_WORK):
                    probe = experiment.prober.pinned({axis.position: count}, base)
                    comparison = (
                        None if probe is None else experiment.look(probe, ProbeRole.EXTREME)
                    )
            except MISSES:
                break
            if comparison is None or comparison.finding is not PointFinding.HOLDS:
                break


def _minimise(experiment: Experiment, work: float) -> None:
    def look(probe: Probe) -> Comparison:
        meter.spend(15)
        return experiment.examiner.examine(probe, min(experiment.digits, SCREEN_DIGITS))

    for start in starts(experiment.summary.agreed):
        with meter.allowing(work / 3):
            least = descend(start, experiment.prober, look)
        if least.probe is start.probe:
            continue
        allowed = 8 * experiment.cost + 30_000
        experiment.stream([least.probe], ProbeRole.EXTRA, allowed)
        experiment.stream(familiar(least.probe, experiment.prober), ProbeRole.EXTRA, allowed)
        if experiment.examiner.strict and experiment.summary.touching is None:
            with meter.allowing(allowed):
                if touches(least, start, experiment.prober, look):
                    experiment.summary.touching = least


def _deepen(experiment: Experiment) -> None:
    """One point at the digits asked for, and then at many more while that is cheap."""
    inexact = [r for r in experiment.summary.agreed if r.digits < math.inf and not r.sampled]
    comparison = next((r for r in inexact if not r.certain), None)
    digits, cost, deepest = experiment.digits, experiment.cost, DEEPEST_DIGITS[experiment.constant]
    budget = DEEP_WORK[experiment.constant] + (0 if experiment.constant else 2 * cost)
    while comparison is not None and digits < max(deepest, experiment.asked):
        forecast = partial(_forecast, cost, digits, comparison.estimated)
        target = min(digits * (2 if comparison.estimated else 20), deepest)
        while target > 2 * digits and forecast(target) > budget:
            target //= 2
        allowed = budget
        if digits < experiment.asked:
            target, allowed = experiment.asked, POINT_WORK / (2 if experiment.constant else 8)
        if forecast(target) > allowed:
            return
        start = meter.work
        with meter.allowing(3 * max(forecast(target), budget)):
            comparison = experiment.again(comparison, target)
        budget -= (meter.work - start) * (digits >= experiment.asked)
        cost, digits = meter.work - start, target
        if comparison is None or comparison.digits < 0.9 * target:
            return


def _forecast(cost: float, digits: int, iterative: bool, target: int) -> float:
    """An iterative method needs more steps as well as longer numbers."""
    return float(cost * ((target / digits) ** 2.3 if iterative else (target / digits) ** 1.3 / 5))


def _simplify(experiment: Experiment) -> None:
    found = experiment.summary.refutation
    assert found is not None
    assert found.finding is PointFinding.FAILS
    if not (
        found.probe in experiment.authors or experiment.measured or found.counterpart is not None
    ):
        with meter.allowing(min(20_000 + 60 * experiment.mean_cost, SIMPLIFYING_WORK)):
            found = simplest(found, experiment.prober, experiment.examiner, experiment.digits)
        experiment.summary.refutation = found
