"""The notation of probability, thermodynamics and vector algebra."""

import pytest

from stepcheck._results import Status

from .writing import manuscript

IID = r">Let $X_1, \dots, X_n$ be i.i.d. with mean $\mu$ and variance $\sigma^2$."
APART = r">Suppose $X$ and $Y$ are independent."
FIRST_LAW = r"dE = T\,dS - p\,dV"


def law(text):
    return rf">Let $X \sim {text}$. Then"


def held(above, below, fixed):
    return rf"\left(\frac{{\partial {above}}}{{\partial {below}}}\right)_{fixed}"


def matrix(rows, kind="p"):
    return rf"\begin{{{kind}matrix}} {rows} \end{{{kind}matrix}}"


# What comes before, a true link, and the edit that makes it false.
FAILING = [
    ([law(r"N(\mu, \sigma^2)")], r"E[X^2] = \mu^2 + \sigma^2", "+", "-"),
    ([law(r"\mathrm{Poisson}(\lambda)")], r"E[X(X - 1)] = \lambda^2", "^2", "^3"),
    ([law(r"\mathrm{Bernoulli}(p)")], r"Var(X) = p(1 - p)", "-", "+"),
    ([], r"q = P(A \cup B) = P(A) + P(B) - P(A \cap B)", "-", "+"),
    ([], r"\mathbf{a} \times \mathbf{b} = -\mathbf{b} \times \mathbf{a}", "-", ""),
    ([], matrix(r"a & b \\ c & d", "v") + " = ad - bc", "-", "+"),
    ([], r"\left\|" + matrix(r"3 \\ 4i") + r"\right\|^2 = 25", "25", "-7"),
    ([], "q = sin 2x = 2 sin x cos x", " cos x", ""),
]
# The false twins of these may have a reason, so they only must not pass.
NOT_PASSING = [
    ([law(r"\mathrm{Exp}(\lambda)")], r"E[X] = \frac{1}{\lambda}", "{1}", "{2}"),
    ([law("U(0, 1)")], r"Var(X) = \frac{1}{12}", "12", "3"),
    ([law(r"\mathrm{Bin}(n, p)")], r"E[X] = \sum_{k=0}^{n} k P(X = k)", "{n}", "{n-1}"),
    ([law("N(0, 1)")], r"E[X] = \int_{-\infty}^\infty x f_X(x)\,dx", r"{-\infty}", "0"),
    ([IID], r"Var\left(\sum_{i=1}^n X_i\right) = n\sigma^2", "n\\sigma", "n^2\\sigma"),
    ([], r"E[E[X | Y]] = E[X]", "= E[X]", "= E[Y]"),
    ([], r"q = P(A^c \cap B) = P(B) - P(A \cap B)", "P(B)", "P(A)"),
    ([APART], r"q = E[e^{s X} e^{s Y}] = E[e^{s X}] E[e^{s Y}]", "] E", "] + E"),
    (["F = E - TS"], r"dF = dE - T\,dS - S\,dT", "- S", "+ S"),
    ([FIRST_LAW], held("E", "V", "S") + " = -p", "_S", "_T"),
    ([FIRST_LAW], held("T", "V", "S") + " = -" + held("p", "S", "V"), "= -", "= "),
    ([FIRST_LAW], "q = V" + held("E", "S", "V") + " = VT", "VT", "Vp"),
    (["pV = NkT"], held("V", "T", "p") + r" = \frac{Nk}{p}", "_p", "_S"),
    ([], r"\frac{d}{dt}(xy) = \frac{dx}{dt} y + x \frac{dy}{dt}", r"+ x \frac{dy}{dt}", ""),
    ([], r"\langle u + v, w \rangle = \langle u, w \rangle + \langle v, w \rangle", "v, w", "v, v"),
    ([], r"\sum_{i \ne j} x_i x_j = 2 \sum_{i < j} x_i x_j", "2", ""),
    ([], r"\frac{n}{n + m} \to 1 \quad \text{as } n \to \infty", "} n", "} m"),
]


def last(judge, *lines):
    return judge(manuscript(*lines))[-1]


@pytest.mark.parametrize(("before", "true", "old", "new"), FAILING, ids=[t[1] for t in FAILING])
def test_a_true_link_passes_and_its_twin_fails(judge, before, true, old, new):
    assert last(judge, *before, true).status is Status.PASS
    assert last(judge, *before, true.replace(old, new)).status is Status.FAIL


@pytest.mark.parametrize(
    ("before", "true", "old", "new"), NOT_PASSING, ids=[t[1] for t in NOT_PASSING]
)
def test_a_true_link_passes_and_its_twin_does_not(judge, before, true, old, new):
    assert last(judge, *before, true).status is Status.PASS
    assert last(judge, *before, new.join(true.rsplit(old, 1))).status is not Status.PASS


# A text by which a link passes, and a change of its words after which the link does not follow.
QUALIFIED = [
    (APART, "Suppose", "Given $Z$,", "E[XY] = E[X] E[Y]"),
    (APART, ".", ". Now take arbitrary $X$ and $Y$.", "E[XY] = E[X] E[Y]"),
    (APART, ".", ". In general they are correlated.", "E[XY] = E[X] E[Y]"),
    (">Take a mass $m$.", "m$", "m(t)$", r"\frac{d}{dt}(mv) = m \frac{dv}{dt}"),
    ("pT = 1", "T", "V", r"\int_0^1 p \, dV = p"),
    (r">For $h \gg R$,", "gg", "ll", r"\frac{1}{(R + h)^2} \approx \frac{1}{h^2}"),
    ("f(x) = 2x", "2x", r"2x, \quad 0 \le x \le 1", r"\int_0^2 f(x) \, dx = 4"),
    (r"f(x) = x^2, \quad x \ge 0", r"\ge", ">", r"\sum_{x=0}^2 f(x) = 5"),
    (">Let $f(x) = 2x$.", "$.", "$ for $x < 1$.", "q = f(3) = 6"),
    ("b_n = 2n", "2n", r"2n \quad \text{for odd } n", "q = b_1 + b_2 = 6"),
    (">Take $R = 2$ ohm.", "ohm", "million", "q = R^2 + R = 6"),
    (">Take a real $z$.", "a real $z$", "$z$ in the complex plane", "|e^{iz}| = 1"),
    (r">Now $X$ has mean $\mu$.", "Now", "The square of", r"E[2X] = 2\mu"),
    (r">Let $X \sim \mathrm{Exp}(a)$.", "$.", "$ with mean $a$.", r"E[X] = 1/a"),
    (r">Let $X \sim N(0, s)$.", "$.", "$, with standard deviation $s$.", "E[X^2] = s"),
    (r">Let $X \sim N(Y, 1)$.", "Let", r"Let $Y \sim N(0, 1)$ and", "Var(X) = 1"),
    (
        r">Let $u, v \in \mathbb{R}^n$.",
        "{R}",
        "{C}",
        r"\langle u, v \rangle = \langle v, u \rangle",
    ),
    (r"dU = C\,dT + p\,dV", "U", "Q", held("C", "V", "T") + " = " + held("p", "T", "V")),
]


@pytest.mark.parametrize(("text", "old", "new", "link"), QUALIFIED, ids=[t[2] for t in QUALIFIED])
def test_a_link_passes_only_by_what_the_text_really_says(judge, text, old, new, link):
    assert last(judge, text, link).status is Status.PASS
    assert last(judge, text.replace(old, new), link).status not in (Status.PASS, Status.FAIL)


@pytest.mark.parametrize(
    "link",
    [
        r"\frac{a_n}{n} \to 0 \quad (n \to \infty)",
        r"\sum_{j \ne i} (x_i - x_j) = 0",
        r"\sum_{j \ne i} x_j + x_i = \sum_j x_j",
        r"\sum_{i=1}^n \det(-\mathbf{A}_i) = -\sum_{i=1}^n \det(\mathbf{A}_i)",
        r"\frac{d}{dt} \Tr(\mathbf{A} - t\mathbf{I}) = -2",
        r"\frac{\partial}{\partial \mathbf{r}} \cdot \mathbf{r} = 3",
        r"\Tr(\rho A B) = \Tr(\rho B A)",
        r"A \psi = \langle A \rangle \psi",
        r"\langle xp \rangle = \langle px \rangle",
        r"\expval{A}{2\psi} = 2\expval{A}{\psi}",
        matrix(r"A & B \\ C & D", "v") + " = AD - BC",
        r"q = A A^T + A X + X^T A^T = A A^T",
    ],
)
def test_what_only_the_text_can_settle_neither_passes_nor_fails(judge, link):
    assert last(judge, link).status not in (Status.PASS, Status.FAIL)


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        ([r"\frac{d}{dt}(mv) = m \frac{dv}{dt}"], "taken not to vary: m"),
        ([r"\sum_{k=1}^\infty (a_k - a_{k+1}) = a_1"], "vanish at infinity"),
        ([law(r"\mathrm{Exp}(a)"), "E[X] = 1/a"], "is its rate"),
        ([r"\mathbf{a} \cdot (\mathbf{a} \times \mathbf{b}) = 0"], "𝐚 is 3 × 1"),
    ],
)
def test_a_pass_says_what_it_took_for_granted(judge, lines, note):
    assert note in " ".join(last(judge, *lines).notes)


def test_a_wrong_moment_of_a_named_distribution_is_a_suspect_and_fails_on_demand(judge):
    poisson = law(r"\mathrm{Poisson}(a)")
    assert last(judge, poisson, "E[X^2] = a^2").suspicion
    assert last(judge, poisson, "%identity", "E[X^2] = a^2").status is Status.FAIL
    assert last(judge, poisson, "%identity", "E[X^2] = a^2 + a").status is Status.PASS


def test_a_formula_that_does_not_solve_the_equation_is_a_suspect(judge):
    problem = [r"y'' + 9y = 0, \quad y(0) = 1, \quad y'(0) = 0", ">So"]
    assert "does not solve" in last(judge, *problem, r"y(x) = e^x - x").reason


@pytest.mark.parametrize(
    "lines",
    [
        [r"a_k = \frac{k}{k + 1}", r"\sum_{k=1}^\infty (a_k - a_{k+1}) = a_1"],
        [">Let $v = at$.", "m v^2 = m a^2 t^2", ">Now let $v = u + at$.", "v^2 = a^2 t^2"],
        [">Let $a_1 = 1$ and", "a_{n+1} = a_n + 2", ">Then", "a_n = 2n + 1"],
    ],
)
def test_a_link_that_contradicts_the_text_does_not_pass(judge, lines):
    assert last(judge, *lines).status is not Status.PASS


def test_a_boundary_value_is_no_solution(judge):
    verdicts = judge(manuscript(r"y'' + y = 0, \quad y(0) = 0, \quad y(L) = 0"))
    assert Status.PASS not in {verdict.status for verdict in verdicts}


def test_a_counterexample_names_the_starting_value(judge):
    sample = last(judge, r"y' = -2y, \quad y(0) = 3", ">So", "y = 2e^{-2x}").counterexample
    assert (sample.left, sample.right, sample.note) == ("2", "3", "put into y(0) = 3")


def test_a_counterexample_names_the_entry(judge):
    product = matrix(r"1 & 2 \\ 3 & 4") + matrix(r"1 \\ 1")
    sample = last(judge, product + " = " + matrix(r"3 \\ 8")).counterexample
    assert (sample.point, sample.left, sample.right) == ((), "7", "8")
    assert sample.note == "in row 2, column 1"
