"""Explicit matrices, whose entries are values of any kind."""

from collections.abc import Callable
from typing import final

from flint import acb, acb_mat, arb, fmpq, fmpq_mat

from stepcheck._evaluate.numbers.arithmetic import reciprocal
from stepcheck._evaluate.numbers.exact import Number, Value, narrow, whole_power
from stepcheck._evaluate.numbers.failures import OutOfReach, Undefined, Unsettled
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ONE, ZERO, integer


@final
class Matrix:
    __slots__ = ("rows", "shape")

    def __init__(self, rows: list[list[Value]], shape: tuple[int, int]) -> None:
        self.rows = rows
        self.shape = shape

    @property
    def entries(self) -> list[Value]:
        return [entry for row in self.rows for entry in row]

    def each(self, function: Callable[[Value], Value]) -> "Matrix":
        return tabulate(*self.shape, lambda i, j: function(self.rows[i][j]))

    def zipped(self, other: object, function: Callable[[Value, Value], Value]) -> "Matrix":
        if type(other) is not Matrix or other.shape != self.shape:
            raise Undefined("the shapes of two matrices differ")
        return tabulate(*self.shape, lambda i, j: function(self.rows[i][j], other.rows[i][j]))

    def __add__(self, other: object) -> "Matrix":
        if type(other) is fmpq and other == 0:  # an empty sum
            return self
        return self.zipped(other, lambda a, b: a + b)

    __radd__ = __add__

    def __mul__(self, other: object) -> "Matrix":
        if type(other) is not Matrix:
            return self.each(lambda entry: entry * other)
        if self.shape[1] != other.shape[0]:
            raise Undefined("the shapes of two matrices do not fit")
        meter.spend(0.5 * self.shape[0] * self.shape[1] * other.shape[1] * meter.light)
        columns = other.transpose().rows

        def entry(i: int, j: int) -> Value:
            return sum((a * b for a, b in zip(self.rows[i], columns[j], strict=True)), ZERO)

        return tabulate(self.shape[0], other.shape[1], entry)

    def __rmul__(self, other: object) -> "Matrix":
        return self * other

    def with_entry(self, row: int, column: int, value: Value) -> "Matrix":
        return tabulate(
            *self.shape, lambda i, j: value if (i, j) == (row, column) else self.rows[i][j]
        )

    def transpose(self) -> "Matrix":
        return tabulate(self.shape[1], self.shape[0], lambda i, j: self.rows[j][i])

    def _size(self) -> int:
        if self.shape[0] != self.shape[1]:
            raise Undefined("a matrix is not square")
        return self.shape[0]

    def trace(self) -> Value:
        return sum((self.rows[i][i] for i in range(self._size())), ZERO)

    def _native(self) -> fmpq_mat | acb_mat | None:
        """The same matrix in FLINT, if that can hold its entries."""
        size, kinds = self._size(), set(map(type, self.entries))
        meter.spend(size**3 * meter.light / 4)
        if kinds <= {fmpq}:
            return fmpq_mat(size, size, self.entries)
        if kinds <= {fmpq, arb, acb}:
            return acb_mat(size, size, [acb(entry) for entry in self.entries])
        return None

    def _determinant_and_adjugate(self) -> tuple[Value, "Matrix"]:
        """By Faddeev and LeVerrier's recurrence, which divides by integers only."""
        size = self._size()
        unit = adjugate = identity(size)
        for k in range(1, size):
            product = self * adjugate
            adjugate = unit * (product.trace() * fmpq(1, k)) + product * -ONE
        return (self * adjugate).trace() * fmpq(1, size), adjugate

    def determinant(self) -> Value:
        native = self._native()
        return self._determinant_and_adjugate()[0] if native is None else narrow(native.det())

    def inverse(self) -> Value:
        native = self._native()
        if native is None:
            determinant, adjugate = self._determinant_and_adjugate()
            return adjugate * reciprocal(determinant)
        try:
            inverse = native.inv()
        except ZeroDivisionError:
            if type(native) is fmpq_mat:
                raise Undefined("a matrix is singular") from None
            raise Unsettled("a matrix may be singular") from None
        return tabulate(*self.shape, lambda i, j: narrow(inverse[i, j]))

    def power(self, exponent: Number) -> Value:
        whole = integer(exponent)
        if whole is None or abs(whole) > 200:
            raise OutOfReach("a fractional or very high power of a matrix")
        if whole == 0:
            return identity(self._size())
        return whole_power(self if whole > 0 else self.inverse(), abs(whole))

    def entry(self, row: Number, column: Number) -> Value:
        i, j = integer(row), integer(column)
        if i is None or j is None or not (0 <= i < self.shape[0] and 0 <= j < self.shape[1]):
            raise Undefined("an index lies outside its matrix")
        return self.rows[i][j]


def tabulate(height: int, width: int, entry: Callable[[int, int], Value]) -> Matrix:
    meter.spend(3 + 0.7 * height * width + height + width)
    return Matrix([[entry(i, j) for j in range(width)] for i in range(height)], (height, width))


def identity(size: int) -> Matrix:
    return tabulate(size, size, lambda i, j: ONE if i == j else ZERO)


def dimension(value: Number) -> int:
    whole = integer(value)
    if whole is None or whole < 0:
        raise Undefined("the size of a matrix is not a natural number")
    if whole > 1000:
        raise OutOfReach("a matrix is too large")
    return whole
