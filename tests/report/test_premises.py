"""An equation to work from is given, and what follows from it says so."""

STEPS = """
first = d.given("eq1", x - 1, "==", 1)
d.claim("eq2", x**2, "==", 4, follows_from=first)
"""


def test_the_report_names_the_premise_and_the_solutions_that_are_gained(project):
    report = project.command(str(project.derive("p.py", STEPS))).out
    assert "GIVEN   (1)" in report and "[from (1)]" in report and "1 given" in report
    assert "it gains solutions" in report


def test_the_lesson_does_too(project):
    path = str(project.derive("p.py", STEPS))
    told = project.command("explain", "p.eq2", path).out
    assert "Follows from\n  (1)  x − 1 = 1  where x is real  [given]" in told
    project.command("html", "site", path)
    assert "Follows from" in (project.folder / "site/p.html").read_text("utf-8")
