"""What a link takes from the text around it, and for how long."""

import pytest
from sympy.core.cache import clear_cache

from stepcheck._manuscript.context.reading import read_manuscript
from stepcheck._manuscript.judge.verdict import judge_link
from stepcheck._results import Settings, Status

from .writing import manuscript

# What comes before, a link that follows from it, and the edit after which it does not.
FOLLOWS = [
    ([">For $c > 0$,"], r"\int_0^\infty e^{-cx} dx = \frac{1}{c}", "{1}", "{2}"),
    ([">Put $b = 1 - a$."], r"r = \frac{ab}{(1-b)^2} = \frac{b}{a}", "{b}{a}", "{b}{a^2}"),
    (["y = x^2", ">Now let $y = 2x^2$."], r"\frac{dy}{dx} = 4x", "4x", "3x"),
    ([">Here $j$ is the imaginary unit."], "(1 + j)^2 = 2j", "2j", "-2j"),
    ([r">Let $X \sim N(\mu, \sigma^2)$."], r"E[(X - 1)^2] = (\mu - 1)^2 + \sigma^2", "+", "-"),
    ([">Let $X$ and $Y$ be independent."], r"r = E[(X + 1) Y] = E[X] E[Y] + E[Y]", "+ E", "- E"),
    ([r"pV = NkT", ">Hence"], r"\frac{N}{V} = \frac{p}{kT}", "{p}{kT}", "{pk}{T}"),
    ([r"v^2 = u^2 + 2as", ">which gives"], r"s = \frac{v^2 - u^2}{2a}", "- u", "+ u"),
    ([r"y'' + 4y = 0", ">The solution is"], r"y(x) = A \sin 2x", "2x", "4x"),
    ([r"y'' + 9y = 0, \quad y(0) = 1, \quad y'(0) = 0", ">So"], r"y(x) = \cos 3x", "3", "4"),
    ([r"\dot v = 1 - v, \quad v(0) = 0", ">So"], r"v = 1 - e^{-t}", "1 -", "1 +"),
    ([r"\ddot x = -4x, \quad \dot x(0) = 2", ">So"], r"x(t) = \sin 2t", "= ", "= 2"),
    ([r"f(x) = 3x^2, \quad 0 \le x \le 1"], r"\int_0^1 x f(x) \, dx = \frac34", "34", "14"),
    (
        [r"\frac{d^2T}{dx^2} = 0, \quad T(0) = a, \quad T(L) = b", ">so"],
        r"T(x) = a + (b - a) \frac{x}{L}",
        "a + ",
        "a - ",
    ),
    ([r"a_{n+1} = 3 a_n", ">The solution is"], r"a_n = 3^n a_0", "3^n", "3^{-n}"),
    ([r"a_{n+1} = 2 a_n + 1, \quad a_0 = 0", ">and so"], "a_n = 2^n - 1", "2^n", "2^{n+1}"),
    ([">For large $x$,"], "(x+1)^3 = x^3 + O(x^2)", "= x^3", "= 2x^3"),
    ([r"g(u) \, du = 3u^2 \, du", ">so"], r"\int_0^w g(u) \, du = w^3", "w^3", "w^2"),
]


@pytest.mark.parametrize(("before", "true", "old", "new"), FOLLOWS, ids=[f[1] for f in FOLLOWS])
def test_a_link_follows_from_the_text_and_its_twin_fails(judge, before, true, old, new):
    verdict = judge(manuscript(*before, true))[-1]
    assert verdict.status is Status.PASS
    assert verdict.taken
    assert judge(manuscript(*before, true.replace(old, new)))[-1].status is Status.FAIL


def test_what_was_taken_comes_with_its_line(read, judge):
    text = manuscript(">Some words.", r"r = \tau^2 = R^2 C^2", r">where $\tau = RC$.")
    (taken,) = judge(text)[-1].taken
    assert taken.statement.ascii == "tau = R*C"
    assert read(text)[-1].context[taken.source].line == 3


@pytest.mark.parametrize(
    "between",
    [r"\end{example}", r"\section{Next}", "Now let $s = 4$.", "Now let $s$ be the entropy."],
)
def test_a_value_ends_with_its_environment_its_section_or_its_next_meaning(judge, between):
    before, link = [r">\begin{example}", "s = 3"], "2s + a = a + 6"
    assert judge(manuscript(*before, link))[-1].status is Status.PASS
    assert judge(manuscript(*before, f">{between}", link))[-1].status is not Status.PASS


@pytest.mark.parametrize(
    "lines",
    [
        ["E(X) = 2", "3 E(Y) = 6"],
        ["g(u) = 5", "2 g(w) = 10"],
        ["h(c) = 2", "h'(c) + 1 = 1"],
        [r"2 \int_1^\infty \frac{dx}{x} = \int_1^\infty \frac{2\,dx}{x}"],
        [r"pV = NkT", r"NkT = pV"],
        [r"a + b = a + b"],
        [r"\text{Re } e^{ix} = \cos x + i \sin x"],
        [r"\sqrt2 = 1.415\ldots"],
        [r"\hat x \hat p - \hat p \hat x = 0"],
        [r"[A,B][C,D] = [C,D][A,B]"],
        [">Let $f_2(x) = x$.", "f^{(2)}(x) + 1 = x + 1"],
        [r"(z+1)^2 = z^2+1 \quad \text{unless } z = 0"],
        [r"\sqrt{w^2} = w \quad \text{for } w \ge 0 \text{ or } w \le 0"],
        # What the text denies, or takes back
        [">The matrix $G$ is not symmetric.", "G + G^T = 2G"],
        [">Let $A$ be a skew-symmetric matrix.", "A + A^T = 2A"],
        [">Let $n$ be a half-integer.", r"\sin(n\pi) = 0"],
        [">We test whether $X$ and $Y$ are independent.", "2 E[XY] = 2 E[X] E[Y]"],
        [">The case $a = 0$ is trivial, so we exclude it.", "(a+b)^2 = b^2 + 2ab"],
        [r">Let $W \sim N(0,1)$. Now let $W \sim \mathrm{Exp}(1)$.", "2 E[W^4] = 6"],
        [">Let $A$ be a symmetric matrix. Now let $A$ be any matrix.", "(A + A^T) x = 2 A x"],
        [">If $A$ is a symmetric matrix, then", "u = v", "(A + A^T) x = 2 A x"],
        [">Example 1. Take $k = 2$.", "u = v", ">Example 2.", "k^3 = 4k"],
        ["%forget all", ">Let $z$ be a complex number.", "|z|^2 = z^2"],
        # Hypotheses that it would have to make up
        [">Let $r = 1 + g$ with $g > 0$.", r"\sum_{t=0}^\infty r^t = -\frac{1}{g}"],
        [">The charge $q$ is negative, and $F = qE$.", "|F| = q|E|"],
        [">Let $D = g - h$, where $g < h$.", r"\sqrt{D^2} = g - h"],
        [r"r = L + \max_x h(x) \ge L"],
        # Order, ranges, dependence and limits
        [r"\mathbf{A}\mathbf{X} = \mathbf{B}", r"\mathbf{X} = \mathbf{B}\mathbf{A}^{-1}"],
        [r">Let $A$ and $B$ be $n \times n$ matrices.", "(A+B)^2 = A^2 + 2AB + B^2"],
        [r"\int f \, dV + \int g \, dS = \int (f + g) \, dV"],
        [r">The density $\rho$ depends on $z$, so", r"\int_0^h \rho g \, dz = \rho g h"],
        [r"\partial_b \langle b H \rangle = \langle H \rangle"],
        [">For small $x$,", r"\tanh x \approx 1"],
        [r">As $x \to \infty$,", "e^x = 1 + x + O(x^2)"],
        [r"a_{n+1} = 2 a_n + 1, \quad a_0 = 0", ">and so", "a_n = 2^{n+1} - 1"],
        [r"\frac{dN}{dt} = -k N, \quad N(0) = M", ">whose solution is", "N(t) = 2 M e^{-k t}"],
        [">Let $X$ and $Y$ be independent.", "2 E[XZ] = 2 E[X] E[Z]"],
        [">Here $X$ and $Y$ are not independent.", "2 E[XY] = 2 E[X] E[Y]"],
        [r"\lim_{x \to 0^+} f(x) = a", r"2 \lim_{x \to 0^-} f(x) = 2a"],
    ],
    ids=" ".join,
)
def test_what_does_not_follow_or_says_nothing_does_not_pass(judge, lines):
    assert judge(manuscript(*lines))[-1].status is not Status.PASS


def test_a_matrix_is_symmetric_only_if_the_text_says_so(judge):
    link = r"x^T A y + y^T A x = 2 x^T A y"
    assert judge(manuscript(">Let $A$ be a symmetric matrix.", link))[-1].status is Status.PASS
    verdict = judge(manuscript(">Let $A$ be a matrix.", link))[-1]
    assert verdict.status is Status.SKIPPED and verdict.suspicion


def test_a_matrix_equation_is_solved_on_the_right_side(judge):
    lines = [r"\mathbf{A}\mathbf{X} = \mathbf{B}", r"\mathbf{X} = \mathbf{A}^{-1}\mathbf{B}"]
    assert judge(manuscript(*lines))[-1].status is Status.PASS


@pytest.mark.parametrize(
    "lines",
    [
        [">Let $J$ be an antisymmetric matrix. Then", "x^T J y = -y^T J x"],
        [">For $x > 0$ we have", "|x| = x", ">Otherwise,", "|x| = -x"],
        [">When $n$ is even,", "(-1)^n = 1", ">When $n$ is odd,", "(-1)^n = -1"],
        [">For even $m$,", "1 + (-1)^m = 2"],
        [">Let $R$ be an orthogonal matrix. Then", "R R^T x = x"],
        [r">Let $A$ be a $2 \times 2$ matrix. Then", r"\det(-A) = \det(A)"],
        [">For a flat prior,", r"p(u \mid x) \propto p(x \mid u)"],
        [">Let $y$ be a binary label. Then", "y(1-y) + y = y"],
        [">The principal value is", r"\int_{-1}^{2} \frac{dx}{x} = \ln 2"],
        [r">Let $X \sim N(0,1)$. Now let $X$ be uniform. Then", r"E[X^4] = \frac15"],
        [r"\int r e^{-r^2} dr = \frac12"],
        [r"\text{mean } = \frac{a}{a - 1} \quad \text{and} \quad \text{median } = 2^{1/a}"],
        [">Consider the system of equations", "x + 3y = 3", "2x + 6y = -8"],
        [r"c = \operatorname{Cov}(X, aX + U) = a \operatorname{Cov}(X, X)"],
        [r"p = p_0 = \text{const}"],
        [r"m = y (w x + b) \le 0"],
        [r"s = \frac{67968}{22} = 3089"],
        [r"u'(c_{t+1}) = u'(c_t)"],
        [r"\dot y = t(1 - y^2)", ">Then", r"\frac{\partial f}{\partial y} = -2yt"],
        [r"T = \frac12 \int_0^a v^2 dx = \int_0^a \frac{w^2}{2} dx"],
        [r"E[y_{t+1} | I] = (1 - b) \sum_{j=0}^\infty b^j y_{t-j}"],
        ["I = 2a", ">Now suppose that it is hollow. Then", r"I = \int_0^a dx"],
        [r"d = \frac{\partial x_i}{\partial x_i} = 3"],
        [r"S = R T R^T = R T R^{-1}"],
        ["U U^T = I"],
        [">The scheme $K_{n+1} = G(K_n)$ is slow. We use", "K_{n+1} = a K_n + (1 - a) G(K_n)"],
        [r"S = \mathbf{Q} \mathbf{Q}' = \mathbf{Q} \mathbf{Q}^T"],
        [r"S = t_1 t_2 = -t_2 t_1"],
        [r"\lVert \mathbf{e} \rVert = 1"],
        [r"\int_C 1 \, dz = 0"],
        [r"\sqrt{x^2} = -x \quad \text{unless } x > 0"],
        [r"\sqrt{x^2} = |x| \quad \text{if } x > 1 \text{ or } x < -1"],
        [r"\sqrt{y^2} &= y && \text{if } y > 0 \\ &= -y && \text{if } y < 0"],
        [r"\sum_n a_{n+1} = \sum_n a_n"],
        [r"(3 \pm 0.3) + (2 \pm 0.4) = 5 \pm 0.5"],
        [r"g(t) = f(2t)", ">Then", r"Dg(t) = Df(2t) \cdot 2"],
        [">Let $C$ be a matrix with", "C = -C^T"],
        [r"s = q^2 + r^2 + 2qr = 2qr"],
        [r"\int_0^t H_s dX_s = \int_0^t H_s dM_s + \int_0^t H_s dA_s"],
        [r"1e3 \cdot 2 = 2000"],
        [
            r"q = \begin{pmatrix} 0 & 1 \\ 0 & 0 \end{pmatrix} "
            r"\begin{pmatrix} u \\ v \end{pmatrix} = 0"
        ],
        ["q = f(0) = f'(0)"],
        ["q = -I^{11} = I^{22}"],
        [r"F = \sum_{n=0}^{N} f_n \cos(2 \pi n (0)) = \sum_{n=0}^{N} f_n"],
        [r"q = [3u]_0^1 + \int_0^1 x \, dx = \int_0^1 x \, dx"],
        [r"d = \frac{d}{d\theta} \langle \hat\theta \rangle = 1"],
        [r"f(x) = 3x^2, \quad 0 \le x \le 1", r"\int_0^2 f(x) \, dx = 1"],
        [r"\sum_{k=0}^\infty (F(k + 1) - F(k)) = 1 - F(0)"],
        [">Take $L = 50$ cm.", "A = L^2 = 0.25"],
        [">Case 1: $x > 0$.", "|x| = x", ">Case 2: $x < 0$.", "|x| + x = 0"],
        [">Let $0 < x < 1$.", "x^2 < x", ">For large $x$,", r"x^3 \ge x"],
        [r"r^2 = \frac{k}{m}", ">so", r"r = -\sqrt{\frac{k}{m}}"],
        [r"\cos u = -\sqrt{1 - \sin^2 u}"],
        [r"v = b v + (1 - b) g"],
        [r"\frac{\Delta R}{R} = \Delta \log R"],
        [r"s = \frac{\pm \sqrt{y^2 + 1}}{-2} = \pm \frac12 \sqrt{y^2 + 1}"],
        [r"P = K r^\gamma", r"c = \gamma K r^{\gamma - 1} = \frac53 \frac{P}{r}"],
        [r"s = p_\mu x^\mu = p_\nu x^\nu"],
        ["(x+1)^3 = x^3 + O(x^2)"],
        [r"\operatorname{Var}(X + m) = \operatorname{Var}(X)"],
        [">Use $q(x) = 0$:", "F = (x^2 - 3x + y) + (xy + y^2) = xy + y^2"],
    ],
    ids=" ".join,
)
def test_what_the_text_qualifies_does_not_fail(judge, lines):
    statuses = {verdict.status for verdict in judge(manuscript(*lines))}
    assert statuses.isdisjoint({Status.FAIL, Status.ERROR})


def test_a_definition_applies_after_sympy_has_made_its_function_anew(tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(manuscript("f(x) = x^3", "f(2) = 8"))
    # SymPy's cache loses a function in the course of a long document.
    steps = read_manuscript(path, progress=clear_cache).steps
    assert judge_link(steps[-1], Settings()).verdict.status is Status.PASS
