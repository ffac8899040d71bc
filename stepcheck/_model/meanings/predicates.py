"""SymPy's `Q` predicates, as relations where they are any."""

from collections.abc import Callable, Sequence

from sympy import (
    Adjoint,
    And,
    Basic,
    Contains,
    Determinant,
    Eq,
    Expr,
    HadamardProduct,
    Identity,
    MatMul,
    MatrixSymbol,
    Ne,
    Q,
    S,
    Transpose,
    Tuple,
)
from sympy.assumptions import AppliedPredicate
from sympy.core.relational import Relational

from stepcheck._model.meanings.refusal import Meaningless, Unsupported


def _equation(left: Expr, right: Expr) -> Basic:
    return Eq(left, right, evaluate=False)


def _isometric(matrix: Expr, mirror: type) -> Basic:
    return _equation(MatMul(mirror(matrix), matrix), Identity(matrix.rows))


_OF_SQUARE_MATRICES: dict[str, Callable[[Expr], Basic]] = {
    "symmetric": lambda m: _equation(m, Transpose(m)),
    "hermitian": lambda m: _equation(m, Adjoint(m)),
    "orthogonal": lambda m: _isometric(m, Transpose),
    "unitary": lambda m: _isometric(m, Adjoint),
    "diagonal": lambda m: And(
        _equation(m, HadamardProduct(m, Identity(m.rows))), _equation(m, Transpose(m))
    ),
    "invertible": lambda m: Ne(Determinant(m), 0, evaluate=False),
    "singular": lambda m: _equation(Determinant(m), S.Zero),
    "positive_definite": Q.positive_definite,
}
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}
_SIGNS |= {"zero": "==", "nonzero": "!="}
_SETS = {"real": S.Reals, "integer": S.Integers}


def subjects(given: Sequence[Basic], kind: Basic) -> list[Expr]:
    """What the hypotheses say this predicate of."""
    return [h.arguments[0] for h in given if isinstance(h, AppliedPredicate) and h.function == kind]


def with_implied(given: Sequence[Basic]) -> tuple[Basic, ...]:
    """A positive definite matrix is real, unless a hypothesis speaks of its adjoint."""
    of_adjoints = [*subjects(given, Q.hermitian), *subjects(given, Q.unitary)]
    of_adjoints += [h for h in given if h.has(Adjoint)]
    maybe_complex = Tuple(*of_adjoints).atoms(MatrixSymbol)
    real = (m for m in subjects(given, Q.positive_definite) if not m.has(*maybe_complex))
    return tuple(dict.fromkeys([*given, *map(Q.real_elements, real)]))


def predicate(term: AppliedPredicate, subject: Expr) -> Basic:
    name = str(term.function.name)
    if subject.is_Matrix and name == "real_elements":
        return Q.real_elements(subject)
    if subject.is_Matrix and name in _OF_SQUARE_MATRICES:
        if subject.rows != subject.cols:
            raise Meaningless(f"{term} needs a square matrix", "state it as an equation")
        return _OF_SQUARE_MATRICES[name](subject)
    if not subject.is_Matrix and name in _SIGNS:
        return Relational(subject, S.Zero, _SIGNS[name], evaluate=False)
    if not subject.is_Matrix and name in _SETS:
        return Contains(subject, _SETS[name])
    raise Unsupported(
        f"the hypothesis {term} is not understood",
        f"state it as an equation, or use Q.real_elements, Q.{', Q.'.join(_OF_SQUARE_MATRICES)}",
    )
