"""Every part of the engine handles each row of the table of syntax."""

import pytest
import sympy
from sympy import Derivative, IndexedBase, Integral, Limit, Product, Q, Subs, Sum, Symbol, Tuple
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck import every, maximum, root
from stepcheck._diagnose.typos import Rarity, edits, vocabulary_of
from stepcheck._evaluate import observe
from stepcheck._evaluate.compile.compiler import BUILDERS
from stepcheck._evaluate.numbers.arithmetic import FUNCTIONS as EVALUATED
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._manuscript.parse import vocabulary
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import CONSTRUCTS, FUNCTIONS, variables_of
from stepcheck._model.nodes import Average, Formal, Gradient, Remainder, VectorIntegral
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import prove
from stepcheck._results import Settings
from stepcheck._typeset import formula

a, x = Symbol("a", positive=True), Symbol("x", real=True)
j, entries = Symbol("j", integer=True), IndexedBase("e", real=True)
u = sympy.MatrixSymbol("u", Symbol("n", integer=True, positive=True), 1)
A = sympy.MatrixSymbol("A", u.rows, u.rows)
form, definite = MatrixElement(u.T * A * u, 0, 0), (Q.symmetric(A), Q.positive_definite(A))
volume = sympy.sqrt((2 * sympy.pi) ** u.rows / sympy.Determinant(A))

# A term, its variable, its value, and the hypotheses for that.
SAMPLES = [
    (Sum(a * j, (j, 1, 3)), j, 6 * a, ()),
    (Product(a * j, (j, 1, 3)), j, 6 * a**3, ()),
    (Integral(a * x, (x, 0, 2)), x, 2 * a, ()),
    (Limit(a + 1 / x, x, sympy.oo), x, a, ()),
    (Subs(a * x, x, 2), x, 2 * a, ()),
    (Derivative(a * x**2, x), x, 2 * a * x, ()),
    (root(x**3 + x - a**3 - a, x), x, a, ()),
    (maximum(2 * a * x - x**2, x), x, a**2, ()),
    (Average(Tuple(a * x, 2 * x), [x], 0, 1), x, 2 * a / 3, ()),
    (Remainder(Tuple(sympy.sin(a * x) - a * x, x**3), [x], 0, Tuple(1, -1)), x, sympy.S.Zero, ()),
    (VectorIntegral(a * sympy.exp(-form / 2), [u]), u, a * volume, definite),
    (Gradient(a * form, [u], u), u, a * (A + A.T) * u, ()),
    (bound := every(j, sympy.Eq(entries[j], a)), j, a, (bound,)),
]
# The witnesses never meet a formal one; see test_formal.
EVALUABLE = [row for row in CONSTRUCTS if row.kind is not Formal]


@pytest.mark.parametrize("row", EVALUABLE, ids=lambda row: row.kind.__name__)
def test_a_construct(row):
    ((term, variable, value, given),) = [s for s in SAMPLES if isinstance(s[0], row.kind)]
    assert list(variables_of(term)) == [variable]
    assert (variable in free_variables(term)) is not row.binds
    assert variable.is_Matrix or variable in free_variables(substitute(term, {a: variable}))
    assert row.kind.__name__ not in formula(term).text
    side = entries[2] if row.is_condition else term
    assert list(edits(side, vocabulary_of([side]), Rarity.PLANTED))
    error = (variable if value.is_Matrix else a) / 1000
    for right, holds in ((value, True), (value + error, False)):
        problem = Problem(Statement(side, Relation.EQUAL, right, given))
        assert prove(problem, (), {}).proved is holds
        finding = observe(problem, Settings(), seconds=30).finding
        assert finding is (Finding.AGREES if holds else Finding.REFUTED)


@pytest.mark.parametrize("kind", FUNCTIONS, ids=lambda kind: kind.__name__)
def test_a_function_with_a_notation_has_a_value_and_is_read_as_itself(kind):
    assert kind.__name__ in EVALUATED or kind in (*BUILDERS, sympy.DiracDelta)  # δ has none
    known = vocabulary.FUNCTIONS | vocabulary.LETTER_FUNCTIONS
    assert all(known[name] is kind for name in FUNCTIONS[kind].names.split())
