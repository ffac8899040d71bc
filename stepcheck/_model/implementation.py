"""An author's floating-point code, and the formula that it is to compute."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from sympy import Adjoint, Basic, Expr, Float, Q, Rational, Tuple
from sympy.logic.boolalg import Boolean

from stepcheck._model import terms
from stepcheck._model.caller import malformed
from stepcheck._model.general import generalised
from stepcheck._model.meanings.predicates import subjects
from stepcheck._model.statement import Relation, Statement


@dataclass(frozen=True, eq=False)
class Implementation:
    formula: Expr
    function: Callable[..., Any]
    given: tuple[Boolean, ...] = ()
    rtol: float | None = None
    atol: float | None = None
    at: tuple[terms.Point, ...] = ()

    @property
    def parts(self) -> tuple[Basic, ...]:
        """Every formula in it."""
        return (self.formula, *self.given)

    @property
    def statement(self) -> Statement:
        """It says nothing, and has the formula's variables and hypotheses."""
        return Statement(self.formula, Relation.EQUAL, self.formula, self.given)

    @property
    def name(self) -> str:
        name = getattr(getattr(self.function, "func", self.function), "__name__", "")
        return name if isinstance(name, str) and name.isidentifier() else "the code"


def checked_implementation(
    formula: object, function: object, given: object, rtol: Any, atol: Any, at: object
) -> Implementation:
    if not callable(function) or isinstance(function, Basic):
        raise malformed(
            f"implements() needs a function, and got {function!r}.",
            "Write implements(name, formula, function), and pass the function without calling it.",
        )
    for name, tolerance, limit in (("rtol", rtol, 1), ("atol", atol, math.inf)):
        is_number = isinstance(tolerance, Real) or getattr(tolerance, "is_Number", False)
        if tolerance is not None and not (is_number and 0 <= float(tolerance) < limit):
            raise malformed(
                f"{name}={tolerance!r} is not a tolerance.", "Give a small number, such as 1e-9."
            )
    stated = terms.expression(formula)
    conditions = tuple(map(_decimal, terms.hypotheses(given)))
    # SymPy lets a positive definite matrix be asymmetric. Numerical libraries do not.
    definite = (
        []
        if Tuple(*conditions).has(Adjoint, Q.hermitian)
        else subjects(conditions, Q.positive_definite)
    )
    return Implementation(
        stated,
        function,
        generalised(terms.hypotheses([conditions, map(Q.symmetric, definite)]), [stated]),
        None if rtol is None else float(rtol),
        None if atol is None else float(atol),
        tuple({key: _decimal(value) for key, value in point.items()} for point in terms.points(at)),
    )


def _decimal(term: Basic) -> Basic:
    """Floats are natural for saying where code is to be tried. Each is taken as it is printed."""
    return term.xreplace({number: Rational(repr(float(number))) for number in term.atoms(Float)})
