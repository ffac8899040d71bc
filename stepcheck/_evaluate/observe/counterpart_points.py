"""Where counterparts are called, and how their disagreement is confirmed."""

import time
from dataclasses import replace
from functools import partial

import sympy

from stepcheck._evaluate.numbers.failures import MISSES, Misuse
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import magnitude, midpoint
from stepcheck._evaluate.observe.comparison import PointFinding
from stepcheck._evaluate.observe.examiner import confirms
from stepcheck._evaluate.observe.experiment import POINT_WORK, Experiment
from stepcheck._evaluate.observe.summary import ProbeRole
from stepcheck._evaluate.sampling.domain import Probe
from stepcheck._evaluate.sampling.probes import interleaved

CHEAP_SECONDS, WIDE_SECONDS = 0.002, 0.1  # of a counterpart: for one call, and for all
WIDE_WORK = 150_000
LEAST_BITS, MOST_BITS = -32, 14  # of the values at which it is called
NAME_POINTS = "if the counterpart is not meant for this point, name its points with at="


def _is_modest(probe: Probe) -> bool:
    return all(value == 0 or LEAST_BITS <= magnitude(value) <= MOST_BITS for value in probe.values)


def with_counterparts(experiment: Experiment, count: int) -> None:
    """At the author's points, or else at `count` modest ones."""
    statement = experiment.problem.statement
    named = experiment.authors or _definitions_points(experiment)
    probes = named or _modest_points(experiment, count)
    passes = [False] * bool(experiment.measured and statement.lhs != statement.rhs)
    passes += [True] * bool(experiment.problem.counterpart)
    for probe in probes:
        for against in passes or [False]:
            digits = (
                experiment.asked
                if probe is probes[0] and experiment.nesting < 2
                else experiment.digits
            )
            with meter.allowing(4 * POINT_WORK):
                comparison = experiment.examiner.examine(probe, digits, counterpart=against)
                if comparison.finding is PointFinding.FAILS and comparison.counterpart is not None:
                    right = experiment.examiner.examine(probe, experiment.digits).right
                    comparison = replace(comparison, right=right)
            experiment.summary.conclusive &= comparison.finding is PointFinding.HOLDS
            if against and comparison.finding is PointFinding.UNKNOWN:
                experiment.summary.doubt = experiment.summary.doubt or comparison
            if against and comparison.finding is PointFinding.HOLDS:
                experiment.summary.compared.add(experiment.key(probe))
            experiment.record(comparison, ProbeRole.ORDINARY)
    if count > 1 and not (named or experiment.constant):
        experiment.prober.bases = experiment.prober.bases or probes
        _across_the_domain(experiment, passes)


def _across_the_domain(experiment: Experiment, passes: list[bool]) -> None:
    """Call cheap counterparts at many points. The author's code can only be timed."""
    prober, counterparts = experiment.prober, experiment.examiner.counterparts
    is_sampled = any(comparison.sampled for comparison in experiment.summary.agreed)
    if is_sampled or not prober.bases or counterparts.quickest > CHEAP_SECONDS:
        return
    wide = [prober.essential(False), prober.extremes(False), prober.extras(), prober.ladder()]
    end, longest = time.process_time() + WIDE_SECONDS, 0
    try:
        with meter.allowing(WIDE_WORK):
            found = {experiment.key(p): p for p in interleaved(wide) if p and _is_modest(p)}
            probes = sorted(found.values(), key=partial(_length, experiment))
        with meter.allowing(WIDE_WORK):
            for probe in probes:
                if time.process_time() > end or _length(experiment, probe) > 1.4 * longest + 3:
                    break
                longest = _length(experiment, probe)
                for against in passes:
                    _compare(experiment, probe, against)
                meter.spend(0)
    except MISSES:
        pass


def _length(experiment: Experiment, probe: Probe) -> int:
    wholes = (probe.values[axis.position] for axis in experiment.prober.axes if axis.whole)
    return max((abs(int(midpoint(value).floor())) for value in wholes), default=0)


def _compare(experiment: Experiment, probe: Probe, against: bool) -> None:
    """A counterpart may refuse a point that its author never named, or lose digits there."""
    try:
        first = experiment.examiner.examine(probe, experiment.digits, counterpart=against)
        if first.finding is PointFinding.FAILS:
            second = experiment.examiner.examine(probe, 3 * experiment.digits, counterpart=against)
            if confirms(first, second) and not second.diverges:
                right = experiment.examiner.examine(probe, experiment.digits).right
                experiment.record(replace(second, right=right, reason=NAME_POINTS), ProbeRole.EXTRA)
    except Misuse:
        return
    if first.finding is PointFinding.HOLDS and against:
        experiment.summary.compared.add(experiment.key(probe))
    elif first.finding is PointFinding.HOLDS and experiment.key(probe) not in experiment.seen:
        experiment.seen.add(experiment.key(probe))
        experiment.record(first, ProbeRole.EXTRA)


def _definitions_points(experiment: Experiment) -> list[Probe]:
    names = set(experiment.domain.variables)
    points = [
        point
        for definition in experiment.measured
        for point in definition.at
        if all(isinstance(key, sympy.Indexed) or key in names for key in point)
    ]
    return list(filter(None, map(experiment.suggested, points)))


def _modest_points(experiment: Experiment, count: int) -> list[Probe]:
    held = [comparison.probe for comparison in experiment.summary.agreed[:count]]
    if not held and count > 1 and (readable := experiment.prober.readable()) is not None:
        held = [readable]
        experiment.summary.shown += held
    found = {probe.key: probe for probe in held}
    count = 1 if experiment.constant else count
    for _ in range(4 * count):
        if len(found) < count and (probe := experiment.prober.ordinary()) is not None:
            found.setdefault(probe.key, probe)
    return list(found.values())[:count]
