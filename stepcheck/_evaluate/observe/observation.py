"""What the numeric witness saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sympy import Expr, Symbol

from stepcheck._evaluate.sampling.domain import Probe
from stepcheck._model.terms import Point
from stepcheck._results import Sample


class Finding(Enum):
    AGREES = auto()  # at one point or more, and nothing speaks against the statement
    REFUTED = auto()  # certainly false at `counterexample`
    DOUBTFUL = auto()  # something speaks against it, short of certainty: no pass of any kind
    SILENT = auto()  # too little could be evaluated to say anything: a proof may still pass it
    MALFORMED = auto()  # a counterpart raised or returned no number, or `at` is outside the domain


class ProbedPoint(dict[Expr, Expr]):
    """The coordinates that are known exactly, and the probe that leads back to the whole point.

    Only the probe has the arbitrary functions, and the unknowns that equations were solved for.
    """

    def __init__(self, exact: Point, variables: Sequence[Symbol], probe: Probe) -> None:
        super().__init__(exact)
        self.variables, self.probe = variables, probe


@dataclass(frozen=True)
class Observation:
    finding: Finding
    points: int = 0
    counterpart_points: int = 0
    searched: str = ""  # "|m| ≤ 64": where roots were sought, if there may be others
    digits: int | None = None  # the least agreement; None where every comparison was exact
    complete: bool = False  # every probe that was tried had a value on both sides, and agreed
    conclusive: bool = False  # the whole domain was settled by exact arithmetic or enclosures
    statistical: bool = False
    counterexample: Sample | None = None
    refuted_at: Point | None = None  # the counterexample, as a `ProbedPoint`
    example: Sample | None = None  # an ordinary point at which it holds
    reason: str = ""
    hint: str = ""
    notes: tuple[str, ...] = ()
