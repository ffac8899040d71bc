"""The expressions that SymPy lacks. They hold their parts, and compute nothing."""

from functools import cached_property
from typing import Any, ClassVar

from sympy import Basic, Expr, MatrixExpr, MatrixSymbol, S, Symbol, Tuple, sympify
from sympy.core.symbol import Str
from sympy.matrices.expressions.matexpr import MatrixElement


class BoundVariable(Symbol):  # type: ignore[misc]
    """What admission makes of a bound symbol. It prints as the author's did."""


class BoundMatrix(MatrixSymbol):  # type: ignore[misc]
    """The same for a matrix."""

    level = 0  # of one that a witness has made, which an audit puts through admission


class Binder(Basic):  # type: ignore[misc]
    """Its variables are bound in its first part, and not in those that follow them."""

    def __new__(cls, body: Any, variables: Any, *others: Any) -> Any:
        return Basic.__new__(cls, sympify(body), Tuple(*variables), *map(sympify, others))

    @property
    def body(self) -> Any:
        return self.args[0]

    @property
    def variables(self) -> Tuple:
        return self.args[1]

    @property
    def free_symbols(self) -> set[Basic]:
        return set(self._free)

    @cached_property
    def _free(self) -> set[Basic]:
        """SymPy asks for them whenever it compares a Subs."""
        inner = {s for s in self.body.free_symbols if not s.has(*self.variables)}
        return inner.union(*(part.free_symbols for part in self.args[2:]))

    def _eval_subs(self, old: Basic, new: Basic) -> Basic | None:
        if old not in self.variables:
            return None
        return self.func(*self.args[:2], *(part._subs(old, new) for part in self.args[2:]))

    def doit(self, **_: object) -> Basic:
        return self


class _Number(Expr):  # type: ignore[misc]
    is_commutative = True
    is_number = False  # or SymPy would try to evaluate it while a formula is being built


class _Matrix(MatrixExpr):  # type: ignore[misc]
    def _entry(self, row: Expr, column: Expr, **_: object) -> Expr:
        return MatrixElement(self, row, column)


class Root(Binder, _Number):
    """(gaps, unknowns, ranges, position): one unknown of the only solution in the open ranges."""

    is_real = True

    @property
    def ranges(self) -> Tuple:
        return self.args[2]

    @property
    def position(self) -> int:
        return int(self.args[3])


class Maximum(Binder, _Number):
    """(body, (variable,), low, high): the greatest value that the body takes in the range."""

    is_real = True
    direction: ClassVar[int] = 1


class Minimum(Maximum):
    direction = -1


class Formal(Binder, _Number):
    """(body, variables): it is never evaluated, but only compared with another of its kind."""


class FormalIntegral(Formal):
    """Over all real values. It need not converge."""


class Extremum(Formal):
    """The value of the body at some stationary point."""


class Draw(_Number):
    """(variable, *indices): one of many independent copies of a random variable."""

    def _eval_is_extended_real(self) -> bool | None:
        return self.args[0].is_extended_real  # type: ignore[no-any-return]

    def _eval_is_integer(self) -> bool | None:
        return self.args[0].is_integer  # type: ignore[no-any-return]


class Unstated(_Number):
    """An end of a range that a manuscript leaves to its text. The lower one may name a set."""


# The rest are made by admission alone.


class Average(Binder, _Number):
    """((body, weight), (variable,), low, high): over an integer variable a sum, else an integral.

    If the body has `Draw`s of the variable, it is over all of them. An `ARBITRARY` weight stands
    for any distribution, and the variable then numbers its outcomes.
    """

    @property
    def function(self) -> Expr:
        return self.body[0]

    @property
    def weight(self) -> Expr:
        return self.body[1]

    @property
    def is_arbitrary(self) -> bool:
        return bool(self.weight == ARBITRARY)


ARBITRARY = Str("arbitrary")


class Remainder(Binder, _Number):
    """((difference, order), (variable,), point, sides): zero if difference = O(order) there.

    Otherwise it has no value. A side is 1 for "from above", and −1 for "from below".
    """


class VectorIntegral(Binder, _Number):
    """(body, (vector,)): over all real values of every entry."""


class Gradient(Binder, _Matrix):
    """(body, (variable,), place): a derivative in which the body or the variable is a matrix.

    Between two vectors, the variable numbers the rows, as in SymPy.
    """

    @property
    def shape(self) -> tuple[Expr, Expr]:
        (variable,) = self.variables
        if variable.is_Matrix and self.body.is_Matrix:
            return variable.rows, self.body.rows
        return (variable if variable.is_Matrix else self.body).shape  # type: ignore[no-any-return]


class Basis(MatrixExpr):  # type: ignore[misc]
    """(size, index): the column with a single 1, so that an entry is a product too."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0], S.One


class Provided(_Number):
    """(value, condition): it has no value where the condition fails."""


class MatrixProvided(_Matrix):
    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].shape  # type: ignore[no-any-return]


def provided(value: Expr, *conditions: Basic) -> Expr:
    for condition in conditions:
        if condition is not S.true:
            value = (MatrixProvided if value.is_Matrix else Provided)(value, condition)
    return value
