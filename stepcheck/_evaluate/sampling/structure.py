"""Matrices that are generic within what the hypotheses say of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import sympy
from flint import fmpq
from sympy import Adjoint, Basic, Expr, Identity, Inverse, MatrixSymbol, Q, Transpose
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame
from stepcheck._evaluate.compile.matrix_nodes import adjoint
from stepcheck._evaluate.functions.elementary import part
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.matrices import Matrix, identity, tabulate
from stepcheck._evaluate.numbers.values import HALF, ONE, ZERO, midpoint
from stepcheck._evaluate.sampling.linear import degrees, solved
from stepcheck._model.binding import free_variables
from stepcheck._model.inert import replaced
from stepcheck._model.meanings.predicates import subjects
from stepcheck._model.nodes import BoundMatrix

Mirror = Callable[[Matrix], Matrix]

_MIRRORS: dict[type, Mirror] = {Transpose: Matrix.transpose, Adjoint: adjoint}


@dataclass
class Shape:
    """How to make, from a matrix with free entries, one that meets the hypotheses."""

    is_real: bool = False
    is_definite: bool = False
    symmetry: tuple[Mirror, int] | None = None
    isometry: Mirror | None = None
    formula: Code | None = None
    spectrum: Sequence[Value] = ()  # the roots of a polynomial that it meets, as a projector does
    # The gaps of the equations that are linear in it, as functions of its value.
    linear: list[Callable[[Matrix, Frame], Matrix]] = field(default_factory=list)
    needs: set[MatrixSymbol] = field(default_factory=set)

    def __call__(self, free: Matrix, reflected: bool, frame: Frame) -> Matrix:
        if self.formula is not None:
            return self.formula(frame)  # type: ignore[no-any-return]
        if self.is_real:
            free = free.each(lambda entry: part("re", entry))
        if self.isometry is not None:
            return _isometric(free, self.isometry, reflected)
        if self.spectrum:
            return self._diagonalisable(free, reflected)
        if self.is_definite:
            shift = identity(free.shape[0]) * (ONE if free.determinant() == 0 else ZERO)
            free = adjoint(free) * free + shift + (free + adjoint(free) * -ONE) * HALF
        if not self.linear:
            return self._symmetric(free)

        def gaps(trial: Matrix) -> list[Value]:
            return [x for gap in self.linear for x in gap(self._symmetric(trial), frame).entries]

        return self._symmetric(solved(gaps, free))

    def _diagonalisable(self, free: Matrix, reflected: bool) -> Matrix:
        def eigenvalue(i: int, j: int) -> Value:
            choice = int(midpoint(free.rows[i][i]).p) % len(self.spectrum)
            return self.spectrum[choice] if i == j else ZERO

        size = free.shape[0]
        if self.symmetry is None:
            basis = free + identity(size) * fmpq(1, 7)  # so that equal entries give a basis too
        else:
            basis = _isometric(free, self.symmetry[0], reflected)
        found: Matrix = basis * tabulate(size, size, eigenvalue) * basis.inverse()
        return found

    def _symmetric(self, free: Matrix) -> Matrix:
        if self.symmetry is None:
            return free
        mirror, sign = self.symmetry
        return (free + mirror(free) * sign) * HALF


def _isometric(free: Matrix, mirror: Mirror, reflected: bool) -> Matrix:
    """Part of Cayley's transform, which is rational. It has no eigenvalue −1 unless reflected."""
    (height, width), size = free.shape, max(free.shape)
    square = tabulate(
        size, size, lambda i, j: free.rows[i][j] if i < height and j < width else ZERO
    )
    skew, unit = square + mirror(square) * -ONE, identity(size)
    turned = (unit + skew * -ONE) * (unit + skew).inverse()
    first = -ONE if reflected else ONE
    return tabulate(height, width, lambda i, j: turned.rows[i][j] * (ONE if j else first))


class Structures:
    def __init__(self, given: Sequence[Basic], compiler: Compiler) -> None:
        self._compiler = compiler
        self.shapes: dict[MatrixSymbol, Shape] = {}
        for matrix in subjects(given, Q.real_elements):
            self._shape(matrix).is_real = True
        for matrix in subjects(given, Q.positive_definite):
            self._shape(matrix).is_definite = True
        equations = [h for h in given if isinstance(h, sympy.Eq) and h.lhs.is_Matrix]
        equations = [each for each in equations if _matrices(each) and not self._names_a_kind(each)]
        equations = [each for each in equations if not self._fixes_a_spectrum(each)]
        # Those that no generic matrix is made for.
        self.unmet = [each for each in equations if not (self._defines(each) or self._binds(each))]
        self.unmet += [h for h in given if isinstance(h, sympy.Eq) and self._is_met_by_luck(h)]

    def _shape(self, matrix: Basic) -> Shape:
        return self.shapes.setdefault(matrix, Shape())

    def _is_met_by_luck(self, equation: sympy.Eq) -> bool:
        """No entry of an orthogonal matrix can be moved alone, to meet an equation on numbers."""
        read = [m for entry in equation.atoms(MatrixElement, sympy.Trace) for m in _matrices(entry)]
        is_rigid = all(self._shape(each).isometry for each in _matrices(equation))
        is_fixed = all(variable.is_integer for variable in free_variables(equation))
        return bool(read) and is_rigid and is_fixed and not equation.lhs.is_Matrix

    def _names_a_kind(self, equation: sympy.Eq) -> bool:
        matrix, *others = _matrices(equation)
        shape, sides = self._shape(matrix), {side.doit() for side in equation.args}
        for kind, mirror in () if others else _MIRRORS.items():
            image = kind(matrix)
            symmetries = {1: [{matrix, image}], -1: [{matrix, -image}, {image, -matrix}]}
            isometries = [{p, Identity(p.rows)} for p in (image * matrix, matrix * image)]
            isometries += [{image, Inverse(matrix)}] if matrix.is_square else []
            for sign, forms in symmetries.items():
                if (
                    sides in forms
                    and not shape.isometry
                    and shape.symmetry in (None, (mirror, sign))
                ):
                    shape.symmetry = mirror, sign
                    return True
            if sides in isometries and not shape.symmetry and shape.isometry in (None, mirror):
                shape.isometry = mirror
                return True
        return False

    def _fixes_a_spectrum(self, equation: sympy.Eq) -> bool:
        matrix, *others = _matrices(equation)
        shape, x = self._shape(matrix), sympy.Dummy()
        gap = _as_number(equation.lhs, matrix, x) - _as_number(equation.rhs, matrix, x)
        is_taken = shape.isometry or shape.spectrum or shape.is_definite
        if others or is_taken or (shape.symmetry and shape.symmetry[1] < 0):
            return False
        if gap.free_symbols != {x} or not gap.is_polynomial(x):
            return False
        roots = sympy.Poly(gap, x).ground_roots()
        if len(roots) != sympy.degree(gap, x) or not all(root.is_Rational for root in roots):
            return False
        shape.spectrum = [fmpq(root.p, root.q) for root in sorted(roots)]
        return True

    def _may_follow(self, matrix: MatrixSymbol, equation: Basic) -> bool:
        """Whether it can be chosen after the others in the equation."""
        pending, seen = set(_matrices(equation)) - {matrix}, set()
        while pending:
            seen |= pending
            pending = {inner for each in pending for inner in self._shape(each).needs} - seen
        shape = self._shape(matrix)
        return matrix not in seen and not (shape.formula or shape.isometry or shape.spectrum)

    def _defines(self, equation: sympy.Eq) -> bool:
        for matrix, formula in (equation.args, equation.args[::-1]):
            if matrix in _matrices(equation) and not formula.has(matrix):
                shape = self._shape(matrix)
                is_plain = not (shape.linear or shape.symmetry or shape.is_definite)
                if is_plain and self._may_follow(matrix, equation):
                    shape.formula, shape.needs = (
                        self._compiler.code(formula),
                        set(_matrices(formula)),
                    )
                    return True
        return False

    def _binds(self, equation: sympy.Eq) -> bool:
        gap = sympy.MatAdd(equation.lhs, sympy.MatMul(-1, equation.rhs))
        found = {matrix: degrees(gap, matrix) for matrix in _matrices(gap)}
        choices = [m for m, d in found.items() if d and max(d) == 1 and self._may_follow(m, gap)]
        if not choices:
            return False

        def rank(matrix: Expr) -> tuple[bool, ...]:
            """A vector is the natural unknown, unless it could only be zero."""
            shape, is_homogeneous = self._shape(matrix), found[matrix] == {1}
            is_vector = 1 in matrix.shape
            return (
                shape.is_definite,
                is_homogeneous,
                is_vector == is_homogeneous,
                bool(shape.linear),
            )

        matrix = min(choices, key=rank)
        trial = BoundMatrix(matrix.name, *matrix.shape)
        slot, code = self._compiler.slot(trial), self._compiler.code(replaced(gap, {matrix: trial}))
        self._shape(matrix).linear.append(lambda value, frame: code(frame | {slot: value}))
        self._shape(matrix).needs |= set(_matrices(gap)) - {matrix}
        return True


def _as_number(term: Basic, matrix: Basic, x: Expr) -> Expr:
    """A polynomial in `matrix` as one in x. Any other matrix becomes an unknown."""
    if not term.is_Matrix or term == matrix:
        return x if term == matrix else term
    if isinstance(term, Identity | sympy.ZeroMatrix):
        return sympy.S(int(isinstance(term, Identity)))
    kinds = {sympy.MatAdd: sympy.Add, sympy.MatMul: sympy.Mul, sympy.MatPow: sympy.Pow}
    if type(term) not in kinds:
        return sympy.Dummy()
    return kinds[type(term)](*(_as_number(part, matrix, x) for part in term.args))


def _matrices(term: Basic) -> list[MatrixSymbol]:
    return sorted((m for m in term.atoms(MatrixSymbol) if not isinstance(m, BoundMatrix)), key=str)
