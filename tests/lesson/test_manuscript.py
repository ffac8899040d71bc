"""A manuscript as a lesson: its displays as the author wrote them, and its suspects."""

import pytest
from bs4 import BeautifulSoup
from sample_manuscript import link, manuscript, said

from stepcheck._lesson.exposition import exposition
from stepcheck._lesson.markup import as_written
from stepcheck._lesson.records import Exposition, Lesson, SetFormula
from stepcheck._lesson.site.pages import site_files
from stepcheck._model.steps import Kind, StepRecord


def parsed(markup):
    return BeautifulSoup(markup, "html.parser")


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\mathbb{P}(A\mid B) = \frac{a}{b} \label{eq:p}\nonumber", "ℙ(A∣B)=ab"),
        (r"\bm{\mu} + \mathbf\Sigma + \mathcal L + \mathbb R + \mathds{1}", "𝝁+𝚺+ℒ+ℝ+𝟙"),
        (r"\frac{|a\rangle + b}{2}", "|a⟩+b2"),
        (r"1 \text{ if $x>0$}", "1ifx>0"),
        (r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}", "[abcd]"),
        ("(a + b = c", "(a+b=c"),
        (r"\text{<b>a</b>} \href{page.html}{c}", "<b>a</b>c"),
    ],
)
def test_it_is_typeset_as_written(latex, text):
    page = parsed(as_written(latex, True))
    assert "".join(page.math.text.split()) == text
    assert not page.select("b, [href]")


@pytest.mark.parametrize(
    ("latex", "gaps"), [(r"\log p", 1), (r"\sin^2 \theta", 1), (r"\exp(x) \sinh\left(x\right)", 0)]
)
def test_a_function_stands_apart_from_a_bare_argument(latex, gaps):
    assert len(parsed(as_written(latex)).select("mspace")) == gaps


@pytest.mark.parametrize(
    "latex",
    [
        r"\unknown{x_1} < <b>y</b>",
        r"\frac{a}{b",
        "a} + {b",
        r"\left( a",
        r"\frac{a}",
        "5% + 1",
        r"\def\a{\a\a}\a",
        pytest.param("{" * 2000 + "}" * 2000, id="deep"),
    ],
)
def test_what_cannot_be_typeset_is_shown_as_source(latex):
    page = parsed(as_written(latex, True))
    assert [tag.name for tag in page.find_all()] == ["code"]
    assert page.text == latex


@pytest.fixture(scope="module")
def pages():
    report = manuscript(*(link(n, "skipped", suspicion=0.1) for n in range(60, 70)))
    outline = report.by_id["paper.display40"].outline
    unread = StepRecord(
        outline.id, Kind.SKIPPED, outline.section, outline.location, "source", latex=r"\ldots x"
    )
    read = (SetFormula(said("r", "r")),)
    stated = {
        outline.id: exposition(unread),
        "paper.eq:swap": Exposition(displays=read, latex="w"),
        "paper.eq:mean": Exposition(displays=read, latex="w"),
    }
    files = site_files(Lesson(report, stated))
    return {name: parsed(files[f"{name}.html"]) for name in ("index", "paper", "graph")}


def test_only_a_checked_link_is_shown_as_it_was_read(pages):
    def displays(name):
        return [each.text for each in pages["paper"].find(id=name).select(".display")]

    assert displays("paper.display40") == ["…x"]
    assert displays("paper.eq:swap") == ["w", "r"]
    assert displays("paper.eq:mean") == ["r"]
    assert pages["graph"].find(attrs={"data-step": "paper.display40"}).math.text == "…x"


def test_a_verdict_says_what_it_took_from_the_text(pages):
    assert "with τ=1λ (line 12)" in pages["paper"].find(id="paper.eq:mean").text
    assert "where A is symmetric (setup.tex:3)" in pages["index"].text


def test_suspects_are_marked_and_follow_the_failures(pages):
    card = pages["paper"].find(id="paper.eq:swap")
    assert [badge.text for badge in card.select(".badge")] == ["skipped", "suspect"]
    assert card.text.count("it may be a condition") == 1
    labels = [label.text for label in pages["index"].select("article .label")]
    assert labels[:7] == [
        *("eq:moment", "line 28", "line 24", "line 18", "line 16"),
        *("eq:swap", "line 20"),
    ]
    assert len(pages["index"].select("details article")) == 2
