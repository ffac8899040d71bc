"""Markdown, reStructuredText and notebooks give the displays and the prose that LaTeX would."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from stepcheck._manuscript.context.document import Document
from stepcheck._manuscript.context.reading import read_manuscript
from stepcheck._manuscript.hosts.readers import READERS
from stepcheck._manuscript.judge.verdict import judge_link
from stepcheck._manuscript.tex.files import Files
from stepcheck._manuscript.tex.tokens import spelled, texts_of
from stepcheck._results import Settings
from stepcheck._results.errors import LoadError
from stepcheck._run.load.formats import FORMATS
from stepcheck._run.load.plan import files_named, is_path


@pytest.fixture
def write(tmp_path):
    def write(text, name="notes.md"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


def displays(path):
    """Each as the line of its first = sign, and its text without blanks."""
    document = Document(path)
    document.read(lambda: None)
    return [
        (
            next((t.place.line for t in d.tokens if t.text == "="), d.place.line),
            "unread" if d.refusal else "".join(texts_of(d.tokens)).replace(" ", ""),
        )
        for d in document.displays
    ]


def latex(path):
    return spelled(" " if t.text == r"\par" else t.text for t in Files(path).tokens(path))


def notebook(*cells, split=True):
    listed = [
        {"cell_type": kind, "source": text.splitlines(True) if split else text}
        for kind, text in cells
    ]
    return json.dumps({"cells": listed, "nbformat": 4}, indent=1)


LABELLED = r"a=b\label{x}"
MARKDOWN = [
    ("$$a=b$$", [(1, "a=b")]),
    ("So $$a=b$$ and\n$$c=d$$.", [(1, "a=b"), (2, "c=d")]),
    ("So\n$$\na\n=\nb\n- c\n+ d\n> e\n$$\n# Next", [(4, "a=b-c+d>e")]),
    ("So $$\na\n\n=b\n\n$$ and $$c=d$$", [(4, "a=b"), (6, "c=d")]),
    ("> So\n> $$\n> a\n>\n> =b\n> $$", [(5, "a=b")]),
    ("1. So\n   - and\n\n     $$\n     a=b\n\n     $$\n2. $$c=d$$", [(5, "a=b"), (8, "c=d")]),
    ("- So\n$$\na=b\n- c\n$$", [(3, "a=b-c")]),
    ("$$a_1*b_1*c=[d](e)<f>$$", [(1, "a_1*b_1*c=[d](e)<f>")]),
    ("`a\nb` [c\nd](e) <i\nx='1'>\n$$a=b$$", [(5, "a=b")]),
    ("\\[\na=b\n\\] see \\[1\\]", [(2, "a=b")]),
    (r"\\[ a=b \\]", [(1, "a=b")]),
    ("\\begin{align}\na&=b\n\n\\end{align}", [(2, "a&=b")]),
    ("$$\\label{x}\n\\begin{align*}\na=b\\end{align*}$$", [(3, r"\label{x}a=b")]),
    (r"$\begin{equation}a=b\end{equation}$", [(1, "a=b")]),
    (r"$$\begin{align}a=b\end{align}\begin{align}c\end{align}$$", [(1, r"a=b\\c")]),
    (r"$$f=\begin{align}a\end{align}$$", [(1, r"f=\begin{aligned}a\end{aligned}")]),
    (r"$$\[a=b\]$$", [(1, "a=b")]),
    ("# \\begin{align} {\n$$a=b$$", [(2, "a=b")]),
    ("```math\na=b\n```", [(2, "a=b")]),
    ("```{math}\n:label: x\n\n    a=b\n```", [(4, LABELLED)]),
    (":::{math}\n---\nlabel: x\n---\na=b\n:::", [(5, LABELLED)]),
    ("$$\na=b % why\n$$ (x)", [(2, LABELLED)]),
    ("$$a=b$$ {#x}", [(1, LABELLED)]),
    ("$$a=b$$\n:eqlabel:`x`", [(1, LABELLED)]),
    (r"\begin{equation}a=b (\#x)\end{equation}", [(1, LABELLED)]),
    ("---\ntitle: $$c=d$$\n---\n$$a=b$$", [(4, "a=b")]),
    ("---\n$$a=b$$\n\n---", [(2, "a=b")]),
    ("<div>\n$$a=b$$\n</div>", [(2, "a=b")]),
    ("!!! note\n    $$a=b$$", [(2, "a=b")]),
    ("So[^1]\n\n[^1]: $$a=b$$", [(3, "a=b")]),
    ("````{note}\n```{math}\na=b\n```\n````", [(3, "a=b")]),
    ("```{eval-rst}\n.. math:: a=b\n```", [(2, "a=b")]),
    ("Let $$x$$ be such that $$x>0$$.\n\n$$a=b$$", [(3, "a=b")]),
    ("`$$a=b$$`\n\n    $$a=b$$\n\n```{r}\n$$a=b$$\n```\n```{code-cell}\n$$a=b$$\n```", []),
    ("<!--\n$$a=b$$\n\n# Old\n-->\n<pre>\n\n$$a=b$$\n</pre>\n\n% $$a=b$$", []),
    ("$$\nc=d\n\nThis was never closed.\n\n$$\na=b\n$$", [(2, "unread"), (7, "a=b")]),
    ("It costs $$ or more.\n\n$$\na=b\n$$", [(4, "a=b")]),
    ("An odd ${$ brace\n$$a=b$$", [(2, "a=b")]),
]
RST = [
    (".. math:: a=b", [(1, "a=b")]),
    ("So\n\n.. math::\n   :label: x\n\n   a=b", [(6, LABELLED)]),
    (".. math::\n\n   a=b\n\n   c=d", [(3, r"a=b\\c=d")]),
    (".. math::\n   :nowrap:\n\n   \\begin{align}\n   a=b\n\n   c\\end{align}", [(5, "a=bc")]),
    ("- So\n\n  .. note::\n\n     .. math::\n        a=b", [(6, "a=b")]),
    ("::\n\n  .. math:: a=b\n\n.. code-block:: rst\n\n  .. math:: a=b\n\n$$a=b$$", []),
    (".. raw:: latex\n   :file: absent.tex\n\n.. csv-table::\n   :file: absent.csv", []),
]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [("notes.md", *row) for row in MARKDOWN] + [("notes.rst", *row) for row in RST],
)
def test_displays_and_their_lines(write, name, text, expected):
    assert displays(write(text, name)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let *$x_1$* be [real](a.md), `code` &amp; <b>50%</b>", r"Let $x_1$ be real, & 50\%"),
        ("$5 to $10, or $5-$10, or 5$ and 6$", r"\$5 to \$10, or \$5-\$10, or 5\$ and 6\$"),
        (r"Pay $5 for $x$, \$2 for $ y $, $2n$", r"Pay \$5 for $x$, \$2 for $ y $, $2n$"),
        ("价格$5，其中$x>0 $是实数。好", r"价格\$5，其中$x>0 $是实数. 好"),
        (r"$a$$b$ \(c\) {math}`d` $`e`$", "$a$$b$ $c$ $d$ $e$"),
        (r"$\text{if $x$}$ {a} \iffalse", r"$\text{if $x$}$ \{a\} \textbackslash iffalse"),
        ("By {eq}`a`, @eq-b and {cite}`c`", r"By \eqref{a}, \eqref{eq-b} and"),
        ("# T\n## A {#a}\n### B\nC\n--", r"\section*{T} \section{A } \subsection{B} \section{C}"),
        ("- a\n- b", r"\item a \item b"),
        ("::: {#exm-a}\n## T\n::: x\na\n:::\n:::\nb", r"\begin{example} T a \end{example}b"),
        ("::: {.proof}\na", r"\begin{proof}a \end{proof}"),
        (":::{prf:proof}\n:label: p\na\n:::", r"\begin{proof}a \end{proof}"),
        ("```{exercise-start}\n```\n```{exercise-end}\n```", r"\begin{exercise}\end{exercise}"),
        (r"\begin{proof}a\end{proof}", r"\begin{proof}a\end{proof}"),
        ("<!-- stepcheck: assume a > 0,\n b > 0 -->", "% stepcheck: assume a > 0, b > 0"),
        ("% stepcheck: skip", "% stepcheck: skip"),
    ],
)  # fmt: skip
def test_markdown_prose(write, text, expected):
    assert latex(write(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Head\n====\n\nLet :math:`\\mu` be *real*, $5", r"\section{Head} Let $\mu$ be real, \$5"),
        (".. proof::\n\n   By :eq:`a` ``b``", r"\begin{proof}By \eqref{a} \end{proof}"),
        (".. default-role:: math\n\n`\\mu`", r"$\mu$"),
        (".. stepcheck: assume \\mu > 0", r"% stepcheck: assume \mu > 0"),
        (".. stepcheck:: skip", "% stepcheck: skip"),
    ],
)
def test_rst_prose(write, text, expected):
    assert latex(write(text, "notes.rst")) == expected


@pytest.mark.parametrize(
    ("text", "others"),
    [
        (r"\newcommand{\f}[1]{2#1}", {}),
        ("$\\def\\f#1{2#1}$\n% \\def\\f#1{3#1}", {}),
        ("::: {.proof}\n$$\n\\newcommand\\f[1]{2#1}\n\n% \\def\\f#1{3#1}\n$$\n:::", {}),
        ("---\nmath:\n  '\\f': '2#1'\n---", {}),
        ("---\nheader-includes:\n  - \\newcommand{\\f}[1]{2#1}\n---", {}),
        ("{{< include _m.qmd >}}", {"_m.qmd": r"$$\def\f#1{2#1}$$"}),
        ("{{< include /_m.tex >}}", {"../_m.tex": r"$$\def\f#1{2#1}$$"}),
        ("```{include} m.rst\n```", {"m.rst": r".. math:: \def\f#1{2#1}"}),
        ("", {"../_config.yml": "tex:\n  macros:\n    f: ['2#1', 1]"}),
        ("", {"_quarto.yml": "pdf:\n  include-in-header: m.tex", "m.tex": r"\def\f#1{2#1}"}),
    ],
)
def test_macros(write, text, others):
    for name, content in others.items():
        write(content, f"book/{name}")
    path = write(f"{text}\n\n$$a=\\f{{b}}$$", "book/notes.qmd")
    assert [text for _, text in displays(path)] == ["a=2b"]
    read = {file.name for file, data in read_manuscript(path).files.items() if data}
    assert read == {"notes.qmd", *(Path(name).name for name in others)}  # for the cache


@pytest.mark.parametrize("split", [True, False])
def test_a_notebook_is_located_by_the_lines_of_its_file(write, split):
    cells = [
        ("raw", "---\nmath: {'\\f': b}\n---"),
        ("code", "$$c=d$$"),
        ("markdown", 'So "é"\n$$\na\n=\\f\n$$'),
        ("markdown", ""),
    ]
    text = notebook(*cells, split=split)
    line = text[: text.index("=\\\\f")].count("\n") + 1
    assert displays(write(text, "notes.ipynb")) == [(line, "a=b")]


@pytest.mark.parametrize(
    ("name", "text", "problem", "line"),
    [
        ("a.ipynb", '{\n"cells": [\n<<<<<<<', "not valid JSON", 3),
        ("a.ipynb", '{"worksheets": []}', "format 4", 1),
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": [1]}]}', "Cell 1", 1),
        ("a.md", '---\na: b\nmath:\n  "\\q": x\n---', "YAML", 4),
        ("a.md", "So\n\n<!-- stepcheck: asume x > 0 -->", "no directive", 3),
        ("a.rst", "So\n\n- it\n\n  .. stepcheck: asume x > 0\n\nis", "no directive", 5),
        ("a.qmd", "\n{{< include a.qmd >}}", "circular", 2),
    ],
)
def test_bad_input_is_located(write, name, text, problem, line):
    with pytest.raises(LoadError, match=problem) as caught:
        read_manuscript(write(text, name))
    assert caught.value.location.line == line


def test_the_example_of_the_docs(write):
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text("utf-8")
    steps = read_manuscript(write(page.split("```markdown\n")[1].split("```")[0])).steps
    statuses = {step.id: judge_link(step, Settings()).verdict.status.value for step in steps}
    assert statuses == {"notes.eq-root": "pass", "notes.eq-square": "fail"}


def test_a_folder_takes_only_the_files_that_hold_a_directive(write, tmp_path):
    directive = "<!-- stepcheck: skip -->\n$$1=2$$"
    taken = [
        write(directive, "a.Rmd"),
        write(notebook(("markdown", directive)), "b.ipynb"),
        write(".. stepcheck: forget all", "c.rst"),
    ]
    write(f"stepcheck: skip it\n$$1=2$$\n```\n{directive}\n```", "README.md")
    write("stepcheck: {", "broken.ipynb")
    write(directive, "_part.qmd")
    write(directive, "_build/a.md")
    assert files_named(str(tmp_path)) == taken
    assert files_named(str(tmp_path / "*.md")) == [tmp_path / "README.md"]


def test_a_selector_is_an_id_unless_there_is_such_a_file(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not any(map(is_path, ["notes.md", "*.md"]))
    write("")
    assert all(map(is_path, ["notes.md", "*.md"]))


def test_each_suffix_has_a_reader():
    assert set(READERS) == {suffix for suffix, found in FORMATS.items() if found.shared}


def test_pytest_leaves_a_file_that_was_named_for_doctest(write):
    ours = write(".. math:: 1 + 1 = 2", "ours.rst")
    theirs = write(".. math:: 1 + 1 = 2\n\n>>> 1\n1", "theirs.rst")
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", ours.name, theirs.name]
    done = subprocess.run(command, cwd=ours.parent, capture_output=True, text=True, check=False)
    collected = [line for line in done.stdout.splitlines() if "::" in line]
    assert collected == ["ours.rst::ours.display1", "theirs.rst::theirs.rst"]


def run(*paths):
    command = [sys.executable, "-m", "stepcheck", "--json", "--no-cache", *map(str, paths)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_a_suggested_directive_is_a_comment_of_the_format_and_works(write):
    texts = {"a.md": r"$$ \sqrt{x^2} = x $$", "b.rst": r".. math:: \sqrt{x^2} = x"}
    steps = json.loads(run(*(write(text, name) for name, text in texts.items())).stdout)["steps"]
    comments = [step["hint"].partition("add ")[2] for step in steps]
    assert comments == ["<!-- stepcheck: assume x > 0 -->", ".. stepcheck: assume x > 0"]
    for comment, (name, text) in zip(comments, texts.items(), strict=True):
        (step,) = read_manuscript(write(f"{comment}\n\n{text}", name)).steps
        assert judge_link(step, Settings()).verdict.status == "pass"


def test_two_files_of_one_name_are_told_to_run_apart(write):
    done = run(*(write("$$ 1 + 1 = 2 $$", f"{folder}/index.md") for folder in "ab"))
    assert done.returncode == 2
    assert "separate runs" in done.stdout + done.stderr
