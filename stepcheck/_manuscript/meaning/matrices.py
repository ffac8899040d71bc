"""Vectors and matrices, whose shapes a manuscript seldom gives.

A link is first tried with numbers in their place: what is false for 1 × 1 matrices is false. To
pass, it must hold for the most general shapes that its products and sums allow.
"""

import re
from collections.abc import Callable
from functools import partial, reduce
from itertools import count, pairwise

import sympy
from sympy import Basic, Expr, Indexed, MatrixSymbol, S, Symbol

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.notation import Role, is_unit, role_of
from stepcheck._manuscript.step import ManuscriptStep, Nature
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.statement import Relation, Statement

OF_NUMBERS: dict[Role | None, Callable[..., Expr]] = {
    **dict.fromkeys(
        (Role.DOT, Role.TRANSPOSE, Role.TRACE, Role.DETERMINANT),
        lambda *values: written.multiply(values),
    ),
    Role.INVERSE: written.reciprocal,
    Role.NORM: partial(written.apply, sympy.Abs),
}
_CAPITAL = re.compile(r"[A-Z]")
_USUALLY_OPERATOR = re.compile("rho|gamma")  # under a trace
_ONE = 0  # the size that is known to be 1
Shape = tuple[int, int] | None  # None for a number


def matrix_names(step: ManuscriptStep, link: Basic) -> frozenset[str]:
    """Those that are bold or are said to be matrices, and plain ones that are used as such."""
    names = written.mentioned(link)
    said = step.having(Nature.VECTOR, Nature.MATRIX, Nature.SYMMETRIC)
    found = {n for n in names if notation.is_vector_name(n) or n.removesuffix("[]") in said}
    marked = notation.parts_in_role(link, *filter(None, OF_NUMBERS))
    marked = [part for part in marked if role_of(part) is not Role.INVERSE]
    operands = (operand for part in marked for operand in part.args)
    if plain := [
        x for x in operands if not notation.has_vectors(x) and role_of(x) is not Role.MATRIX
    ]:
        found |= {name for name in notation.names(link) if _CAPITAL.match(name)}
        found = found.union(*map(_last_letters, plain))
        traces = sympy.Tuple(*notation.parts_in_role(link, Role.TRACE))
        found |= set(filter(_USUALLY_OPERATOR.match, written.mentioned(traces)))
    found |= _beside_entries(link)
    # x̂p̂ and p̂x̂ are operators.
    products = ([written.key_of(f) or "" for f in p.args] for p in link.atoms(sympy.Mul))
    pairs = {pair for product in products for pair in pairwise(product)}
    found |= {a for a, b in pairs if a != b and (b, a) in pairs and "hat" in a and "hat" in b}
    if found:
        # In xᵀAy, y is a vector.
        for product in link.atoms(sympy.Mul):
            factors = [f for f in product.args if not (f.is_Pow and f.exp.is_negative)]
            if any(role_of(factor) is Role.TRANSPOSE for factor in factors[:-1]):
                last = (t for t in sympy.Add.make_args(factors[-1]) if not role_of(t))
                found |= {written.key_of(t) or "" for t in last if not notation.has_vectors(link)}
    return frozenset(found - {""} - step.having(Nature.CONSTANT).keys() | (said.keys() & names))


def _last_letters(term: Expr) -> set[str]:
    """The x and y of ax + by."""
    last = (sympy.Mul.make_args(each)[-1] for each in sympy.Add.make_args(term))
    return {written.key_of(factor) or "" for factor in last if not role_of(factor)}


def _beside_entries(link: Basic) -> set[str]:
    """In a link with a matrix by its entries, the capitals that stand in none of them."""
    arrays = sympy.Tuple(*notation.parts_in_role(link, Role.MATRIX))
    outside = notation.names(link) - notation.names(arrays) if arrays else ()
    return {name for name in outside if _CAPITAL.match(name)}


def column_names(step: ManuscriptStep, link: Basic) -> frozenset[str]:
    """Which of its matrices have one column: small letters, and what is multiplied as a vector."""
    names, said = matrix_names(step, link), step.having(Nature.VECTOR, Nature.MATRIX)
    found = {name for name in names if not _CAPITAL.match(name)}
    if notation.has_role(link, Role.DOT, Role.CROSS):
        is_physics = not notation.has_role(link, Role.TRANSPOSE, Role.INVERSE, Role.MATRIX)
        found |= {name for name in names if is_physics and notation.is_vector_name(name)}
    told = {name: said[stem] for name in names if (stem := name.removesuffix("[]")) in said}
    return frozenset(found - told.keys() | {n for n in told if told[n].nature is Nature.VECTOR})


def is_linear(term: Basic, matrices: frozenset[str]) -> bool:
    """Whether no two matrices are multiplied. Then what holds for numbers holds entry by entry."""

    def is_matrix(part: Basic) -> bool:
        if isinstance(part, sympy.core.function.AppliedUndef) and not role_of(part):
            return part.name in matrices
        if notation.is_sealed(part) or role_of(part) in (Role.FUNCTION, Role.NORMAL):
            return role_of(part) is Role.ARRAY
        return written.key_of(part) in matrices or any(map(is_matrix, part.args))

    if notation.is_sealed(term) or role_of(term) is Role.NORMAL:
        return True
    if role_of(term) in (*OF_NUMBERS, Role.VARIANCE, Role.COVARIANCE) and is_matrix(term):
        return False
    if isinstance(term, Symbol) and is_unit(term.name):
        return not matrices
    if isinstance(term, sympy.Derivative) and any(map(is_matrix, term.args[1:])):
        return False
    if term.is_Mul and sum(map(is_matrix, term.args)) > 1:
        return False
    is_known_function = isinstance(term, sympy.Function) and not written.key_of(term)
    if (term.is_Pow or is_known_function or isinstance(term, sympy.Product)) and is_matrix(term):
        return False
    return all(is_linear(part, matrices) for part in term.args)


class Shapes:
    """A small letter is a column. Sizes are numbered, and two are one only where they must be."""

    def __init__(self, step: ManuscriptStep, matrices: frozenset[str]) -> None:
        self._matrices, self._step = matrices, step
        self._same: dict[int, int] = {}
        self._fresh = count(1)
        self._shapes: dict[object, tuple[int, int]] = {}
        self._symmetric: dict[MatrixSymbol, None] = {}
        self._units = count()
        self._building = False

    def lifted(self, statement: Statement) -> Statement:
        """With matrices that the engine knows. Raises Unreadable."""
        if sympy.Tuple(statement.lhs, statement.rhs).has(notation.CONSTANT, notation.REST):
            raise no_shapes()
        for _ in range(2):  # The sizes are settled by the first pass.
            self._units, self._symmetric = count(), {}
            (lhs, left), (rhs, right) = self._lift(statement.lhs), self._lift(statement.rhs)
            if S.Zero not in (lhs, rhs):
                self._equate(left, right)
            if not self._shapes:
                raise no_shapes()
            self._building = True
        if statement.relation is not Relation.EQUAL and (left or right):
            raise no_shapes()
        if left or right:
            zero = sympy.ZeroMatrix(*(lhs if left else rhs).shape)
            lhs, rhs = (zero if side is S.Zero else side for side in (lhs, rhs))
        given = (*statement.given, *map(sympy.Q.symmetric, self._symmetric))
        return Statement(lhs, statement.relation, rhs, given, wherever_defined=True)

    def _size(self, size: int) -> int:
        while size in self._same:
            size = self._same[size]
        return size

    def _join(self, first: int, second: int) -> None:
        low, high = sorted((self._size(first), self._size(second)))
        if low == _ONE != high:
            raise no_shapes()
        if low != high:
            self._same[high] = low

    def _equate(self, first: Shape, second: Shape) -> None:
        if (first is None) != (second is None):
            raise no_shapes()
        for sizes in zip(first or (), second or (), strict=True):
            self._join(*sizes)

    def _lengths(self, shape: tuple[int, int]) -> list[Expr]:
        sizes = map(self._size, shape)
        return [Symbol(f"size_{n}", integer=True, positive=True) if n else S.One for n in sizes]

    def _built(self, make: Callable[[], Expr]) -> Expr:
        return make() if self._building else S.One

    def _lift(self, term: Expr) -> tuple[Expr, Shape]:
        if self._matrices.isdisjoint(written.mentioned(term)) and not term.atoms(sympy.Function):
            return written.evaluated(term), None
        if isinstance(term, Symbol | Indexed):
            return self._letter(term)
        if written.key_of(term) in self._matrices or isinstance(term, OPERATIONS):
            raise no_shapes()
        if role_of(term) in (*notation.AVERAGES, Role.ARRAY, Role.ORDER, Role.DOT):
            raise no_shapes()
        if isinstance(term, sympy.core.function.AppliedUndef) and role_of(term) not in OF_NUMBERS:
            return written.real(term.name + str(term.args)), None
        parts = [self._lift(part) for part in term.args]
        if term.is_Mul:
            return reduce(self._product, parts)
        values, shapes = [value for value, _ in parts], [shape for _, shape in parts]
        if term.is_Add:
            for shape in shapes:
                self._equate(shapes[0], shape)
            return self._built(lambda: reduce(lambda a, b: a + b, values)), shapes[0]
        if shapes[0] is not None:
            return self._of_matrix(term, values[0], shapes[0])
        if any(shapes):
            raise no_shapes()
        return self._built(lambda: OF_NUMBERS.get(role_of(term), term.func)(*values)), None

    def _letter(self, term: Expr) -> tuple[Expr, Shape]:
        name = term.name if term.is_Symbol and not term.args else str(term)
        is_identity = is_unit(name) and name[0] == "I"
        key = next(self._units) if is_unit(name) else name
        is_symmetric = name in self._step.having(Nature.SYMMETRIC)
        if key not in self._shapes:
            said = self._step.having(Nature.VECTOR, Nature.MATRIX).get(name)
            is_wide = said.nature is Nature.MATRIX if said else _CAPITAL.match(name)
            rows = next(self._fresh)
            square = is_identity or is_symmetric
            self._shapes[key] = rows, rows if square else next(self._fresh) if is_wide else _ONE
        lengths = self._lengths(self._shapes[key])
        if is_unit(name):
            unit = sympy.Identity(lengths[0]) if is_identity else sympy.OneMatrix(*lengths)
            return unit, self._shapes[key]
        matrix = MatrixSymbol(name, *lengths)
        self._symmetric |= {matrix: None} if is_symmetric else {}
        return matrix, self._shapes[key]

    def _product(self, first: tuple[Expr, Shape], second: tuple[Expr, Shape]) -> tuple[Expr, Shape]:
        (a, left), (b, right) = first, second
        if left is None or right is None:
            return self._built(lambda: a * b), left or right
        self._join(left[1], right[0])
        if left[0] == right[1] == _ONE:
            return self._built(lambda: sympy.Trace(a * b)), None
        return self._built(lambda: a * b), (left[0], right[1])

    def _of_matrix(self, term: Expr, matrix: Expr, shape: tuple[int, int]) -> tuple[Expr, Shape]:
        role = role_of(term)
        if role is Role.TRANSPOSE:
            return self._built(lambda: matrix.T), (shape[1], shape[0])
        if shape[1] == _ONE and (role is Role.NORM or isinstance(term, sympy.Abs)):
            return self._built(lambda: sympy.sqrt(sympy.Trace(matrix.T * matrix))), None
        self._join(*shape)
        if term.is_Pow and term.exp.is_Integer:
            return self._built(lambda: matrix**term.exp), shape
        if role is Role.INVERSE:
            return self._built(lambda: matrix**-1), shape
        if role is Role.TRACE:
            return self._built(lambda: sympy.Trace(matrix)), None
        if role is Role.DETERMINANT or isinstance(term, sympy.Abs):
            return self._built(lambda: sympy.Determinant(matrix)), None
        raise no_shapes()


def refuse_the_complex(product: Basic, step: ManuscriptStep) -> None:
    said = step.having(Nature.COMPLEX)
    if product.has(S.ImaginaryUnit) or not written.mentioned(product).isdisjoint(said):
        raise Unreadable("inner products and norms are read only for real vectors")


def no_shapes() -> Unreadable:
    return Unreadable("it holds for numbers, but is not checked for its vectors and matrices")
