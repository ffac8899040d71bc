"""Declaring a main line, and what `explain --from-start` makes of it."""

import re

import pytest
from rich.cells import cell_len
from sympy import symbols

from stepcheck import Derivation, StepcheckError
from stepcheck._lesson.lecture import show_lecture
from stepcheck._lesson.main_lines import lecture
from stepcheck._report.screen import Screen

STEPS = """
F, G = quantity("F"), quantity("G")
d.define("start", F(x), (x + 1) ** 2 - 1, why="Begin here.")
aside = d.claim("aside", (x + 1) ** 2, "==", x**2 + 2 * x + 1)
hidden = d.assume("hidden", x**3, ">", 0, given=x > 0)
d.claim("open", F(x), "==", x**2 + 2 * x, rests_on=[aside, hidden], why="Multiply out.")
d.assume("leap", "Nothing is lost.", why="We hope so.")
d.claim("end", F(x), ">", 0, given=x > 0, rests_on=["open", "leap"], covers="the right half")
d.claim("alone", x, "<", x + 1)
d.main_line("Why F is positive", "start", "leap", "open", "end")
"""
TOLD = """\
Why F is positive
────────────────────────────────────────────────────────────────────────────────
Throughout, x is real.

start  Begin here.                                                       defined
    F(x) := (x + 1)² − 1

leap  We hope so.                                                        ASSUMED
    Nothing is lost.

open  Multiply out.                                                       proved
         = x² + 2x

end                                                                       proved
         > 0  given x > 0  [covers the right half]
────────────────────────────────────────────────────────────────────────────────
2 further steps support this line: 1 passed (1 proved), 1 assumed.
The result inherits 2 assumptions: hidden, leap.
  hidden  x³ > 0  where x is real; given x > 0
Add --all for every step. For the proof of one: stepcheck explain STEP
"""


@pytest.fixture
def explain(project):
    project.derive("p.py", STEPS)
    return lambda *arguments: project.command("explain", "p.py", *arguments)


def test_the_main_line_is_told_as_a_lecture(explain):
    run = explain("p.end", "--from-start")
    assert (run.code, run.out) == (0, TOLD)
    assert explain("p.open", "p.end", "--from-start").out == TOLD


def test_on_the_way_it_keeps_what_the_step_rests_on(explain):
    told = explain("p.open", "--from-start").out
    assert told.startswith("Why F is positive, as far as open\n")
    assert re.findall(r"^(\w+)  ", told, re.MULTILINE) == ["start", "open"]


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["p.end", "--from-start", "--all"], 6),
        (["p.end", "--all"], 6),
        (["p.aside", "--from-start"], 1),
    ],
)
def test_otherwise_every_step_is_told(explain, arguments, count):
    told = explain(*arguments).out
    assert len(re.findall(rf"^\d/{count}  ", told, re.MULTILINE)) == count
    assert "Why F is positive" not in told


def test_a_broken_step_off_the_line_is_shown(project, explain):
    project.edit("p.py", "2 * x + 1", "2 * x + 2")
    run = explain("p.end", "--from-start")
    assert run.code == 1
    assert re.search(r"Not passing: aside.*BLOCKED.*aside is false.*left", run.out, re.DOTALL)


def test_a_premise_on_the_line_is_named_and_not_repeated(project):
    steps = """
    first = d.given("eq1", x**3 + x, "==", 2)
    d.main_line("Solving", first, d.claim("eq2", x**3, "==", 2 - x, follows_from=first))
    """
    project.derive("q.py", steps)
    told = project.command("explain", "q.py", "q.eq2", "--from-start").out
    assert "GIVEN" in told
    assert "    x³ = 2 − x  [from (1)]\n" in told


@pytest.mark.parametrize(
    ("name", "said"),
    [("alone", "its result p.end does not rest on that"), ("p.leep", "Did you mean p.leap?")],
)
def test_a_stray_step_stops_the_telling_and_no_verdict(project, explain, name, said):
    project.edit("p.py", '"start", "leap"', f'"start", "{name}"')
    for run in (explain("p.end", "--from-start"), project.command("html", "site", "p.py")):
        assert run.code == 2
        assert "p.py:14" in run.err
        assert said in " ".join(run.err.split())
    assert project.check("p.py").code == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("Title", "a", "c"), "names c, and no such step"),
        (("Title", "a", "other.b"), "ends at other.b, and no such step"),
        (("Title", "a", "d.a"), "names d.a twice"),
        (("Title", "a"), "at least two steps"),
        ((None, "a", "b"), "needs a title"),
        (("Title", "a", 7), "neither a step"),
    ],
)
def test_a_malformed_line_is_refused(arguments, said):
    d = Derivation("d")
    d.assume("a", "Words.")
    d.assume("b", "More words.")
    with pytest.raises(StepcheckError, match=said):
        d.main_line(*arguments)


a, b, c = symbols("a b c", real=True)


@pytest.mark.parametrize(
    ("first", "given", "second", "shown"),
    [
        ((a, "==", b), (), (a, "==", c), " = c"),
        ((a, "==", b), (), (b, "<", c), " < c"),
        ((a, "==", b), (), (c, "==", a), "c = a"),
        # Each of these would read as b = c, which nobody has claimed.
        ((a, "<=", b), (), (a, "==", c), "a = c"),
        ((a, "==", b), (a > 0,), (a, "==", c), "a = c"),
    ],
)
def test_an_equation_runs_on_only_where_that_reads_true(first, given, second, shown):
    d = Derivation("d")
    steps = d.assume("one", *first, given=given), d.assume("two", *second)
    d.main_line("Title", *steps)
    told = lecture(steps[1]._record.main_lines[0], {step.id: step._record for step in steps})
    assert told.steps[1].exposition.displays[0].formula.text == shown


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("unicode", [True, False])
def test_a_lecture_fits_the_terminal(lesson, columns, unicode):
    screen = Screen(columns, unicode)
    show_lecture(screen, lesson.lectures[0], lesson)
    assert max(map(cell_len, screen.lines)) == columns
    assert str(screen).isascii() != unicode
