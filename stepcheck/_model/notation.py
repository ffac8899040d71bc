"""The few constructs that an author cannot write in stock SymPy."""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Add, Basic, Eq, Expr, Integral, MatrixSymbol, S, Symbol, Tuple, exp, pi, sqrt

from stepcheck._model import terms
from stepcheck._model.caller import malformed
from stepcheck._model.inert import is_random_symbol
from stepcheck._model.meanings.averages import randoms
from stepcheck._model.meanings.sorts import number
from stepcheck._model.nodes import Draw, Extremum, FormalIntegral, Maximum, Minimum, Root

_WHOLE_LINE = (S.NegativeInfinity, S.Infinity)


def Dz(body: object, z: Symbol) -> Expr:
    """The average of `body` over a standard normal `z`, as an integral. It prints as ∫Dz."""
    density = exp(-(_variable(z, "Dz") ** 2) / 2) / sqrt(2 * pi)
    return Integral(terms.expression(body) * density, (z, *_WHOLE_LINE))


def root(equation: object, unknown: object, between: object = None) -> Expr | tuple[Expr, ...]:
    """The only real solution strictly `between` two ends. It has no value if there are 0 or 2.

    An expression stands for the equation that it is zero. Lists of equations, unknowns and ranges
    give a tuple.
    """
    is_system = isinstance(unknown, Sequence)
    equations, unknowns = (_listed(each) if is_system else [each] for each in (equation, unknown))
    ranges = [None] * len(unknowns) if between is None else _listed(between)
    ranges = ranges if is_system else [between]
    if not 0 < len(equations) == len(set(unknowns)) == len(unknowns) == len(ranges):
        raise malformed(
            "root() needs one equation and one range for each unknown.",
            "Write root([Eq(...), Eq(...)], [x, y], between=[(0, 1), (0, oo)]).",
        )
    variables = [_variable(each, "root") for each in unknowns]
    parts = Tuple(*map(_gap, equations)), variables, Tuple(*map(_range, variables, ranges))
    roots = tuple(Root(*parts, position) for position in range(len(variables)))
    return roots if is_system else roots[0]


def maximum(body: object, variable: Symbol, between: object = None) -> Expr:
    """The greatest value of `body` in a range, finite ends included. It must be attained."""
    ends = _range(_variable(variable, "maximum"), between)
    return Maximum(terms.expression(body), [variable], *ends)


def minimum(body: object, variable: Symbol, between: object = None) -> Expr:
    """The least value of `body` in a range, finite ends included. It must be attained."""
    ends = _range(_variable(variable, "minimum"), between)
    return Minimum(terms.expression(body), [variable], *ends)


def formal_integral(body: object, *variables: Expr) -> Expr:
    """The integral of `body` over all real values of these symbols and matrices, as physics has it.

    It need not converge, and is never evaluated. Two of them are compared under the integral sign.
    """
    over = _distinct(variables, "formal_integral")
    for x in (each for each in over if each.is_Symbol and _has_sign(each)):
        raise malformed(
            f"formal_integral() runs over all real {x}, but {x} is declared to have a sign.",
            "Declare it with real=True alone, and write its range with Heaviside.",
        )
    return FormalIntegral(number(terms.expression(body)), over)


def extremum(body: object, *variables: Expr) -> Expr:
    """The value of `body` at a point where it is stationary in these symbols and matrices.

    It does not say at which, and so is never evaluated. It prints as extr.
    """
    return Extremum(number(terms.expression(body)), _distinct(variables, "extremum"))


def _has_sign(symbol: Symbol) -> bool:
    return bool(symbol.is_nonnegative or symbol.is_nonpositive)


def _distinct(variables: Sequence[Expr], name: str) -> list[Expr]:
    over = [each if isinstance(each, MatrixSymbol) else _variable(each, name) for each in variables]
    if not 0 < len(over) == len({each.name for each in over}):
        raise malformed(
            f"{name}() needs variables with different names.", f"Write {name}(f, x, y)."
        )
    return over


@dataclass(frozen=True)
class Family:
    """Made by `iid`."""

    _variable: Expr

    def __getitem__(self, indices: object) -> Expr:
        places = [terms.expression(i) for i in (indices if type(indices) is tuple else [indices])]
        if not all(place.is_integer for place in places):
            raise malformed(
                f"An index of the family {self._variable} is not known to be an integer.",
                'Declare it with Symbol("i", integer=True).',
            )
        return Draw(self._variable, *places)

    __iter__ = None  # or Python would count through it for ever


def iid(variable: Expr) -> Family:
    """Independent copies `x[i]` or `x[i, j]` of a `sympy.stats` variable."""
    if not is_random_symbol(variable):
        raise malformed(
            f"iid() needs a random variable, and got {variable}.",
            'Write x = iid(Normal("x", 0, 1)), with Normal from sympy.stats.',
        )
    if randoms(variable.pspace):
        raise malformed(
            f"The law of {variable} has a random parameter, which its copies may or may not share.",
            "Write the copies through a variable with a fixed law, such as M + Z[i].",
        )
    return Family(variable)


def _listed(items: object) -> list[object]:
    return list(items) if isinstance(items, Sequence) else [items]


def _variable(symbol: object, name: str) -> Symbol:
    if not isinstance(symbol, Symbol) or symbol.is_integer:
        raise malformed(
            f"{name}() needs a symbol for a real variable, and got {symbol}.",
            'Declare it with Symbol("x", real=True).',
        )
    return symbol


def _gap(equation: object) -> Basic:
    if isinstance(equation, Eq):
        return equation.lhs if equation.rhs == 0 else Add(equation.lhs, -equation.rhs)
    if isinstance(equation, bool) or equation in (S.true, S.false):
        raise malformed(
            f"The equation of root() is the bare truth value {equation}.",
            "Write Eq(a, b, evaluate=False), or a - b.",
        )
    return terms.expression(equation)


def _range(variable: Symbol, between: object) -> Tuple:
    match between:
        case None:
            low = S.Zero if variable.is_nonnegative else S.NegativeInfinity
            return Tuple(low, S.Zero if variable.is_nonpositive else S.Infinity)
        case (low, high):
            return Tuple(terms.expression(low), terms.expression(high))
    raise malformed(f"between={between!r} is not a range.", "Give its ends: between=(0, oo).")
