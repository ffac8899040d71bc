"""The files of the lesson, the folder that they go to, and the notebook's displays."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from sympy import Symbol

from stepcheck import Derivation, Step, StepcheckError
from stepcheck._lesson.markup import maths, plot_title, prose
from stepcheck._lesson.plots import draw
from stepcheck._lesson.site.folder import MANIFEST, write_site
from stepcheck._lesson.site.pages import Site, site_files
from stepcheck._results import Formula, Section
from stepcheck._results.report import Report


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.ids, self.links, self.text = [], [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.ids += [value for key, value in attributes if key == "id"]
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.text += "" if self.lasttag == "script" else data


@pytest.fixture(scope="module")
def files(lesson):
    return site_files(lesson)


@pytest.fixture(scope="module")
def pages(files):
    return {name: Page(text.decode()) for name, text in files.items() if name.endswith(".html")}


def test_each_step_is_at_its_id(pages, report):
    assert [name for name in pages["demo.html"].ids if name in report.by_id] == list(report.by_id)


def test_every_link_leads_somewhere_on_the_site(pages, files):
    for here, page in pages.items():
        assert len(page.ids) == len(set(page.ids))
        for link in set(page.links) - {"data:,"}:
            file, _, anchor = link.partition("#")
            assert (file or here) in files
            if anchor and file != "graph.html":
                assert unquote(anchor) in pages[file or here].ids


def test_failures_come_first(pages):
    text = pages["index.html"].text
    assert text.index("3 steps do not pass") < text.index("(4) is false") < text.index("3 passed")


def test_what_a_user_typed_stays_text(pages):
    assert "A <script>alert(1)</script> [bold]title" in pages["index.html"].text
    assert "<script>alert(2)</script>, [bold]markup[/bold]" in pages["demo.html"].text
    assert "The <b>mean</b> square" in pages["index.html"].text


def test_a_statement_keeps_its_conditions_on_every_page(project):
    project.derive(
        "p.py",
        """
        d.assume("a", x**2, ">", x, given=x > 17, covers="large x")
        d.claim("b", Abs(x), "==", x, given=x > 23, rests_on="a", erratum=misprint(-x, "A sign."))
        d.claim("c", Abs(x), "==", x, ">", 99, given=x > 31)
        """,
    )
    project.command("html", "site", "p.py")
    text = {f.stem: Page(f.read_text("utf-8")).text for f in project.folder.glob("site/*.html")}
    for name in ("p", "graph", "index", "assumptions"):
        assert re.search(r"x2>x\s+where x is real; given x>17\s+\[?covers large x", text[name])
    assert re.search(r"Corrected\s+\|x\|=x\s+where x is real; given x>23", text["errata"])
    assert re.search(r"pass \|x\|=x given x>31", text["index"])
    told = project.command("explain", "p.py", "p.b").out
    assert "a  x² > x  where x is real; given x > 17  [covers large x]" in told
    assert "correct  |x| = x  given x > 23" in told


def test_no_latex_shows(pages):
    assert not [name for name, page in pages.items() if re.search(r"\\[a-z]{2}|[_^]\{", page.text)]


@pytest.mark.parametrize(
    "latex", [r"\text{<img src=x>}", r"\href{https://example.org}{x}", r"\style{color:red}{x}"]
)
def test_a_notation_brings_no_markup(latex):
    assert not re.search("<img|href=| style=", maths(Formula("x", "x", latex)))


@pytest.mark.parametrize("latex", [r"\nosuchcommand{x}", r"\left(x", "x^"])
def test_unreadable_latex_gives_way_to_the_plain_line(latex):
    assert maths(Formula("plain", "plain", latex)) == "plain"


def test_prose_lowers_indices_and_leaves_names_alone():
    assert prose("α_c, c_{n,p}, x^(3/2)") == "α<sub>c</sub>, c<sub>n,p</sub>, x<sup>3/2</sup>"
    assert prose("rests_on a_long_name x_train") == "rests_on a_long_name x_train"
    assert prose("Det_q = q_-, my_x") == "Det<sub>q</sub> = q<sub>−</sub>, my_x"


def test_a_title_has_mathematics_between_dollar_signs():
    assert Page(str(plot_title(r"<i> at $\alpha_c = 2$, for \$3"))).text == "<i> at αc=2, for $3"
    assert plot_title("It costs $3") == "It costs $3"


def test_a_derivation_cannot_take_the_name_of_another_page(report):
    def named(name):
        outline = replace(report.steps[0].outline, id=f"{name}.a", section=Section(name))
        return replace(report.steps[0], outline=outline)

    site = Site(Report(tuple(map(named, ["index", "Demo", "demo", "θ"]))))
    files = [chapter.file for chapter in site.chapters]
    assert files == ["index-2.html", "demo.html", "demo-2.html", "lesson.html"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != MANIFEST}


def test_a_second_run_replaces_and_removes_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    write_site(tmp_path, {"index.html": b"1", "old.html": b"1", "edited.html": b"1"})
    (tmp_path / "edited.html").write_bytes(b"mine")
    write_site(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path) == {"index.html": b"2", "notes.txt": b"mine", "edited.html": b"mine"}


@pytest.mark.parametrize("taken", ["index.html", "new.html", MANIFEST])
def test_a_file_of_the_user_stops_everything(tmp_path, taken):
    write_site(tmp_path, {"index.html": b"1", "other.html": b"1"})
    (tmp_path / taken).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(StepcheckError, match="not written by stepcheck"):
        write_site(tmp_path, dict.fromkeys(["other.html", "index.html", "new.html"], b"2"))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("below", ["", "site"])
def test_a_file_is_no_folder(tmp_path, below):
    (tmp_path / "file").write_bytes(b"mine")
    with pytest.raises(StepcheckError, match="folder"):
        write_site(tmp_path / "file" / below, {"index.html": b""})


def test_sliders_hold_a_frame_for_each_setting(lesson):
    (plot,) = lesson.figures["demo.gaussian-tail"][0].plots
    assert plot.frames[3].title.startswith("height 2 at rate $2$")
    # The dot is at (1, 2): half way across, and two thirds of the way up to 3.
    left, top, width, height = plot.window
    dot = [float(number) for number in re.findall(r"[\d.]+", plot.frames[3].paths[1])[:2]]
    assert dot == pytest.approx([left + width / 2, top + height / 3], abs=0.1)


def test_a_panel_that_raises_names_its_line():
    d = Derivation("d")
    step = d.assume("a", "Words.")
    d.figure("a", "Caption.", lambda axes: 1 / 0)
    assert re.search(
        r"test_site.py:\d+: ZeroDivisionError", draw({"a": step._record}, "a", 0).problem
    )


@pytest.mark.parametrize(
    ("arguments", "sliders", "said"),
    [
        (("b", "Caption.", print), None, "no such step"),
        (("a", print), None, "needs a step, a caption"),
        (("a", "Caption.", print), {"k": 3}, "maps each name"),
        (("a", "Caption.", print), {"k": []}, "0 settings"),
        (("a", "Caption.", print), {"k": range(99), "n": range(99)}, "9,801 settings"),
    ],
)
def test_a_malformed_figure_is_refused(arguments, sliders, said):
    d = Derivation("d")
    d.assume("a", "Words.")
    with pytest.raises(StepcheckError, match=said):
        d.figure(*arguments, sliders=sliders)


def test_notebook(steps, report):
    assert "<mfrac>" in Step(steps["demo.eq3"])._repr_html_()
    result = report.by_id["demo.eq4"].outcome.verdict._repr_html_()
    assert "<msup>" in result
    assert re.search(r"FAIL.*k = 2.*3/2.*in place of k", Page(result).text, re.DOTALL)
    d, x = Derivation("d", title="<script>"), Symbol("x")
    first = d.section("1", "First")
    first.claim("eq1", x, "==", x)
    d.section("2", "Second").claim("eq2", x, "==", x)
    assert re.search("<script>.*First.*Second", Page(d._repr_html_()).text, re.DOTALL)
    assert "Second" not in first._repr_html_()
