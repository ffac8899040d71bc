"""Averages, matrices, roots, orders and dynamics read as they do in a textbook."""

import pytest
from sympy import Inverse, MatMul, MatrixSymbol, Tuple
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.physics.quantum import Commutator
from twins import NAMES, stated

from stepcheck import Derivation, quantity
from stepcheck._lesson.exposition import exposition
from stepcheck._lesson.mathml import mathml
from stepcheck._model.admission import admit_statement, admitted
from stepcheck._model.nodes import ARBITRARY, Average
from stepcheck._typeset import drawing, formula, hypotheses, latex, laws, step_formula

MORE = {
    "form": lambda product: MatrixElement(product, 0, 0),
    "admitted": admitted,
    "Commutator": Commutator,
    "arbitrary": lambda body, outcome: Average(Tuple(body, ARBITRARY), [outcome], 1, NAMES["oo"]),
}


def built(text):
    return eval(text, NAMES | MORE)


def table(text):
    return [tuple(map(str.strip, row.split(" ⟶ "))) for row in text.splitlines() if row]


LINES = """
E(X**2) ⟶ E[X²]
E(Abs(Z), (Z > 0) & (X < 1)) ⟶ E[|Z| | Z > 0 and X < 1]
Variance(2*X + Z)**2 ⟶ Var(2X + Z)²
Covariance(R, T, R > 0) ⟶ Cov(R, T | R > 0)
Probability(Eq(R, 7)) ⟶ P(R = 7)
Moment(X, 2, a + b) ⟶ E[(X − (a + b))²]
CentralMoment(X, 4) ⟶ E[(X − E[X])⁴]
E(Sum(s[i]*Zs[i], (i, 1, n))**2) ⟶ E[(Σᵢ₌₁ⁿ sᵢZᵢ)²]
Dz(Dz(tanh(x + y), x)**2, y) ⟶ ∫Dy (∫Dx tanh(x + y))²
Dz(Piecewise((x, x > 0), (0, True)), x) ⟶ ∫Dx {x if x > 0; 0 otherwise}
admitted(E(X**2)) ⟶ ∫Dz (az + h)²
admitted(E(Xs[i]*Xs[j])) ⟶ E_{z∼N(0,1)}[(h + azᵢ)(h + azⱼ)]
admitted(Variance(R)) ⟶ E[(R − E[R])²]
arbitrary(arbitrary(r[i]*s[j], j), i) ⟶ Eᵢ[E[srᵢ]]
admitted(E(Exponential('Y', y))) ⟶ (∫₀^∞ yze⁻ʸᶻ dz provided y > 0)
root(Eq(x, tanh(b*x)), x, (0, 1)) ⟶ root_{0<x<1}(x = tanh(bx))
root(-x - 1, x)**2 ⟶ rootₓ(x + 1 = 0)²
root([x + y - 1, x*y], [x, y], [(0, oo), None])[1] ⟶ (y of root_{x>0,y}(x + y = 1, xy = 0))
maximum(x*y - x**2, x) ⟶ maxₓ (xy − x²)
minimum(x*y, x, (0, 1))**2 ⟶ (min_{0≤x≤1} xy)²
G*F**-1*H/a ⟶ GF⁻¹H/a
Commutator(F, G)*H ⟶ [F, G]H
B*A*B/2 ⟶ ½BAB
MatMul(Adjoint(A*B), A.inv().T) ⟶ (AB)†(Aᵀ)⁻¹
HadamardProduct(A + B, C)*A ⟶ ((A + B) ∘ C)A
u[i, 0]*A[i, j] ⟶ A_{i,j}uᵢ
exp(-form(u.T*A*u)/2) ⟶ exp(−½uᵀAu)
form(u.T*v)**2 ⟶ (uᵀv)²
MatMul(form(u.T*v), u) ⟶ (uᵀv)u
form(u.T*v)*form(u.T*u) ⟶ (uᵀu)(uᵀv)
form(u.T*v)/form(u.T*u) ⟶ uᵀv/(uᵀu)
1/(form(u.T*v)*form(u.T*u)) ⟶ 1/((uᵀu)(uᵀv))
x - form(u.T*v + v.T*v) ⟶ x − (uᵀv + vᵀv)
BlockMatrix([[A, U], [ZeroMatrix(m, n), Identity(m)]]) ⟶ [A, U; 𝟎_{m×n}, Iₘ]
admitted(D(Trace(A*B), A)) ⟶ ∂tr(AB)/∂A
line(exp(-form(u.T*u)), u) ⟶ ∫_{ℝⁿ} exp(−uᵀu) du
admitted(line(exp(-form(u.T*u)), u)) ⟶ ∫_{ℝⁿ} exp(−uᵀu) du
DiracDelta(x - y, 1)*DiracDelta(x, 4) ⟶ δ⁽⁴⁾(x) δ′(x − y)
f(g(x)).diff(x) ⟶ f′(g(x)) g′(x)
D(f(x), (x, n)) ⟶ f⁽ⁿ⁾(x)
Function('theta_1')(t).diff(t, 2) ⟶ θ̈₁(t)
D(D(q(t).diff(t)**2, q(t).diff(t)), t) ⟶ d/dt [∂/∂q̇(t) [q̇(t)²]]
admitted(D(q(t)*q(t).diff(t), q(t))) ⟶ [∂/∂u [u q̇(t)]]_{u=q(t)}
D(f(x, t)*g(t), t) ⟶ ∂/∂t [f(x, t) g(t)]
exp(-x).series(x, 0, 3) ⟶ 1 − x + x²/2 + O(x³)
1/n + n + 1 + O(n**-2, (n, oo)) ⟶ n + 1 + 1/n + O(1/n²)
every(j, every(i, s[i, j] > 0)) ⟶ s_{i,j} > 0 for all i, j
every(i, (i < 1) | (s[i] > 0)) ⟶ sᵢ > 0 for all i with i ≥ 1
Contains(f(I), S.Reals, evaluate=False) ⟶ f(i) ∈ ℝ
"""
OTHER_NOTATIONS = r"""
E(Z, Z > 0) ⟶ E[Z | Z > 0] ⟶ \operatorname{E}\left[Z\midZ>0\right]
A.adjoint()*B.T ⟶ A^H*B^T ⟶ A^{\dagger}B^{\mathsf{T}}
q(t).diff(t, 2) ⟶ q''(t) ⟶ \ddot{q}\left(t\right)
DiracDelta(x, 4) ⟶ delta^(4)(x) ⟶ \delta^{\left(4\right)}\left(x\right)
maximum(x*y, x, (0, oo)) ⟶ max_{x>=0}(x*y) ⟶ \max_{x\ge0}\,xy
line(f(u[0, 0]), u) ⟶ int(f(u_0), u in R^n) ⟶ \int_{\mathbb{R}^{n}}f\left(u_{0}\right)\,\mathrm{d}u
"""
LAWS = """
E(X) ⟶ X ∼ N(h, a²)
E(R) ⟶ .
E(X*Z) ⟶ X ∼ N(h, a²); Z ∼ N(0, 1); X and Z independent
E(Z*R*T) ⟶ Z ∼ N(0, 1); Z and (R, T) independent
E(Normal('Y', X, sqrt(b))) ⟶ X ∼ N(h, a²); Y ∼ N(X, b)
E(Zs[j]*Zs[1]) ⟶ Zᵢ ∼ N(0, 1), independent
E(Rs[1, 2]) ⟶ R_{i,j} independent copies of R
E(Normal('Y', [0, h], [[1, 0], [0, 4]])[0]) ⟶ Y ∼ N([0; h], [1, 0; 0, 4])
E(Gamma('Y', a, b)) ⟶ Y ∼ Gamma(shape a, scale b)
E(Binomial('K', n, p)) ⟶ K ∼ Binomial(n, p)
E(Bernoulli('K', p, 1, -1)) ⟶ K ∼ Bernoulli(p, 1, −1)
E(FiniteRV('K', {0: p, 2: 1 - p})) ⟶ K ∼ {0 with probability p, 2 with probability 1 − p}
"""


@pytest.mark.parametrize(("source", "text"), table(LINES))
def test_line(source, text):
    assert formula(built(source)).text == text


@pytest.mark.parametrize(("source", "plain", "tex"), table(OTHER_NOTATIONS))
def test_ascii_and_latex(source, plain, tex):
    assert formula(built(source)).ascii == plain
    assert latex(built(source)).replace(" ", "") == tex


@pytest.mark.parametrize(("source", "text"), table(LAWS))
def test_laws(source, text):
    assert ("; ".join(law.text for law in laws(built(source))) or ".") == text


def test_the_properties_of_matrices_are_joined():
    given = built("[Q.symmetric(A), Q.real_elements(u), Q.positive_definite(A), *real(v, z)]")
    shown = [hypothesis.text for hypothesis in hypotheses(given)]
    assert shown == ["A symmetric and positive definite", "u, v and z real"]


def test_a_derivative_is_total_if_a_quantity_hides_a_path():
    energy, t = quantity("E"), NAMES["t"]
    Derivation("d").define("a", energy(t), built("q(t)**2"))
    assert formula(NAMES["D"](energy(t), t)).text == "d/dt [E(t)]"


def test_an_order_has_its_point_once_in_a_chain():
    chain = built("sin(1/n), '==', 1/n + O(n**-3, (n, oo)), '==', O(1/n, (n, oo))")
    shown = step_formula(Derivation("d").claim("a", *chain)._record)
    assert shown.text == "sin(1/n) = 1/n + O(1/n³) = O(1/n) as n → ∞"


def test_an_admitted_order_says_from_which_side():
    statement = admit_statement(stated("sin(a) == a + O(a**3)"), {})
    assert formula(statement).text == "sin(a) − a = O(a³) as a → 0 from above"


def test_a_matrix_quantity_keeps_its_notation_and_its_place():
    gram, data = quantity("gram", text="K(#1)"), MatrixSymbol("X", 3, 2)
    Derivation("d").define("a", gram(data), data.T * data)
    assert formula(MatMul(data, Inverse(gram(data)), data.T)).text == "XK(X)⁻¹Xᵀ"


def test_drawing():
    assert drawing(built("maximum(E(X/a)*x, x, (0, 1))")).splitlines() == [
        "         ⎡X⎤",
        " max  x E⎢─⎥",
        "0≤x≤1    ⎣a⎦",
    ]


def test_the_brackets_of_blocks_grow_in_a_browser():
    assert 'stretchy="false"' not in mathml(latex(built("BlockMatrix([[A], [B]])")), True)


def test_a_lesson_says_what_the_symbols_are():
    step = Derivation("d").claim("a", *built("E(Z)*form(u.T*A*B*u), '==', 0"))
    told = exposition(step._record)
    assert [f"{symbols} {kind}" for symbols, kind in told.domain] == [
        "A, B are matrices of size n × n",
        "n is a positive integer",
        "u is a vector of length n",
    ]
    assert [law.text for law in told.given] == ["Z ∼ N(0, 1)"]
