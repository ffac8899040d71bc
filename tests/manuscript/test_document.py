"""Files, macros and directives, and the limits on each."""

import codecs

import pytest

from stepcheck._manuscript.context.reading import read_manuscript
from stepcheck._manuscript.step import Nature
from stepcheck._manuscript.tex import limits
from stepcheck._results.errors import LoadError
from stepcheck._typeset import formula

GOOD = "\\[ 2a = 3b \\]\n"


def shown(steps):
    return [formula(s.claims[0].statement).ascii if s.claims else s.reason for s in steps]


@pytest.mark.parametrize(
    "source",
    [
        r"\newcommand{\two}[1]{2#1} \[ \two a = 3b \]",
        r"\newcommand\by[2][2]{#1 #2} \[ \by{a} = \by[3]{b} \]",
        r"\def\pair#1#2{#1 = #2} \[ \pair{2a}{3b} \]",
        r"\NewDocumentCommand{\pair}{m m}{#1 = #2} \[ \pair{2a}{3b} \]",
        r"\newcommand{\x}{a}\let\y\x \renewcommand{\x}{b} \[ 2\y = 3\x \]",
        r"\newcommand{\x}{a}\providecommand{\x}{c} \[ 2\x = 3b \]",
        r"\newcommand{\x}{a} {\renewcommand{\x}{c}} \[ 2\x = 3b \]",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be 2a = 3b \ee",
        r"\newcommand{\ba}[1]{\begin{align*}#1\end{align*}} \ba{2a &= 3b}",
        r"\newenvironment{eq}{\[}{\]} \begin{eq} 2a = 3b \end{eq}",
        r"\let\old\section \renewcommand\section{\newpage\old} \section{A} \[ 2a = 3b \]",
        "% \\[ 1 = 2 \\]\n" + GOOD,
        r"It costs 5\% or \$3. \\[2pt] $x$$y$ \verb|$$| \url{a%b}" + GOOD,
        r"\begin{verbatim} \[ 1 = 2 \] \end{verbatim}" + GOOD,
        r"\iffalse \ifx a b \fi \[ 1 = 2 \] \else" + GOOD + r"\fi",
        r"\begin{document}" + GOOD + r"\end{document} \[ 1 = 2 \]",
        "\\[ 2a % = 1 \\]\n = 3b \\]",
    ],
)
def test_the_text_is_followed_as_tex_follows_it(read, source):
    assert shown(read(source)) == ["2*a = 3*b"]


def test_paired_delimiters_and_operators(read):
    (step,) = read(
        r"\DeclarePairedDelimiter\fl{\lfloor}{\rfloor} \DeclareMathOperator{\h}{sech}"
        r"\[ \fl*{x} = \h \fl[\big]{y} \]"
    )
    assert (str(step.shown()[0].lhs), str(step.shown()[0].rhs)) == ("floor(x)", "sech(floor(y))")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (r"\def\x{\x} \[ \x = 1 \]", "recursive"),
        (r"\def\x{\y\y} \def\y{\x\x} \[ \x = 1 \]", "recursive"),
        (r"\def\x#1{#1#1#1#1#1#1#1#1} \[ \x{\x{\x{\x{\x{\x{a}}}}}} = 1 \]", "limit"),
        (r"\renewcommand{\sin}{\ifmmode a \else b \fi} \[ \sin x = 1 \]", "program"),
        (r"\[ " + "(" * 5000 + "x" + ")" * 5000 + r" = 1 \]", "limit"),
        (r"\[ 0 = " + r"\sqrt{" * 100 + "x" + "}" * 100 + r"\]", "limit"),
        (r"\[ 0 = " + r"\sin" * 100 + r" x \]", "limit"),
        (r"\[ 0 = " + r"\sqrt[3]{" * 20 + "x" + "}" * 20 + r"\]", "limit"),
        (r"\[ 0 = " + r"\sum_{s=\pm1}" * 20 + r" s \]", "limit"),
        (r"\[ 0 = " + r"\boxed{" * 500 + "x" + "}" * 500 + r"\]", "limit"),
        (r"\[ 0 = " + "9" * 1500 + r"\]", "limit"),
        (r"\begin{align} 1 = 2", "never closed"),
        ("$$ 1 = 2\n\n", "never closed"),
        (r"\[ \frac{1}{2 = 1 \]", "relation"),
    ],
    ids=lambda value: value[:30],
)
def test_one_unreadable_display_does_not_stop_the_rest(read, source, reason):
    refused, good = shown(read(source + GOOD))
    assert reason in refused
    assert good == "2*a = 3*b"


def test_inputs_are_read_in_place(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "own.sty").write_text(r"\newcommand{\x}{a}")
    (tmp_path / "parts" / "one.tex").write_text("\n\\[ 2\\x = 3b \\]\\endinput\n\\[ 1 = 2 \\]")
    main = tmp_path / "main.tex"
    main.write_text(
        "\\documentclass{article}\\usepackage{amsmath,own}\\begin{document}\n"
        "\\input{parts/one}\\input parts/one.tex\n\\[ 2c = 3d \\]\\end{document}"
    )
    manuscript = read_manuscript(main)
    assert shown(manuscript.steps) == ["2*a = 3*b", "2*a = 3*b", "2*c = 3*d"]
    assert str(manuscript.steps[0].location).endswith("one.tex:2")
    assert [file.name for file, data in manuscript.files.items() if data] == [
        "main.tex",
        "own.sty",
        "one.tex",
    ]


def test_a_missing_input_is_reported_and_costs_only_itself(read):
    missing, good = read(r"\input{figure}" + GOOD)
    assert "not found: figure" in missing.reason and missing.suspicion
    assert good.claims


def test_circular_inputs_are_refused(tmp_path):
    (tmp_path / "a.tex").write_text(r"\input{b}")
    (tmp_path / "b.tex").write_text("\n\\input a")
    with pytest.raises(LoadError, match=r"b\.tex:2: .*circular: a\.tex -> b\.tex -> a\.tex"):
        read_manuscript(tmp_path / "a.tex")


def test_a_missing_header_is_reported_and_the_rest_is_read(read):
    steps = read(r"\documentclass{article}\input{header}\begin{document}" + GOOD)
    assert shown(steps) == ["header was not found, so its macros are unknown", "2*a = 3*b"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\def\x{\x\[} \x", "recursive"),
        (r"\newcommand{\x}{a", "closing } is missing"),
        (r"\iffalse", r"closing \\fi"),
        ("a\0b", "not text"),
        ("% stepcheck: asume x > 0", "Did you mean assume"),
        ("% stepchek: assume x > 0", "misspelt"),
        ("% stepcheck assume x > 0", "misspelt"),
        ("% stepcheck:", "no directive"),
        ("% stepcheck: assume", "names nothing"),
        ("% stepcheck: assume n postive integer", '"postive" is neither'),
        ("% stepcheck: assume x", "not a condition"),
        ("% stepcheck: assume x >", "unfinished"),
        ("% stepcheck: assume 1 > 0", "no variable"),
        ("% stepcheck: assume positive", "neither"),
        ("% stepcheck: function 3", "not a name"),
        ("% stepcheck: identity please\n" + GOOD, "nothing more"),
        ("% stepcheck: skip", "no display follows"),
        ("% stepcheck: skip\n% stepcheck: identity\n" + GOOD, "also to be skipped"),
    ],
)
def test_a_refusal_names_the_place_and_a_remedy(read, source, message):
    with pytest.raises(LoadError, match=message) as refusal:
        read(GOOD + source)
    assert refusal.value.location.line >= 2
    assert refusal.value.remedy


@pytest.mark.parametrize(
    ("limit", "value", "source"),
    [
        ("MOST_BYTES", 100, GOOD * 10),
        ("MOST_EXPANDED", 100, r"\def\x{aaaaaaaaaa}" + r"\[ \x = 1 \]" * 11),
        ("MOST_FILES", 3, r"\input{part}" * 3),
        ("DEEPEST_INPUT", 0, r"\input{part}"),
    ],
)
def test_a_manuscript_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, source):
    (tmp_path / "part.tex").write_text(GOOD)
    (tmp_path / "paper.tex").write_text(source)
    assert read_manuscript(tmp_path / "paper.tex").steps
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LoadError, match="limit"):
        read_manuscript(tmp_path / "paper.tex")


TEXT = "% stepcheck: assume a > 0\n\\section{Schrödinger}\n\\[ 2×a = 3b \\]\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("latin-1"),
        TEXT.encode() + "% Café".encode("latin-1"),
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
    ],
)
def test_encodings_and_line_ends(tmp_path, data):
    path = tmp_path / "paper.tex"
    path.write_bytes(data)
    (step,) = read_manuscript(path).steps
    assert shown([step]) == ["2*a = 3*b"]
    assert (str(step.shown()[0].given), step.location.line) == ("(a > 0,)", 3)
    assert step.section.title == "Schrödinger"
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("directive", "given", "integers"),
    [
        ("x > 0", ["x > 0"], ""),
        ("$x >= n$ and n != 2", ["x >= n", "Ne(n, 2)"], ""),
        ("x, n > 0", ["n > 0", "x > 0"], ""),
        ("0 < x < 1", ["0 < x", "x < 1"], ""),
        (r"x \in (0, \infty)", ["x > 0"], ""),
        ("n positive integer", ["n > 0"], "n"),
        ("n is a non-negative integer", ["n >= 0"], "n"),
        ("x < 0, n integer", ["x < 0"], "n"),
        ("x, n integers", [], "nx"),
        (r"n \in \mathbb{N}", ["n > 0"], "n"),
        (r"n \in \{-1, 1\}", ["n >= -1", "n <= 1", "Ne(n, 0)"], "n"),
        ("y > 0", [], ""),
        ("x > y, y > 0", ["x > y", "y > 0"], ""),
        ("x > 0, n integer\n% stepcheck: forget x", [], "n"),
        ("x > 0, n integer\n% stepcheck: forget all", [], ""),
    ],
)
def test_assume(read, directive, given, integers):
    before, after = read(f"\\[ 2x = n \\]\n% stepcheck: assume {directive}\n\\[ 2x = n \\]")
    assert not before.shown()[0].given
    assert list(map(str, after.shown()[0].given)) == given
    assert "".join(sorted(after.having(Nature.INTEGER))) == integers


def test_skip_covers_one_display(read):
    steps = read(f"% stepcheck: skip a heuristic\n{GOOD}{GOOD}\\[ 1 = 2 % stepcheck: skip\n\\]")
    assert shown(steps) == ["a heuristic", "2*a = 3*b", "a directive says to skip it"]


def test_a_declared_function_is_applied_and_a_declared_variable_multiplies(read):
    display = "\\[ 0 = u(x + 1) \\]\n"
    guessed, applied, multiplied = read(
        f"{display}% stepcheck: function u\n{display}% stepcheck: assume u real\n{display}"
    )
    assert guessed.rivals and not applied.rivals
    assert (str(applied.shown()[0].rhs), str(multiplied.shown()[0].rhs)) == (
        "u(x + 1)",
        "u*(x + 1)",
    )
