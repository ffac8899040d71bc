"""Printing and reading back keeps the value, and no text breaks the reader."""

import random
from collections import Counter

import pytest
import sympy
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from sympy import Integer, Rational, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.parse.written import evaluated, mentioned, real, replaced
from stepcheck._results.errors import LoadError
from stepcheck._time_limit import limited

VARIABLES = [real(name) for name in ("x", "y", "n", "d", "theta", "gamma", "sigma_1", "xhat")]
FUNCTIONS = [sympy.sin, sympy.cos, sympy.tanh, sympy.exp, sympy.log, sympy.sqrt, sympy.Abs]
FUNCTIONS += [sympy.atan, sympy.erf, sympy.gamma, sympy.factorial, sympy.floor]
# Between them these make SymPy print slashes, bare arguments, dots and inverse powers.
STYLES = [
    {},
    {"fold_short_frac": True},
    {"fold_func_brackets": True},
    {"fold_frac_powers": True, "ln_notation": True},
    {"mul_symbol": "dot", "inv_trig_style": "power"},
    {"long_frac_ratio": 1, "inv_trig_style": "full"},
]
# Far above the rounding at 30 digits, and far below what any misreading changes.
AGREEMENT = 1e-15
HANG_SECONDS = 5


def expression(rng, depth):
    if depth == 0:
        number = Rational(rng.randint(-5, 9) or 1, rng.choice([1, 1, 2, 3]))
        return rng.choice([*VARIABLES, number, number, sympy.pi])
    a, b = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    k, t = Symbol("k", integer=True), real("t")
    return rng.choice(
        [
            lambda: a + b,
            lambda: a - b,
            lambda: a * b,
            lambda: a * b,
            lambda: a / b,
            lambda: a ** rng.choice([2, 3, -1, Rational(3, 2), VARIABLES[1]]),
            lambda: rng.choice(FUNCTIONS)(a),
            lambda: rng.choice(FUNCTIONS)(a) * b,
            lambda: sympy.Sum(a * k + b, (k, 1, Integer(3))),
            lambda: sympy.Integral(a * t**2 + b, (t, 0, 1)),
            lambda: sympy.Derivative(a * sympy.sin(VARIABLES[0]), VARIABLES[0]),
        ]
    )()


def value(term):
    point = {v: Rational(7 + 3 * i, 11) for i, v in enumerate(VARIABLES)}
    return complex(term.doit().subs(point).evalf(30))


def test_printing_and_reading_back_keeps_the_value_or_is_refused(read):
    rng, outcomes = random.Random(0), Counter()
    for _ in range(200):
        original = expression(rng, rng.randint(1, 3))
        source = sympy.latex(original, **rng.choice(STYLES))
        if original.has(sympy.zoo, sympy.nan, sympy.sign):
            continue
        (step,) = read(rf"\[ 0 = {source} \]")
        # θ(x + π) is taken for a call and d x for a differential, and then no value is known.
        is_read = step.claims and mentioned(step.shown()[0].rhs) <= mentioned(original)
        is_read = is_read and not step.shown()[0].rhs.has(AppliedUndef)
        outcomes["read" if is_read else "refused"] += 1
        if is_read:
            named = {s: real(s.name) for s in step.shown()[0].rhs.free_symbols}
            found = evaluated(replaced(step.shown()[0].rhs, named))
            if found != original:
                assert value(found) == pytest.approx(value(original), rel=AGREEMENT), source
    assert outcomes["read"] > 4 * outcomes["refused"]


FRAGMENTS = (
    r"x y e i d f n T 0 1 2 . , ; + - / = < > ^ _ { } { } ( ) [ ] | ! ' & # $ % ~ \\ \, \[ \] "
    r"\frac \sqrt \binom \sum \prod \int \lim \to \infty \partial \sin \log \max \Gamma \hat \pi "
    r"\left \right \big \le \approx \in \pm \cdot \dots \text \mathrm \label \over \{ \} \dd \dv "
    r"\underbrace \overset \begin{cases} \end{cases} \begin{align} \end{align} \begin{split} "
    r"\quad \newcommand \def \let \a \iffalse \fi \section _{k=1}^n _0^1 dx (x) \frac{d}{dx} :="
)
PIECES = FRAGMENTS.split()
soup = st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)
texts = st.one_of(
    st.text(max_size=60),
    soup,
    soup.map(lambda text: rf"\[ {text} \]"),
    soup.map(lambda text: rf"\[ y = 2x \] ${text}$ \[ 2y = {text} \]"),
    soup.map(lambda text: f"% stepcheck: assume {text}\n\\[ x = 2y \\]"),
)


@settings(
    max_examples=300,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(texts)
@example("\\[" * 2000)
@example("\\[ " + "\\underbrace{" * 1500 + "x" + "}" * 1500 + " = 1\\]")
def test_no_text_makes_the_reader_crash_or_hang(read, text):
    try:
        steps = limited(HANG_SECONDS, lambda: read(text))
    except LoadError as refusal:
        assert refusal.location and refusal.remedy
    else:
        assert len({step.id for step in steps}) == len(steps)
        assert all(step.claims or step.words or step.reason for step in steps)
