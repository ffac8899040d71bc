"""The options for editors and CI, through the command."""

import threading

import pytest

UNSETTLED = """
d.claim("true", 1, "==", 1)
unsettled = d.claim("open", mathieuc(1, 2, x), "==", x)  # a function that is not evaluated
d.claim("after", 1, "==", 1, rests_on=unsettled)
"""


def test_findings_alone_go_to_standard_output(project):
    project.derive("a.py", 'd.claim("true", 1, "==", 1)\nd.claim("false", 1, "==", 2)')
    run = project.command("a.py", "--lines", "--lenient")
    (line,) = run.out.splitlines()
    assert line.startswith("a.py:7: error: false is false: 1 = 2")
    assert run.code == 1
    assert "1 failed" in run.err


def test_a_file_that_does_not_load_is_a_finding(project):
    project.derive("a.py", "d.claim(")
    run = project.command("a.py", "--lines")
    (line,) = run.out.splitlines()
    assert line.startswith("a.py:6: error: Syntax error")
    assert run.code == 2
    run = project.command("absent.py", "--lines")
    assert (run.code, run.out, run.err[:7]) == (2, "", "error: ")


def test_lenient_accepts_an_undecided_step_and_what_it_blocks(project):
    project.derive("a.py", UNSETTLED)
    run = project.check("a.py")
    assert (run.code, list(run.statuses.values())) == (1, ["pass", "undecided", "blocked"])
    run = project.command("a.py", "--lenient")
    assert run.code == 0
    assert "--lenient accepts 1 undecided step." in run.out
    assert project.command("a.py", "after", "--lenient").code == 2


def test_lenient_in_pytest(project):
    false = 'd.claim("later", 1, "==", 1, rests_on=d.claim("false", 1, "==", 2))'
    project.derive("a.py", UNSETTLED + false)
    options = ("-p", "no:hypothesispytest", "-o", "stepcheck_options=--lenient")
    assert "2 failed, 1 passed, 2 skipped" in project.python("-m", "pytest", *options, "a.py").out


@pytest.mark.parametrize("flags", [("--lines", "--json"), ("--strict", "--lenient")])
def test_options_that_contradict_each_other(project, flags):
    run = project.command(*flags)
    assert run.code == 2
    assert "not allowed with" in run.err


def test_lines_while_watching(project):
    project.derive("a.py", 'd.claim("one", 1, "==", 2)')
    with project.start("-m", "stepcheck", "a.py", "--watch", "--lines", "--jobs=1") as command:
        guard = threading.Timer(60, command.kill)
        guard.start()
        try:
            assert command.stdout.readline().startswith("a.py:6: error: one is false")
            assert command.stderr.readline() == "1 failed\n"
            project.edit("a.py", "2)", "2")
            assert command.stdout.readline().startswith("a.py:6: error: Syntax error")
        finally:
            guard.cancel()
            command.kill()
