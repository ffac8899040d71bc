"""Truncated Taylor series, which carry derivatives through a formula without differences.

Coefficients are values of any kind, so a derivative of exact numbers is exact. They may be jets
themselves: of two jets, the one with the higher `level` treats the other as a constant.
"""

from collections.abc import Callable
from typing import final

from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import NoJet
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ONE, ZERO, Infinity

PRODUCT_COST = 0.5


@final
class Jet:
    __slots__ = ("coefficients", "level")

    def __init__(self, coefficients: list[Value], level: int) -> None:
        self.coefficients = coefficients
        self.level = level

    def _meets(self, other: object) -> int:
        """−1 if `other` is a constant to this jet, 0 if it is its like, 1 if it is above it."""
        if type(other) is Jet:
            return (other.level > self.level) - (other.level < self.level)
        if type(other) is Infinity:
            raise NoJet
        return 1 if hasattr(other, "rows") else -1

    def __add__(self, other: Value) -> Value:
        rank = self._meets(other)
        if rank > 0:
            return other + self
        if rank < 0:
            return Jet([self.coefficients[0] + other, *self.coefficients[1:]], self.level)
        pairs = zip(self.coefficients, other.coefficients, strict=False)
        return Jet([a + b for a, b in pairs], self.level)

    def __mul__(self, other: Value) -> Value:
        rank = self._meets(other)
        if rank > 0:
            return other * self
        if rank < 0:
            return Jet([c * other for c in self.coefficients], self.level)
        a, b = self.coefficients, other.coefficients
        length = min(len(a), len(b))
        meter.spend(PRODUCT_COST * length * (length + 4) * meter.light)
        product = [sum((a[j] * b[k - j] for j in range(k)), a[k] * b[0]) for k in range(length)]
        return Jet(product, self.level)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Value:
        return self * -ONE

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def each(self, function: Callable[[Value], Value]) -> "Jet":
        return Jet([function(c) for c in self.coefficients], self.level)

    def compose(self, value: Value, slope: Callable[[Value], Value]) -> "Jet":
        """f(self), from f at the constant term and f′ as a function: f(u) = f(u₀) + ∫ f′(u) du."""
        constant, *rest = self.coefficients
        if len(rest) == 1:
            return Jet([value, slope(constant) * rest[0]], self.level)
        change = Jet([c * (k + 1) for k, c in enumerate(rest)], self.level)
        rate = change * slope(Jet(self.coefficients[:-1], self.level))
        integrated = [c * (ONE / (k + 1)) for k, c in enumerate(rate.coefficients)]
        return Jet([value, *integrated], self.level)


def variable(at: Value, order: int, level: int) -> Jet:
    """The identity function near `at`, to an order of at least 1."""
    return Jet([at, ONE] + [ZERO] * (order - 1), level)


def taylor(value: Value, order: int, level: int) -> list[Value]:
    if type(value) is Jet and value.level == level:
        return value.coefficients
    return [value] + [ZERO] * order


def innermost(value: Value) -> Value:
    """The plain number at which a jet stands."""
    while type(value) is Jet:
        value = value.coefficients[0]
    return value
