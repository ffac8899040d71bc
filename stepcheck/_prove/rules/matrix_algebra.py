"""Matrices of any size, as polynomials in symbols, their transposes and inverses.

A part of a product that is 1 × 1 is a number, and leaves the word as an atom. The hypotheses and
P·P⁻¹ = I are rules for words. An inverse gets its rule only once it is shown to exist.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise

import sympy
from sympy import (
    Adjoint,
    Determinant,
    Expr,
    Identity,
    Inverse,
    MatAdd,
    MatMul,
    MatrixSymbol,
    Mul,
    OneMatrix,
    Q,
    S,
    Trace,
    Transpose,
    ZeroMatrix,
)
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model.meanings.predicates import subjects
from stepcheck._model.meanings.sorts import OPERATOR_SIZE
from stepcheck._model.nodes import Basis, MatrixProvided
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.field import Field
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Stuck, relation
from stepcheck._prove.core.words import Polynomial, Rules, Word, add, multiply, rank, scale, total
from stepcheck._prove.rules.lemmas import require
from stepcheck._prove.rules.powers import power

MAX_POWER = 8
UNIT: Polynomial = {(): S.One}


@dataclass
class _Known:
    """What the hypotheses and the inverses met so far have given."""

    rules: Rules = field(default_factory=Rules)
    inverses: set[Expr] = field(default_factory=set)  # that exist


def _known(scope: Scope) -> _Known:
    facts = scope.facts
    if facts.matrix_algebra is None:
        source: Facts | None = facts.parent
        while source is not None and source.matrix_algebra is None:
            source = source.parent
        if (
            source is not None
            and source.about_matrices == facts.about_matrices
            and source.plain == facts.plain
        ):
            older = source.matrix_algebra
            facts.matrix_algebra = _Known(older.rules.copy(), set(older.inverses))
        else:
            facts.matrix_algebra = _Known()
            Algebra(scope.unchecked, granted=True).load()
    return facts.matrix_algebra  # type: ignore[no-any-return]


def written(polynomial: Polynomial, shape: tuple[Expr, Expr]) -> Expr:
    """As a SymPy matrix again."""
    terms = []
    for word in sorted(polynomial, key=rank):
        parts = [polynomial[word]] * (polynomial[word] != 1) + list(word or [Identity(shape[0])])
        terms.append(MatMul(*parts) if parts[1:] else parts[0])
    return MatAdd(*terms) if terms[1:] else terms[0] if terms else ZeroMatrix(*shape)


def _product(word: Word) -> Expr:
    return MatMul(*word) if word[1:] else word[0]


def _rotations(word: Word) -> Iterator[Word]:
    return (word[start:] + word[:start] for start in range(len(word)))


def word_of(atom: Expr) -> Word:
    """The word whose trace this atom is."""
    letters = atom.args[0].args if isinstance(atom.args[0], MatMul) else atom.args[:1]
    if isinstance(atom, Trace):
        return tuple(letters)
    (height, width), (row, column) = atom.parent.shape, atom.args[1:]
    before = [Transpose(Basis(height, row))] * (height != 1)
    return (*before, *letters, *[Basis(width, column)] * (width != 1))


@dataclass(frozen=True)
class Algebra:
    scope: Scope
    granted: bool = False  # the formulas are hypotheses, and so their inverses exist

    @property
    def rules(self) -> Rules:
        return _known(self.scope).rules

    def load(self) -> None:
        equations = [h for h in self.scope.facts.about_matrices if isinstance(h, sympy.Eq)]
        zeros: list[Polynomial] = []
        for equation in sorted(equations, key=lambda h: len(list(sympy.preorder_traversal(h)))):
            with self._or_incomplete():
                left, right = map(self.of, equation.args)
                zeros += self._consequences(add(left, scale(-1, right)), equation.lhs.rows)
                # Relations among operators may be complete only when taken together.
                if equation.lhs.rows != OPERATOR_SIZE:
                    self.rules.learn(zeros, self._is_nonzero)
                    zeros = []
        with self._or_incomplete():
            self.rules.learn(zeros, self._is_nonzero)

    @contextmanager
    def _or_incomplete(self) -> Iterator[None]:
        try:
            yield
        except Stuck:
            self.rules.is_complete = False

    def _consequences(self, zero: Polynomial, size: Expr) -> list[Polynomial]:
        zeros = [zero]
        words = [word for word in zero if word]
        # In finitely many dimensions, a left inverse is a right inverse.
        if size != OPERATOR_SIZE and len(words) == 1 and () in zero and self._is_nonzero(zero[()]):
            square = [w for w in _rotations(words[0]) if w[0].rows == size]
            zeros += [{word: zero[words[0]], (): zero[()]} for word in square[1:]]
            whole = self.determinant({words[0]: zero[words[0]]}, size)
            self._learn_of(whole, relation(whole, "==", power(self.scope, -zero[()], size)))
        if size != OPERATOR_SIZE:
            zeros += [self.transposed(each) for each in zeros]
        return zeros

    def _is_nonzero(self, number: Expr) -> bool:
        return self.scope.facts.nonzero(number)

    def _learn_of(self, value: Expr, fact: sympy.Basic) -> None:
        for atom in Field([value]).atoms:
            if isinstance(atom, Determinant | Trace | MatrixElement):
                self.scope.facts.learn(atom, fact)

    # From an expression to its polynomial.

    def of(self, matrix: Expr) -> Polynomial:
        scope = self.scope
        for size in map(S, matrix.shape):
            if not kinds.is_integer(size):
                raise Stuck("{} is not known to be an integer", size)
            scope.require(relation(size, ">="), "as the size of a matrix")
        match matrix:
            case MatrixSymbol() | Basis():
                return self.settled({(matrix,): S.One})
            case Identity() | ZeroMatrix():
                return UNIT if isinstance(matrix, Identity) else {}
            case OneMatrix():
                column, row = ([OneMatrix(n, 1)] * (n != 1) for n in matrix.shape)
                return self.settled({(*column, *map(Transpose, row)): S.One})
            case MatAdd():
                return add(*map(self.of, matrix.args))
            case MatMul():
                parts = (
                    self.of(p) if p.is_Matrix else scale(scope.normal(p), UNIT) for p in matrix.args
                )
                return reduce(self.times, parts)
            case Transpose():
                return self.settled(self.transposed(self.of(matrix.arg)))
            case Adjoint():
                return self.settled(self.transposed(self._conjugated(self.of(matrix.arg))))
            case sympy.MatPow() if matrix.exp.is_Integer and abs(matrix.exp) <= MAX_POWER:
                base = self.of(matrix.base)
                base = self.inverse(base, matrix.rows) if matrix.exp < 0 else base
                return reduce(self.times, [base] * abs(int(matrix.exp)), UNIT)
            case MatrixProvided():
                require(scope, matrix.args[1])
                return self.of(matrix.args[0])
        if (other := scope.work.rewrite(scope, matrix)) == matrix:
            raise Stuck("the prover has no rule for {}", matrix)
        return self.of(other)

    def times(self, first: Polynomial, second: Polynomial) -> Polynomial:
        return self.settled(multiply(first, second))

    def settled(self, polynomial: Polynomial) -> Polynomial:
        reduced = self.rules.reduced(polynomial)
        parts = [(self._split(word), coefficient) for word, coefficient in reduced.items()]
        if all(rest == word for ((rest, _), _), word in zip(parts, reduced, strict=True)):
            return reduced
        return self.settled(total((rest, number * c) for (rest, number), c in parts))

    def _split(self, word: Word) -> tuple[Word, Expr]:
        """Without its parts that are numbers, and their product."""
        starts = [j for j, letter in enumerate(word) if letter.rows == 1]
        ends = [j + 1 for j, letter in enumerate(word) if letter.cols == 1]
        if not (starts and ends and starts[0] < ends[-1]):
            return word, S.One
        cuts = [starts[0], *(end for end in ends if end > starts[0])]
        numbers = (self._trace(word[start:end], 1) for start, end in pairwise(cuts))
        return word[: cuts[0]] + word[cuts[-1] :], Mul(*numbers)

    def transposed(self, polynomial: Polynomial) -> Polynomial:
        def letter(x: Expr) -> Polynomial:
            if isinstance(x, Inverse):
                inner = Algebra(self.scope.unchecked, x in _known(self.scope).inverses)
                return inner.inverse(inner.of(Transpose(x.arg)), x.rows)
            return {
                (
                    x.arg if isinstance(x, Transpose) else x if x.shape == (1, 1) else Transpose(x),
                ): S.One
            }

        words = (
            reduce(multiply, map(letter, word[::-1]), scale(c, UNIT))
            for word, c in polynomial.items()
        )
        return add(*words)

    def _conjugated(self, polynomial: Polynomial) -> Polynomial:
        def letter(x: Expr) -> Expr:
            if self.is_real(x):
                return x
            bare = x.arg if isinstance(x, Transpose) else x
            if not isinstance(bare, MatrixSymbol | Adjoint):
                raise Stuck("the prover has no rule for the adjoint of {}", x)
            image = bare.arg if isinstance(bare, Adjoint) else Adjoint(bare)
            return image if isinstance(x, Transpose) else Transpose(image)

        conjugate = self.scope.unchecked.normal
        return total(
            (tuple(map(letter, word)), conjugate(sympy.conjugate(c, evaluate=False)))
            for word, c in polynomial.items()
        )

    def inverse(self, polynomial: Polynomial, size: Expr) -> Polynomial:
        scope, lead = self.scope, max(polynomial, key=rank, default=())
        if not lead:
            return scale(power(scope, polynomial.get((), S.Zero), S.NegativeOne), UNIT)
        letter = Inverse(written(polynomial, (size, size)))
        if letter not in _known(scope).inverses and not self.granted:
            if size == OPERATOR_SIZE:
                raise Stuck("{} is not known to exist", letter)
            value = tidy(self.determinant(polynomial, size))
            scope.require(relation(value, "!="), "to invert a matrix")
            if not self._is_nonzero(value):
                return {(letter,): S.One}
        sure = Algebra(scope.unchecked, granted=True)
        if polynomial[lead] != 1 and self._is_nonzero(polynomial[lead]):
            unit = scale(1 / polynomial[lead], polynomial)
            return scale(1 / polynomial[lead], sure.inverse(unit, size))
        if polynomial == {lead: 1} and size != OPERATOR_SIZE:
            if len(pieces := _squares(lead, size)) > 1:
                return reduce(self.times, (sure.inverse({p: S.One}, size) for p in pieces[::-1]))
            if len(lead) == 1 and isinstance(lead[0], Inverse):
                return sure.of(lead[0].arg)
        if letter not in (known := _known(scope)).inverses:
            known.inverses.add(letter)
            one = {(letter,): S.One}
            products = multiply(one, polynomial), multiply(polynomial, one)
            self.rules.learn([add(p, scale(-1, UNIT)) for p in products], self._is_nonzero)
        return self.settled({(letter,): S.One})

    # Numbers.

    def trace(self, polynomial: Polynomial, size: Expr) -> Expr:
        return sympy.Add(*(c * self._trace(word, size) for word, c in polynomial.items()))

    def _trace(self, word: Word, size: Expr) -> Expr:
        if not word:
            return S(size)
        if len(rows := [w for w in _rotations(word) if w[0].rows == 1]) > 1:
            return self._split(rows[0])[1]
        if len(word) == 2 and rows and (value := self._of_constants(*rows[0])) is not None:
            return value
        forms = list(self._forms(word))
        for form, rotation in forms:
            if all(len(shorter) < len(word) for shorter in form):
                return self.trace(form, rotation[0].rows)
        single = [(w, c) for form, _ in forms if len(form) == 1 for w, c in form.items()]
        if any(w == word and self._is_nonzero(c - 1) for w, c in single):
            return S.Zero  # it is another multiple of itself, as xᵀAx is for an antisymmetric A
        best, times = min(
            single or [(word, S.One)], key=lambda pair: (pair[0][0].rows != 1, rank(pair[0]))
        )
        atom = _atom(best)
        if all(map(self.is_real, best)):
            self.scope.facts.learn(atom, kinds.REAL)
            if any(self._definiteness(rotation) for rotation in _rotations(best)):
                self.scope.facts.learn(atom, relation(atom, ">="))
        return times * atom

    def _forms(self, word: Word) -> Iterator[tuple[Polynomial, Word]]:
        """Reduced polynomials that have the same trace, and the same det(I + ·), as the word."""
        for rotation in _rotations(word):
            yield self.rules.reduced({rotation: S.One}), rotation
            yield self.rules.reduced(self.transposed({rotation: S.One})), rotation

    def _of_constants(self, row: Expr, column: Expr) -> Expr | None:
        pair = [x.arg if isinstance(x, Transpose) else x for x in (row, column)]
        if not all(isinstance(x, Basis | OneMatrix) for x in pair):
            return None
        indices = [x.args[1] for x in pair if isinstance(x, Basis)]
        if len(indices) == 2:
            return self.scope.normal(sympy.KroneckerDelta(*indices))
        return S.One if indices else S(column.rows)

    def determinant(self, polynomial: Polynomial, size: Expr) -> Expr:
        value = self._determinant(polynomial, size)
        if self.is_definite(polynomial):
            self._learn_of(value, relation(tidy(value), ">"))
        return value

    def _determinant(self, polynomial: Polynomial, size: Expr) -> Expr:
        scope = self.scope.unchecked
        if len(polynomial) <= 1:
            ((word, times),) = polynomial.items() or [((), S.Zero)]
            pieces = map(self._of_square, _squares(word, size))
            return power(scope.checked, times, S(size)) * Mul(*pieces)
        if len(polynomial) == 2:
            for word, other in (sorted(polynomial, key=rank)[::way] for way in (1, -1)):
                pivot = {word: polynomial[word]}
                factor = tidy(self._determinant(pivot, size))
                if self._is_nonzero(factor) and self._is_nonzero(polynomial[word]):
                    inverse = Algebra(scope, granted=True).inverse(pivot, size)
                    rest = self.times(inverse, {other: polynomial[other]})
                    return factor * self._beside_identity(rest, size)
        forms = polynomial, self.settled(self.transposed(polynomial))
        return self._as_atom(min(forms, key=lambda p: sorted(map(rank, p))), size)

    def _of_square(self, word: Word) -> Expr:
        if len(word) == 1 and isinstance(word[0], Inverse):
            inner = Algebra(self.scope.unchecked)
            return 1 / inner.determinant(inner.of(word[0].arg), word[0].rows)
        images = [w for w, c in self.transposed({word: S.One}).items() if c == 1]
        return self._as_atom({min([word, *images], key=rank): S.One}, word[0].rows)

    def _beside_identity(self, rest: Polynomial, size: Expr) -> Expr:
        """det(I + UV) = det(I + VU), whatever their shapes."""
        if len(rest) != 1 or () in rest:
            return self._as_atom(add(UNIT, rest), size)
        ((word, times),) = rest.items()
        if any(letter.rows == 1 for letter in word):
            return 1 + times * self._trace(word, size)
        forms = [(form, turn[0].rows) for form, turn in self._forms(word) if len(form) == 1]
        best, size = min(forms or [({word: S.One}, size)], key=lambda each: rank(*each[0]))
        return self._as_atom(add(UNIT, scale(times, best)), size)

    def _as_atom(self, polynomial: Polynomial, size: Expr) -> Expr:
        if not any(polynomial):
            return self._determinant(polynomial, size)
        atom = Determinant(written(polynomial, (size, size)))
        if self._has_real_terms(polynomial):
            self.scope.facts.learn(atom, kinds.REAL)
        if self.is_definite(polynomial):
            self.scope.facts.learn(atom, relation(atom, ">"))
        return atom

    # What is real, and what is positive.

    def is_real(self, letter: Expr) -> bool:
        if isinstance(letter, Transpose):
            return self.is_real(letter.arg)
        if isinstance(letter, Inverse):
            return self._has_real_terms(Algebra(self.scope.unchecked).of(letter.arg))
        declared = subjects(self.scope.facts.about_matrices, Q.real_elements)
        return isinstance(letter, Basis | OneMatrix) or letter in declared

    def _has_real_terms(self, polynomial: Polynomial) -> bool:
        letters = (letter for word in polynomial for letter in word)
        return all(map(self.scope.is_real, polynomial.values())) and all(map(self.is_real, letters))

    def is_definite(self, polynomial: Polynomial) -> bool:
        """Whether it is real, and xᵀPx > 0 for every real x other than zero."""
        facts = self.scope.facts
        if not self._has_real_terms(polynomial):
            return False
        if polynomial in self._declared_definite():
            return True
        grades = [self._definiteness(word) * facts.nonnegative(c) for word, c in polynomial.items()]
        pairs = zip(grades, polynomial.values(), strict=True)
        return all(grades) and any(grade == 2 and facts.positive(c) for grade, c in pairs)

    def _declared_definite(self) -> list[Polynomial]:
        declared = subjects(self.scope.facts.about_matrices, Q.positive_definite)
        plain = (matrix for matrix in declared if not matrix.has(Inverse, Determinant, Trace))
        return [Algebra(self.scope.unchecked).of(matrix) for matrix in plain]

    def _definiteness(self, word: Word) -> int:
        """Of a real word Wᵀ·C·W: 2 if it is positive definite, 1 if semidefinite, else 0."""
        if not word or {word: S.One} in self._declared_definite():
            return 2
        if len(word) == 1:
            inner = Algebra(self.scope.unchecked)
            return 2 * (isinstance(word[0], Inverse) and inner.is_definite(inner.of(word[0].arg)))
        last = {word[-1:]: S.One}
        if self.rules.reduced(self.transposed({word[:1]: S.One})) != last:
            return 0
        keeps_rank = word[-1].is_square and self._is_nonzero(tidy(self._of_square(word[-1:])))
        return min(self._definiteness(word[1:-1]), 2 if keeps_rank else 1)


def _squares(word: Word, size: Expr) -> list[Word]:
    """Its shortest factors that are square."""
    cuts = [0, *(j + 1 for j, letter in enumerate(word) if letter.cols == size)]
    return [word[start:end] for start, end in pairwise(cuts)]


def _atom(word: Word) -> Expr:
    if word[0].rows != 1:
        return Trace(_product(word))
    row = column = S.Zero
    if isinstance(word[0], Transpose) and isinstance(word[0].arg, Basis):
        row, word = word[0].arg.args[1], word[1:]
    if isinstance(word[-1], Basis):
        column, word = word[-1].args[1], word[:-1]
    return MatrixElement(_product(word), row, column)
