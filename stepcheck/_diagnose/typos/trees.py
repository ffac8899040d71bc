"""Find the places in a formula where a typo can stand, and put something else there.

Nothing is evaluated until `settled`: most candidates are thrown out at their first number, and
SymPy's automatic simplification would cost more than that number does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, zip_longest

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model.inert import is_random_symbol
from stepcheck._model.nodes import Draw, Formal, Maximum, Root
from stepcheck._model.quantity import MatrixQuantity, Quantity

Path = tuple[int, ...]  # positions in `args`, from the top

# What SymPy raises on a formula that has no meaning: i < 0, or matrices of different shapes.
UNBUILDABLE = (
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    *(NotImplementedError, sympy.PoleError),  # of an O(·) whose leading term it cannot find
)

_SHAPED = (sympy.MatrixSymbol, sympy.Identity, sympy.OneMatrix, sympy.ZeroMatrix)
# The values of a coin, which `sympy.stats` fills in where the author gave none.
_DEFAULT_PARAMETERS = {("succ", S.One), ("fail", S.Zero)}


class Role(Enum):
    WHOLE = auto()  # a side, a summand, an entry of a matrix, what a known function is applied to
    ARGUMENT = auto()  # of one of the author's quantities
    TERM = auto()
    FACTOR = auto()
    BASE = auto()  # of a power, an inverse or a transpose
    EXPONENT = auto()
    BOUND = auto()  # an end of a sum, product or integral
    INDEX = auto()  # of a sequence, or the order of a derivative or a moment
    ORDER = auto()  # what stands in O(·), where signs and numbers mean nothing
    GAP = auto()  # what a root makes zero, as it does any multiple or power of it


@dataclass(frozen=True)
class Site:
    path: Path
    node: Expr
    role: Role
    bound: tuple[Symbol, ...] = ()  # the bound variables that may stand here
    counts: bool = False  # it is, or is part of, a whole number that serves as an index or an end


def sites(whole: Basic) -> Iterator[Site]:
    """Every subexpression, outermost first. The place that binds a variable is not one."""
    return _within(Site((), whole, Role.WHOLE))


def _within(site: Site) -> Iterator[Site]:
    if isinstance(site.node, Expr) and site.role is not Role.GAP:
        yield site
    for steps, role, binds in _children(site.node):
        node = at(site.node, steps)
        counts = role in (Role.ARGUMENT, Role.BOUND, Role.INDEX) and bool(node.is_integer)
        counts |= site.counts and role in (Role.TERM, Role.FACTOR)
        yield from _within(Site(site.path + steps, node, role, site.bound + binds, counts))


def _children(node: Basic) -> list[tuple[Path, Role, tuple[Symbol, ...]]]:
    positions = range(len(node.args))
    if is_random_symbol(node):
        return [(steps, Role.WHOLE, ()) for steps in _parameters(node)]
    if type(node).__name__ in ("Moment", "CentralMoment"):
        return [((i,), Role.INDEX if i == 1 else Role.WHOLE, ()) for i in positions]
    match node:
        case Root():
            return [((0, i), Role.GAP, tuple(node.variables)) for i in range(len(node.body))]
        case Maximum():
            body = (0,), Role.WHOLE, tuple(node.variables)
            return [body, *(((i,), Role.BOUND, ()) for i in positions[2:])]
        case Formal():
            return [((0,), Role.WHOLE, tuple(x for x in node.variables if x.is_Symbol))]
        case sympy.Order():
            return [((0,), Role.ORDER, ())]
        case ExprWithLimits():
            variables = tuple(limit[0] for limit in node.limits)
            ends = [
                ((i, j), Role.BOUND, variables[i:])
                for i in positions[1:]
                for j in range(1, len(node.args[i]))
            ]
            return [((0,), Role.WHOLE, variables), *ends]
        case sympy.Limit():
            return [((0,), Role.WHOLE, (node.args[1],)), ((2,), Role.BOUND, ())]
        case sympy.Subs():
            return [((0,), Role.WHOLE, tuple(node.variables)), ((2,), Role.WHOLE, ())]
        case sympy.Derivative():
            return [((0,), Role.WHOLE, ()), *(((i, 1), Role.INDEX, ()) for i in positions[1:])]
        case sympy.Indexed():
            return [((i,), Role.INDEX, ()) for i in positions[1:]]
        case Draw():
            law = [((0, *steps), role, ()) for steps, role, _ in _children(node.args[0])]
            return [*law, *(((i,), Role.INDEX, ()) for i in positions[1:])]
        case sympy.DiracDelta():
            return [((i,), Role.INDEX if i else Role.WHOLE, ()) for i in positions]
        case MatrixElement():
            free = [i for i, length in enumerate(node.parent.shape, start=1) if length != 1]
            return [((0,), Role.FACTOR, ()), *(((i,), Role.INDEX, ()) for i in free)]
        case sympy.BlockMatrix():
            return [((0, 2), Role.WHOLE, ())]
        case sympy.Inverse() | sympy.Transpose() | sympy.Adjoint():
            return [((0,), Role.BASE, ())]
        case MatrixQuantity():
            return [((0, *steps), role, ()) for steps, role, _ in _children(node.args[0])]
        case sympy.ImmutableDenseMatrix():
            return [((2,), Role.WHOLE, ())]
        case sympy.Heaviside():
            return [((0,), Role.WHOLE, ())]
        case Quantity():
            return [((i,), Role.ARGUMENT, ()) for i in positions]
        case Pow() | sympy.MatPow():
            return [((0,), Role.BASE, ()), ((1,), Role.EXPONENT, ())]
    if isinstance(node, (*_SHAPED, sympy.MatrixBase, sympy.Lambda, sympy.Set)):
        return []
    role = Role.TERM if isinstance(node, Add) else Role.FACTOR if isinstance(node, Mul) else None
    return [((i,), role or Role.WHOLE, ()) for i in positions]


def _parameters(variable: Basic) -> list[Path]:
    """Those of a random variable's distribution, which stands in its probability space."""
    if len(variable.pspace.args) < 2:
        return []
    path: Path = (1, 1)
    if type(at(variable, path)).__name__ == "CompoundDistribution":
        path += (0,)
    law = at(variable, path)
    named = zip_longest(getattr(law, "_argnames", ()), law.args)
    return [(*path, i) for i, pair in enumerate(named) if pair not in _DEFAULT_PARAMETERS]


def is_name(term: Basic) -> bool:
    """Whether it is written as one symbol or number, whatever SymPy keeps inside it."""
    return bool(
        term.is_Atom or isinstance(term, (*_SHAPED, sympy.IndexedBase)) or is_random_symbol(term)
    )


def at(node: Basic, path: Path) -> Basic:
    for position in path:
        node = node.args[position]
    return node


def along(node: Basic, path: Path) -> list[Basic]:
    """`node`, and each part of it on the way down to the one at `path`."""
    return list(accumulate(path, lambda part, position: part.args[position], initial=node))


def declared_at(node: Basic, path: Path) -> int | None:
    """The depth of the innermost random variable into whose distribution `path` leads."""
    depths = (i for i, part in enumerate(along(node, path)[:-1]) if is_random_symbol(part))
    return max(depths, default=None)


def replaced(node: Basic, path: Path, new: Basic) -> Basic:
    """`node` with `new` at `path`, and nothing simplified."""
    if not path:
        return new
    arguments = list(node.args)
    arguments[path[0]] = replaced(arguments[path[0]], path[1:], new)
    if isinstance(node, MatrixElement) and arguments[0].shape != node.parent.shape:
        raise ValueError("an entry of a matrix of another shape")
    if node.is_Mul and not node.is_Matrix:
        return product(*arguments)
    return inert(node.func, *arguments)


def inert(kind: type, *arguments: Basic) -> Basic:
    """An operation that is left as it is written."""
    eager = kind in (Add, Mul, Pow) or issubclass(kind, sympy.Function | Relational)
    return kind(*arguments, evaluate=False) if eager else kind(*arguments)


def settled(draft: Basic, original: Basic) -> Basic:
    """What SymPy would have built from the text of `draft`. What `original` has is left alone."""
    kept = _subtrees(original)

    def settle(node: Basic) -> Basic:
        if node in kept or not node.args:
            return node
        arguments = [settle(argument) for argument in node.args]
        if isinstance(node, sympy.MatMul | sympy.MatAdd | sympy.MatPow | sympy.Transpose):
            return node.func(*arguments).doit(deep=False)
        if hasattr(node, "_argnames") and hasattr(node, "check"):
            node.check(*arguments)  # a distribution refuses a parameter that is plainly wrong
        return node.func(*arguments)

    return settle(draft)


@lru_cache(maxsize=256)
def _subtrees(term: Basic) -> frozenset[Basic]:
    return frozenset(sympy.preorder_traversal(term))


@lru_cache(maxsize=20_000)
def size(term: Basic) -> int:
    """About how many symbols it takes to write `term`."""
    if term.is_Rational:
        return 1 + int(term.q != 1) + int(term.p < -1)
    if is_name(term):
        return 1
    return sum(map(size, term.args)) + (not term.is_Mul and not isinstance(term, sympy.Tuple))


@lru_cache(maxsize=20_000)
def content(term: Basic) -> int:
    """How many names stand in `term`, of variables and of functions. Numbers do not count."""
    if is_name(term) or not term.args:
        return int(not (term.is_Number or is_zero(term)))
    marks = (sympy.Tuple, sympy.MatPow, sympy.Transpose, sympy.Adjoint)
    plain = term.is_Add or term.is_Mul or term.is_Pow or isinstance(term, marks)
    return sum(map(content, term.args)) + (not plain)


def is_zero(term: Basic) -> bool:
    return term is S.Zero or isinstance(term, sympy.ZeroMatrix)


def factors_of(term: Expr) -> list[Expr]:
    return list(term.args) if isinstance(term, Mul) else [term]


def product(*factors: Expr) -> Expr:
    kept = [factor for factor in factors if factor is not S.One]
    if len(kept) < 2:
        return kept[0] if kept else S.One
    return inert(sympy.MatMul if any(factor.is_Matrix for factor in kept) else Mul, *kept)


def total(*terms: Expr) -> Expr:
    kept = [term for term in terms if term is not S.Zero]
    if len(kept) < 2:
        return kept[0] if kept else S.Zero
    return inert(sympy.MatAdd if kept[0].is_Matrix else Add, *kept)


def power(base: Expr, exponent: Expr) -> Expr:
    if exponent is S.One or exponent is S.Zero:
        return base if exponent is S.One else base**0 if base.is_Matrix else S.One
    return inert(sympy.MatPow if base.is_Matrix else Pow, base, exponent)


def scaled(term: Expr, ratio: Expr) -> Expr:
    """`ratio` times `term`. A rational ratio goes into the coefficient, where there is one."""
    if term.is_Number:
        return term * ratio
    factors = factors_of(term)
    numbers = [i for i, factor in enumerate(factors) if factor.is_Rational]
    if not (numbers and ratio.is_Rational):
        return product(ratio, *factors)
    # A manuscript keeps the sign apart from the number.
    factors[numbers[0] if ratio is S.NegativeOne else numbers[-1]] *= ratio
    return product(*factors)


def negated(term: Expr) -> Expr:
    return scaled(term, S.NegativeOne)


def shifted(term: Expr, offset: int) -> Expr:
    if term.is_Number:
        return term + offset
    terms = list(term.args) if isinstance(term, Add) else [term]
    for i, constant in enumerate(terms):
        if constant.is_Rational:
            return total(*terms[:i], constant + offset, *terms[i + 1 :])
    return total(*terms, S(offset))
