"""The ways in which an expression can lack a value at a point.

The first two are facts about the mathematics. The rest are facts about the evaluator, and never
count for or against a statement.
"""

from functools import lru_cache

from sympy import Basic


class NoValue(Exception):
    """Base of the failures that concern one point."""

    def __init__(self, reason: str = "", remedy: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.remedy = remedy


class Undefined(NoValue):
    """Certainly a pole, 0/0, or an argument outside a function's domain.

    Its remedy is the hypothesis that would exclude the point.
    """


class FractionalEnds(Undefined):
    """The ends of a sum or product are not integers."""


class Diverges(NoValue):
    """A sum, product, integral or limit has no value, not even +∞ or −∞."""


class TooLarge(Diverges):
    """A remainder exceeds every multiple of its order."""


class Unsettled(NoValue):
    """A ball straddles a pole or a jump: more precision or exact arithmetic may help."""


class OutOfReach(NoValue):
    """No method applies, or none can vouch for its result."""


class NoMethod(OutOfReach):
    """A construct that has no value at any point."""


class TooCostly(OutOfReach):
    """The work allowed for this point is spent."""


class MayDiverge(OutOfReach):
    """Neither convergence nor divergence could be shown. No statement passes over such a point."""


class Outside(NoValue):
    """The point breaks a hypothesis, or no data that meet the hypotheses were found."""


class NoJet(Exception):
    """Taylor arithmetic does not apply here; differences take over."""


class Expired(Exception):
    """The CPU time of the whole observation is spent."""


class Misuse(Exception):
    """The author must change something: a counterpart, a point, the shape of a matrix."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason, remedy)
        self.reason = reason
        self.remedy = remedy


# What a library raises at an argument that nobody foresaw. It costs one point, not the verdict.
FAULTS = (ArithmeticError, ValueError, TypeError)
MISSES = (NoValue, KeyError, ArithmeticError, ValueError, TypeError)


@lru_cache(maxsize=1024)
def printed(term: Basic) -> str:
    """For a failure's words. Printing with SymPy is slow, and one failure recurs at many points."""
    return str(term)
