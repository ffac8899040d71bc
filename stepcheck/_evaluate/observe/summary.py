"""Weigh the comparisons of one statement into an observation."""

import math
from collections import Counter
from dataclasses import replace
from enum import Enum, auto

from stepcheck._evaluate.calculus.solving import root_ranges
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import (
    FractionalEnds,
    MayDiverge,
    NoMethod,
    Undefined,
    printed,
)
from stepcheck._evaluate.numbers.values import magnitude
from stepcheck._evaluate.observe import display
from stepcheck._evaluate.observe.comparison import PARTIAL_DATA, Comparison, PointFinding
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._evaluate.sampling.domain import Domain, Probe
from stepcheck._model.meanings.deltas import TEST_FUNCTION
from stepcheck._model.statement import Statement
from stepcheck._results import Sample

MODERATE_BITS = 3  # at coordinates within a factor 8 of 1, a tie is no effect of saturation


class ProbeRole(Enum):
    ORDINARY = auto()
    ESSENTIAL = auto()  # the observation is incomplete without it
    EXTRA = auto()  # it can speak against the statement; its failure to speak means nothing
    EXTREME = auto()  # the same, and estimates of errors are not trusted to doubt with


class Summary:
    def __init__(self, statement: Statement, domain: Domain, digits: int) -> None:
        self._statement = statement
        self._domain = domain
        self._asked = digits
        self.agreed: list[Comparison] = []
        self.refutation: Comparison | None = None
        # Here the gap of a strict inequality all but closes.
        self.touching: Comparison | None = None
        self.doubt: Comparison | None = None
        self.complete = True
        self.searched = ""
        # Why part of the domain may never have been looked at, and the way round that.
        self.unseen: tuple[str, str] | None = None
        self.compared: set[object] = set()  # the points at which a counterpart agreed
        self.conclusive = False
        self.deepest = 0.0  # the most digits to which any point was checked
        self.notes: list[str] = []
        self.shown: list[Probe] = []  # the points that make the best example, best first
        self._divergence: Comparison | None = None
        self._skipped: list[Comparison] = []
        self._unknown: list[tuple[Comparison, ProbeRole]] = []
        self._held: Counter[ProbeRole] = Counter()
        self._is_open = False  # some point was neither settled nor certainly left out

    @property
    def is_certain(self) -> bool:
        """Whether every point so far was settled by exact arithmetic or by enclosures."""
        return not self._is_open and bool(self.agreed) and all(r.certain for r in self.agreed)

    def record(self, comparison: Comparison, role: ProbeRole) -> None:
        lenient = self._statement.wherever_defined
        if comparison.finding is not PointFinding.HOLDS:
            silent = (PointFinding.ONE_UNDEFINED, PointFinding.BOTH_UNDEFINED) if lenient else ()
            self._is_open |= comparison.estimated or comparison.finding not in (
                PointFinding.OUTSIDE,
                *silent,
            )
        match comparison.finding:
            case PointFinding.HOLDS:
                self.agreed.append(comparison)
                self._held[role] += 1
            case PointFinding.FAILS if lenient and comparison.diverges and self._domain.variables:
                self._divergence = self._divergence or comparison
            case PointFinding.FAILS:
                self.refutation = comparison
            case (
                PointFinding.ONE_UNDEFINED | PointFinding.BOTH_UNDEFINED | PointFinding.NOT_REAL
            ) if lenient:
                self._skipped.append(comparison)
            case PointFinding.BOTH_UNDEFINED:
                self._skipped.append(comparison)
                self.complete = False
            case PointFinding.TIED if role is not ProbeRole.ESSENTIAL and not _is_moderate(
                comparison, role
            ):
                self._unknown.append((comparison, role))
            case PointFinding.SUSPECT if role is ProbeRole.EXTREME:
                self._unknown.append((comparison, role))
            case PointFinding.UNKNOWN:
                self._unknown.append((comparison, role))
                self.complete &= role not in (ProbeRole.ORDINARY, ProbeRole.ESSENTIAL)
            case PointFinding.OUTSIDE:
                pass
            case _:
                self.doubt = self.doubt or comparison

    def observation(self) -> Observation:
        refutation = self.refutation or (None if self.agreed else self._divergence)
        if refutation is not None:
            return self._refuted(refutation)
        if self.doubt is not None:
            reason, hint = self._explain(self.doubt)
            return Observation(Finding.DOUBTFUL, points=len(self.agreed), reason=reason, hint=hint)
        reason, hint = self._too_little()
        if reason:
            points = len(self.agreed) * bool(self.unseen)
            return Observation(
                Finding.SILENT, points, reason=reason, hint=hint, notes=tuple(self.notes)
            )
        least = min(comparison.digits for comparison in self.agreed)
        if not self._domain.variables and not self._domain.data.present:
            least = max(least, self.deepest)
        else:
            least = least if least == math.inf else min(least, self._asked)
        sampled = any(comparison.sampled for comparison in self.agreed)
        rank = {id(probe): place for place, probe in enumerate(self.shown)}
        shown = min(self.agreed, key=lambda r: (r.counterpart is None, rank.get(id(r.probe), 99)))
        right = next((r.right for r in self.agreed if r.probe is shown.probe), None)
        ranges = root_ranges(self._domain.parts)
        return Observation(
            Finding.AGREES,
            points=len({id(r.probe) for r in self.agreed if r.sampled or not sampled}),
            counterpart_points=len(self.compared),
            searched=", ".join(filter(None, [self.searched, *ranges])),
            digits=None if least == math.inf else int(least),
            complete=self.complete and not self._domain.data.unchecked,
            conclusive=self.conclusive,
            statistical=sampled,
            example=self._sample(shown, right),
            notes=(*self.notes, *self._omissions()),
        )

    def _refuted(self, comparison: Comparison) -> Observation:
        if self._domain.partial:
            return Observation(
                Finding.SILENT,
                reason=f"it is false for some data, but those meet "
                f"{printed(self._domain.partial[0])} only where they were read",
                hint="put a function that has that property in place of the arbitrary one, "
                "such as exp(g(x)) for a positive one",
            )
        return Observation(
            Finding.REFUTED,
            points=len(self.agreed),
            statistical=comparison.sampled,
            counterexample=self._sample(comparison),
            refuted_at=display.exact_point(comparison, self._domain),
        )

    def _sample(self, comparison: Comparison, right: Value = None) -> Sample:
        """A decimal stays as the author wrote it."""
        sample = display.sample(comparison, self._domain, right)
        return replace(sample, right=self._statement.decimal or sample.right)

    def _too_little(self) -> tuple[str, str]:
        """Why it cannot speak, and the way round that. Both are empty if it can."""
        for equation in self._domain.data.unshaped:
            return (
                f"no generic matrices can be made that meet {printed(equation)}",
                "write one matrix in terms of others that are free, such as P = U*U.T",
            )
        if self.unseen:
            return self.unseen
        if self.touching is not None:
            near = display.where(self.touching, self._domain, rounded=True)
            return (
                f"the sides come so close{near} that they may meet there",
                "if they do, the inequality is not strict",
            )
        missed = [
            r for r, role in self._unknown if role in (ProbeRole.ORDINARY, ProbeRole.ESSENTIAL)
        ]
        ordinary = sum(role is ProbeRole.ORDINARY for _, role in self._unknown)
        suspicious = [r for r in missed if isinstance(r.failure, MayDiverge)]
        if self._statement.wherever_defined and self.agreed:
            missed, suspicious = [r for r in missed if r not in suspicious], []
            ordinary = min(ordinary, len(missed))
        held = self._held[ProbeRole.ORDINARY] + self._held[ProbeRole.ESSENTIAL]
        enough = len(missed) <= held and 2 * ordinary <= self._held[ProbeRole.ORDINARY]
        is_endless = bool(self.agreed) and all(r.diverges for r in self.agreed)
        if is_endless and (self._skipped or self._statement.lhs.has(TEST_FUNCTION)):
            return "both sides are infinite, which hides any difference", "compare finite parts"
        if self.agreed and enough and not suspicious:
            return "", ""
        if missed or self._unknown:
            comparison = (suspicious or missed or [self._unknown[0][0]])[0]
            reason = comparison.reason or "the sides cannot be told apart"
            failure = comparison.failure
            if isinstance(failure, NoMethod):
                return reason, failure.remedy
            return (
                f"it cannot be evaluated{self._where(comparison)}: {reason}",
                failure.remedy if failure else "",
            )
        if self._skipped:
            return f"it has no value{self._where(self._skipped[0])}: {self._skipped[0].reason}", ""
        obstacle, remedy = self._domain.obstacle()
        return f"no point was found that meets the hypotheses: {obstacle}", remedy

    def _where(self, comparison: Comparison) -> str:
        return display.where(comparison, self._domain)

    def _omissions(self) -> list[str]:
        notes = []
        if self._skipped and not self._statement.wherever_defined:
            notes.append(f"neither side has a value{self._where(self._skipped[0])}")
        if self._divergence is not None:
            notes.append(f"it diverges{self._where(self._divergence)}, which was left out")
        for comparison, role in self._unknown:
            if role in (ProbeRole.ORDINARY, ProbeRole.ESSENTIAL):
                notes.append(f"it was not evaluated{self._where(comparison)}: {comparison.reason}")
                break
        return notes

    def _explain(self, comparison: Comparison) -> tuple[str, str]:
        where = self._where(comparison)
        left, right = display.text(comparison.left), display.text(comparison.right)
        if comparison.finding is PointFinding.ONE_UNDEFINED:
            side, failure = next(
                (name, value)
                for name, value in (("left", comparison.left), ("right", comparison.right))
                if isinstance(value, Undefined)
            )
            hint = "add a hypothesis that excludes this point" if where else ""
            if failure.remedy and where:
                hint = f"if that point is not meant, add {failure.remedy} to the hypotheses"
            elif isinstance(failure, FractionalEnds):
                hint = "declare the symbols in its ends with integer=True"
            return f"the {side} side has no value{where}: {failure.reason}", hint
        if comparison.finding is PointFinding.UNKNOWN:
            return (
                f"it cannot be compared with its counterpart{where}: {comparison.reason}",
                "use at= to name a point where both are easier to compute",
            )
        if comparison.finding is PointFinding.NOT_REAL:
            return (
                f"a side of the inequality is not real{where}: left {left}, right {right}",
                "declare the symbols with real=True, or add hypotheses that keep both sides real",
            )
        if comparison.finding is PointFinding.TIED and comparison.sampled:
            return f"the error bars of the two sides overlap{where}", "draw more samples"
        if comparison.finding is PointFinding.TIED:
            return (
                f"the sides agree to {int(comparison.digits)} digits{where}: they may be equal",
                "if they are, the inequality is not strict there",
            )
        if comparison.reason == PARTIAL_DATA:
            return (
                f"it is false{where}, but {PARTIAL_DATA}",
                "state the conditions on the entries that matter one by one, without every()",
            )
        other = right if comparison.counterpart is None else display.text(comparison.counterpart)
        return (
            f"the sides seem to differ{where} ({left} against {other}), "
            "but a second computation could not confirm it",
            "check that point by hand, or split the statement into simpler steps",
        )


def _is_moderate(comparison: Comparison, role: ProbeRole) -> bool:
    sizes = [magnitude(value) for value in comparison.probe.values]
    plain = all(abs(size) <= MODERATE_BITS or size == -math.inf for size in sizes)
    return plain or role is ProbeRole.ORDINARY
