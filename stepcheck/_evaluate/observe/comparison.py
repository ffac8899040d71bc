"""What was seen of a statement at one point."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

from stepcheck._evaluate.compile.compiler import Frame
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import (
    Diverges,
    NoValue,
)
from stepcheck._evaluate.numbers.values import (
    Infinity,
)
from stepcheck._evaluate.sampling.domain import Probe
from stepcheck._evaluate.sampling.styles import Key

PARTIAL_DATA = "the other entries may not be able to meet the hypotheses"


class PointFinding(Enum):
    HOLDS = auto()
    FAILS = auto()
    SUSPECT = auto()  # it seemed to fail, and that could not be confirmed
    TIED = auto()  # the sides of a strict inequality cannot be told apart
    NOT_REAL = auto()
    ONE_UNDEFINED = auto()
    BOTH_UNDEFINED = auto()
    UNKNOWN = auto()
    OUTSIDE = auto()
    UNSETTLED = auto()  # the last two never leave `examine`
    OVERLAP = auto()


@dataclass(eq=False)
class Comparison:
    """What was seen at a point. A side is a value, or the failure to find one."""

    finding: PointFinding
    probe: Probe
    left: Value = None
    right: Value = None
    counterpart: Value = None
    difference: Value = None
    digits: float = math.inf  # of agreement
    certain: bool = False  # by exact arithmetic or enclosures alone
    estimated: bool = False
    sampled: bool = False
    reason: str = ""
    failure: NoValue | None = None  # where the finding is UNKNOWN or OUTSIDE
    frame: Frame = field(default_factory=dict)
    entries: dict[Key, Value] = field(default_factory=dict)
    functions: dict[object, int] = field(default_factory=dict)

    @property
    def diverges(self) -> bool:
        return any(isinstance(side, Diverges | Infinity) for side in (self.left, self.right))
