"""Write vectors and matrices out by their entries, so that a link is one between numbers.

This serves where matrices of any size do not: under sums, means and derivatives, beside a cross
product, and where the author gives the entries. A matrix is square: what holds for all square ones
holds for the others too, which are square ones with zeros.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from itertools import permutations, product

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Basic, Derivative, Expr, Indexed, IndexedBase, LeviCivita, S, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.meaning import matrices
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.notation import Role, role_of
from stepcheck._manuscript.step import ManuscriptStep, Nature
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.constructs import OPERATIONS, variables_of
from stepcheck._model.statement import Relation, Statement
from stepcheck._typeset import formula

SIZE = 3  # unless the link has a matrix with its entries
_LARGEST_DETERMINANT = 4
_OF_EACH_ENTRY = (Nature.COMPLEX, Nature.RANDOM, Nature.CONSTANT, Nature.VARIABLE, Nature.FUNCTION)
Entry = tuple[int, int]  # a row and a column, from 0
Array = NDArray[np.object_]  # with two axes. A number has one row and one column


def are_needed(link: Basic) -> bool:
    """Whether it has something that no single number can stand for."""
    return notation.has_role(link, Role.MATRIX, Role.CROSS)


def written_out(
    link: Statement, step: ManuscriptStep, entry: Entry | None = None
) -> tuple[Statement, ManuscriptStep]:
    """A statement for one entry or all, and the traits of the new letters. Raises Unreadable."""
    writer = _Writer(step, Tuple(link.lhs, link.rhs))
    left, right = writer(link.lhs), writer(link.rhs)
    if S.Zero in (link.lhs, link.rhs):
        left, right = np.broadcast_arrays(left, right)
    if left.shape != right.shape or (left.size > 1 and link.relation is not Relation.EQUAL):
        raise _no_shapes()
    if entry is not None:
        left, right = _column([left[entry]]), _column([right[entry]])
    # With a free factor on each entry, one equation says what all of them do.
    factors = _column([written.real(f"any_{n}") for n in range(left.size)])
    lhs, rhs = (_product(factors.T, a.reshape(-1, 1)) if a.size > 1 else a for a in (left, right))
    given = tuple(c for c in link.given if writer.names.isdisjoint(written.mentioned(c)))
    shared = (trait for trait in step.traits if trait.nature in _OF_EACH_ENTRY)
    traits = [replace(t, name=new) for t in shared for new in writer.entries_of(t.name)]
    varying = [new for name in step.varying for new in writer.entries_of(name)]
    scalars = replace(link, lhs=lhs.item(), rhs=rhs.item(), given=given)
    return scalars, replace(
        step,
        claims=(replace(step.claims[0], statement=scalars),),
        traits=(*step.traits, *traits),
        varying=(*step.varying, *varying),
    )


def entries_in(link: Statement, step: ManuscriptStep) -> list[Entry]:
    """Empty if its sides are numbers."""
    writer = _Writer(step, Tuple(link.lhs, link.rhs))
    rows, columns = max(writer(link.lhs).shape, writer(link.rhs).shape)
    return list(product(range(rows), range(columns))) if rows * columns > 1 else []


def in_words(link: Statement, step: ManuscriptStep) -> str:
    """What a pass has to say of it."""
    writer = _Writer(step, Tuple(link.lhs, link.rhs))
    shown = {n: formula(written.real(n.removesuffix("[]"))).text for n in sorted(writer.names)}
    shapes = [f"{text} is {writer.size} × {writer.width(name)}" for name, text in shown.items()]
    return "checked entry by entry" + (f", where {with_numbers(shapes)}" if shapes else "")


def with_numbers(shapes: Iterable[str]) -> str:
    return f"{', '.join(shapes)}, and any other letter is a number"


class _Writer:
    def __init__(self, step: ManuscriptStep, link: Basic) -> None:
        self._step, self._varied = step, written.operated_on(link)
        self.names = matrices.matrix_names(step, link)
        self._columns = matrices.column_names(step, link)
        calls = link.atoms(AppliedUndef)
        shapes = [_shape(matrix) for matrix in notation.parts_in_role(link, Role.MATRIX)]
        has_means = notation.has_role(link, *notation.AVERAGES)  # each becomes several sums
        self.size = max(map(max, shapes), default=SIZE - has_means)
        self._entries: dict[str, set[str]] = {}
        # What is integrated or summed over stays one point, and its entries are functions of it.
        slopes = {x.name for slope in link.atoms(Derivative) for x in variables_of(slope)}
        self._points = self._varied - slopes
        sealed = Tuple(*(call for call in calls if notation.is_sealed(call)))
        is_hidden = not self.names.isdisjoint(slopes & written.free_names(sealed))
        products = set(map(notation.about, notation.parts_in_role(link, Role.DOT)))
        # What holds for the determinants of one size need not hold for those of another.
        unfit = (Role.ARRAY, Role.ORDER) if shapes else (Role.ARRAY, Role.ORDER, Role.DETERMINANT)
        if is_hidden or len(products) > 1 or notation.has_role(link, *unfit):
            raise _no_shapes()

    def width(self, name: str) -> int:
        return 1 if name in self._columns else self.size

    def entries_of(self, name: str) -> list[str]:
        return sorted(self._entries.get(name, ()))

    def __call__(self, term: Expr) -> Array:
        role = role_of(term)
        if notation.is_sealed(term) or role is Role.NORMAL or not self._has_matrices(term):
            return _column([term])
        if written.key_of(term) and role in (None, Role.FUNCTION):
            return self._letter(term)
        if isinstance(term, OPERATIONS):
            return self._operation(term)
        if role is Role.INVERSE or (term.is_Pow and term.exp == -1):
            return self._inverse(term.args[0])
        if role in notation.AVERAGES:
            return self._average(term)
        parts = [self(part) for part in term.args]
        if term.is_Mul:
            return reduce(_product, parts)
        if term.is_Add:
            return _sum(parts)
        if role is Role.MATRIX and all(part.size == 1 for part in parts):
            return np.concatenate(parts).reshape(_shape(term))
        if role is Role.DOT:
            matrices.refuse_the_complex(term, self._step)
        if role in _OF_ARRAYS:
            return _OF_ARRAYS[role](*parts)
        if all(part.size == 1 for part in parts):
            return _column([written.rebuilt(term, [part.item() for part in parts])])
        if isinstance(term, sympy.Abs):
            is_vector = min(parts[0].shape) == 1
            if not is_vector and role_of(term.args[0]) is not Role.MATRIX:
                raise _no_shapes()
            return (_norm if is_vector else _determinant)(parts[0])
        if term.is_Pow and term.exp == 2 and parts[0].shape[1] == 1:
            return _dot(parts[0], parts[0])
        if term.is_Pow and term.exp in (2, 3):
            return reduce(_product, parts[:1] * int(term.exp))
        raise _no_shapes()

    def _has_matrices(self, term: Basic) -> bool:
        is_marked = notation.has_role(term, Role.MATRIX, Role.INVERSE, *_OF_ARRAYS)
        return is_marked or not self.names.isdisjoint(written.mentioned(term))

    def _letter(self, term: Expr, mark: str = "") -> Array:
        key, is_entry = written.key_of(term) or "", isinstance(term, Indexed)
        name = key.removesuffix("[]")
        places = [x for part in term.args[is_entry:] for x in self(part).flat]
        places += [term] if term.is_Symbol and name in self._points else []
        is_symmetric = name in self._step.having(Nature.SYMMETRIC)

        def entry(row: int, column: int) -> Expr:
            if notation.is_unit(name):
                return S(int(row == column or name[0] != "I"))
            at = sorted((row, column)) if is_symmetric else (row, column)
            place = ",".join(str(n + 1) for n in at[: 1 + (self.width(key) > 1)])
            new = f"{name}{'' if '_' in name else '_'}{mark}⟨{place}⟩"
            self._entries.setdefault(name, set()).add(new)
            if is_entry:
                return IndexedBase(new, real=True)[tuple(places)]
            return sympy.Function(new, real=True)(*places) if places else written.real(new)

        if key not in self.names:
            return _column([term if is_entry else term.func(*places)])
        return _array(self.size, self.width(key), entry)

    def _inverse(self, term: Expr) -> Array:
        """That of a letter is just another matrix."""
        array = self(term)
        if array.size == 1:
            return _column([written.reciprocal(array.item())])
        if role_of(term) is Role.MATRIX:
            cofactors = _array(len(array), len(array), lambda i, j: _cofactor(array, j, i))
            return _product(_column([written.reciprocal(_determinant(array).item())]), cofactors)
        if not term.is_Symbol or term.name in self._varied or array.shape[1] == 1:
            raise _no_shapes()
        return self._letter(term, "inverse")

    def _operation(self, term: Expr) -> Array:
        body, others = self(term.args[0]), term.args[1:]
        vectors = [x for x in variables_of(term) if x.name in self.names - self._points]
        if not vectors:
            return _each(body, lambda entry: written.rebuilt(term, [entry, *others]))
        if not isinstance(term, Derivative) or term.derivative_count != 1 or body.size > 1:
            raise _no_shapes()
        if vectors[0].name in self._step.having(Nature.SYMMETRIC):
            raise _no_shapes()  # Texts differ on the gradient in a symmetric matrix.
        return _each(self(vectors[0]), lambda x: Derivative(body.item(), x, evaluate=False))

    def _average(self, term: Expr) -> Array:
        count = 2 if role_of(term) is Role.COVARIANCE else 1
        first, second, others = self(term.args[0]), self(term.args[count - 1]), term.args[count:]
        if role_of(term) is Role.MEAN or first.size == second.size == 1:
            seconds = [second.item()] if count == 2 else []
            return _each(first, lambda entry: term.func(entry, *seconds, *others))
        if others or first.shape[1] > 1 or second.shape[1] > 1:
            raise _no_shapes()
        covariance = notation.noted(Role.COVARIANCE, "Cov[#1, #2]", "", [S.One, S.One]).func
        return _array(len(first), len(second), lambda i, j: covariance(first[i, 0], second[j, 0]))


def _shape(matrix: Expr) -> tuple[int, int]:
    rows = int(notation.about(matrix))
    return rows, len(matrix.args) // rows


def _array(rows: int, columns: int, entry: Callable[[int, int], Expr]) -> Array:
    return np.array([[entry(i, j) for j in range(columns)] for i in range(rows)], dtype=object)


def _column(entries: list[Expr]) -> Array:
    return _array(len(entries), 1, lambda row, _: entries[row])


def _each(array: Array, change: Callable[[Expr], Expr]) -> Array:
    return _array(array.shape[0], array.shape[1], lambda i, j: change(array[i, j]))


def _sum(parts: list[Array]) -> Array:
    rows, columns = parts[0].shape
    if any(part.shape != parts[0].shape for part in parts):
        raise _no_shapes()
    return _array(rows, columns, lambda i, j: written.add([part[i, j] for part in parts]))


def _product(a: Array, b: Array) -> Array:
    if a.size == 1:
        return _each(b, lambda entry: written.multiply([a.item(), entry]))
    if b.size == 1:
        return _each(a, lambda entry: written.multiply([entry, b.item()]))
    if a.shape[1] != b.shape[0]:
        raise _no_shapes()

    def entry(i: int, j: int) -> Expr:
        pairs = (pair for pair in zip(a[i], b[:, j], strict=True) if S.Zero not in pair)
        return written.add([written.multiply(pair) for pair in pairs])

    return _array(len(a), b.shape[1], entry)


def _dot(a: Array, b: Array) -> Array:
    """Of two vectors, or else the product of a matrix with something."""
    are_vectors = min(a.shape) == min(b.shape) == 1
    return _product(a.reshape(1, -1), b.reshape(-1, 1)) if are_vectors else _product(a, b)


def _cross(a: Array, b: Array) -> Array:
    if a.size != 3 or b.size != 3:
        raise _no_shapes()
    return _column(list(np.cross(a.flatten(), b.flatten())))


def _norm(vector: Array) -> Array:
    if min(vector.shape) > 1:
        raise _no_shapes()
    squares = [written.power(written.apply(sympy.Abs, entry), S(2)) for entry in vector.flat]
    return _column([written.power(written.add(squares), S.Half)])


def _trace(matrix: Array) -> Array:
    return _column([written.add(list(_square(matrix).diagonal()))])


def _determinant(matrix: Array) -> Array:
    orders = permutations(range(len(_square(matrix))))
    terms = ([S(LeviCivita(*p)), *(matrix[at] for at in enumerate(p))] for p in orders)
    return _column([written.add([written.multiply(term) for term in terms])])


def _cofactor(matrix: Array, row: int, column: int) -> Expr:
    minor = np.delete(np.delete(_square(matrix), row, 0), column, 1)
    return written.multiply([S((-1) ** (row + column)), _determinant(minor).item()])


def _square(matrix: Array) -> Array:
    if matrix.shape[0] != matrix.shape[1] or len(matrix) > _LARGEST_DETERMINANT:
        raise _no_shapes()
    return matrix


_OF_ARRAYS: dict[Role, Callable[..., Array]] = {
    Role.TRANSPOSE: np.transpose,
    Role.TRACE: _trace,
    Role.DETERMINANT: _determinant,
    Role.NORM: _norm,
    Role.DOT: _dot,
    Role.CROSS: _cross,
}


def _no_shapes() -> Unreadable:
    return Unreadable("the shapes of its vectors and matrices are not clear")
