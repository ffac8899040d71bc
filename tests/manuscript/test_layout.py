"""Which links a display has, where they are, and what they are called."""

import pytest

from stepcheck._model.steps import Kind
from stepcheck._typeset import formula


def links(steps):
    return [
        formula(step.claims[0].statement).ascii.replace(" ", "") if step.claims else step.kind
        for step in steps
    ]


def align(body):
    return rf"\begin{{align}}{body}\end{{align}}"


CHAIN = ["2*a=3*b", "3*b<=4*c"]
DISPLAYS = [
    (r"\[ 2a = 3b \le 4c. \]", CHAIN),
    (r"$$ 2a \;=\; 3b \leqslant 4c \,, $$", CHAIN),
    (r"\begin{equation*} 2a = 3b ≤ 4c \end{equation*}", CHAIN),
    (align(r"2a &= 3b \nonumber \\[2pt] &\le 4c \\"), CHAIN),
    (align(r"2a ={}& 3b, \\ \le{}& 4c"), CHAIN),
    (align(r"& 2a = \\ &= 3b \\ \intertext{and as $b < c$,} &\le 4c"), CHAIN),
    (align(r"2a &= 3b && \text{by parts} \\ &\le 4c \quad (\text{Jensen}) \tag{*}"), CHAIN),
    (align(r"2a &\overset{(a)}{=} 3b \qquad (*) \\ &\le 4c"), CHAIN),
    (r"\begin{eqnarray*} 2a &=& 3b \\ &\le& 4c \end{eqnarray*}", CHAIN),
    (r"\begin{alignat}{2} 2a &= 3b \\ &\le 4c \end{alignat}", CHAIN),
    (r"\begin{equation}\begin{split} 2a &= 3b \\ &\le 4c \end{split}\end{equation}", CHAIN),
    (r"\[ \begin{aligned}[t] 2a &= 3b \\ &\le 4c \end{aligned} \]", CHAIN),
    (r"\[ \begin{array}{rcl} 2a &=& 3b \\ &\le& 4c \end{array} \]", CHAIN),
    (r"\begin{gather} 2a = 3b \\ 3b \le 4c \end{gather}", CHAIN),
    (r"\[ \boxed{2a = 3b} \quad\text{and}\quad 3b \le 4c \]", CHAIN),
    (r"\[ 2a = 3b \,\,\, 所以 \,\,\, 3b \le 4c。 \]", CHAIN),
    (
        r"\begin{alignat}{3} a &+ b &+ c &= 6 \\ &+ b &+ c &= 9 \\ & &- c &= 1 \end{alignat}",
        ["a+b+c=6", "b+c=9", "-c=1"],
    ),
    (r"\[ 2a = 3b \implies 3b \le 4c \]", CHAIN),
    (r"\begin{multline} 2a + b \\ - c = d \\ + 1 \end{multline}", ["2*a+b-c=d+1"]),
    (align(r"2a &= b + \\ &\quad + c \\ &\phantom{=} - d"), ["2*a=b+c-d"]),
    (align(r"2a &= 2\left( b \right. \\ &\qquad \left. + c \right)"), ["2*a=2*(b+c)"]),
    (align(r"2a &= b \\ &\quad \times c"), ["2*a=b*c"]),
    (align(r"2a &= b \\ -c &= 3d"), ["2*a=b", "-c=3*d"]),
    (align(r"2a &= b & 2x &= y \\ &= c & &= z"), ["2*a=b", "b=c", "2*x=y", "y=z"]),
    (r"\[ 2a = b, \quad a > 0 \]", ["2*a=b"]),
    (r"\[ 2a = b \quad \text{for all } a \in \mathbb{R} \]", ["2*a=b"]),
    (r"\[ 2a = 1 + \cdots + n = 3b \]", [Kind.SKIPPED, "2*a=3*b"]),
    (r"\[ 2a \propto 3b \le 4c \]", ["2*a=3*const*b", "3*b<=4*c"]),
    (r"\[ \mathbb{E}[X] = 3b \le 4c \]", ["E[X]=3*b", "3*b<=4*c"]),
    (align(r"2a &= (b \\ &= 3b \\ &\le 4c"), [Kind.SKIPPED, "2*a=3*b", "3*b<=4*c"]),
    (r"\[ a + b \]", [Kind.SKIPPED]),
    # To read these up to the break only would misread them.
    (align(r"2a &= b \\ & (c + d)"), [Kind.SKIPPED]),
    (r"\[ 2a = b \quad (c + d) \]", [Kind.SKIPPED]),
    (align(r"2a &= b - \\ & - c"), [Kind.SKIPPED]),
    (align(r"2a &= \text{the number of heads} \\ 3b &\le 4c"), [Kind.SKIPPED, "3*b<=4*c"]),
]


@pytest.mark.parametrize(("source", "expected"), DISPLAYS, ids=[source for source, _ in DISPLAYS])
def test_links_of_a_display(read, source, expected):
    assert links(read(source)) == expected


@pytest.mark.parametrize(
    ("condition", "given"),
    [
        (r", \quad x > 0", ["x > 0"]),
        (r"\qquad (0 < x \le 1)", ["0 < x", "x <= 1"]),
        (r"\quad \text{for $|x| < 1$}", ["Abs(x) < 1"]),
        (r"\quad \text{if } x \in [0, 1)", ["x >= 0", "x < 1"]),
        (r", \quad x = 1, 2, \ldots", ["x >= 1"]),
    ],
)
def test_a_condition_beside_a_link_is_its_hypothesis(read, condition, given):
    (step,) = read(rf"\[ 2x = x^2 {condition} \]")
    assert list(map(str, step.shown()[0].given)) == given


def test_links_are_located_by_their_relation_and_named_by_their_label(read):
    steps = read(
        "\\section{Sums}\n"
        "\\begin{align}\n"
        "  2a &= 3b \\nonumber \\\\\n"
        "     &= 4c \\label{eq:first} \\\\\n"
        "  % a comment\n"
        "     &= 5d \\label{eq:second}\n"
        "\\end{align}\n"
        "\\[ 2a = 3b = 4c \\]\n"
        "\\begin{equation}\\label{eq:first} 2a = 3b \\end{equation}\n"
    )
    assert [(step.id, step.location.line) for step in steps] == [
        ("paper.eq:first-2", 3),
        ("paper.eq:first", 4),
        ("paper.eq:second", 6),
        ("paper.display2", 8),
        ("paper.display2-2", 8),
        ("paper.eq:first-3", 9),
    ]
    assert [step.label for step in steps[1:4]] == ["eq:first", "eq:second", "line 8"]
    assert (steps[0].section.number, steps[0].section.title) == ("1", "Sums")


def test_ids_do_not_move_with_the_prose(read):
    display = r"\[ 2a = 3b \]"
    assert read(display)[0].id == read("Some words.\n\n" + display)[0].id
