"""The report in the terminal and as JSON. The golden files hold the wording."""

import io
import json
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from golden_files import assert_golden
from rich.cells import cell_len

from stepcheck import Status
from stepcheck._lesson.explain import explain
from stepcheck._report import progress
from stepcheck._report.json import to_json
from stepcheck._report.screen import Screen, wrap
from stepcheck._report.terminal import failure_text, print_error, print_report, show_report
from stepcheck._results import Location
from stepcheck._results.errors import LoadError
from stepcheck._results.report import Detail


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LC_ALL", "TERM"):
        monkeypatch.delenv(name, raising=False)


def printed(report, stream, detail=Detail.VERBOSE):
    print_report(report, stream, detail)
    stream.seek(0)
    return stream.read()


def test_piped(report):
    assert_golden("report.txt", printed(report, io.StringIO(), Detail.ROWS))
    assert_golden("report-verbose.txt", printed(report, io.StringIO()))


def test_without_unicode(report):
    assert_golden("report-ascii.txt", printed(report, io.TextIOWrapper(io.BytesIO(), "ascii")))


def test_explained(lesson):
    screen = Screen()
    explain(screen, ["demo.eq4"], lesson, from_start=True)
    explain(screen, ["demo.eq3", "demo.gaussian-tail"], lesson)
    assert_golden("explain.txt", f"{screen}\n")


@pytest.mark.parametrize("columns", [48, 60, 80, 120])
@pytest.mark.parametrize("unicode", [True, False])
def test_no_line_is_too_wide(lesson, columns, unicode):
    screen = Screen(columns, unicode)
    for detail in Detail:
        show_report(screen, lesson.report, detail)
    explain(screen, list(lesson.report.by_id), lesson)
    assert [line for line in screen.lines if cell_len(line) > columns] == []


def test_colour_changes_nothing_else(report, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    coloured = printed(report, Terminal())
    monkeypatch.setenv("NO_COLOR", "1")
    plain = printed(report, Terminal())
    assert "\x1b" in coloured
    assert "\x1b" not in plain
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain


def test_a_line_breaks_before_a_relation_and_outside_brackets():
    assert wrap("f(a + b) + g(c + d) = h(e + f)", 26, 26, maths=True) == [
        "f(a + b) + g(c + d)",
        "= h(e + f)",
    ]
    assert wrap("a/very/long/path.py:3 b", 10, 10) == ["a/very/long/path.py:3", "b"]


def test_strict_says_what_it_refuses(report):
    assert "does not accept 3 steps" in printed(replace(report, strict=True), io.StringIO())


def test_failure_text(report):
    assert "it holds with k − 1 in place of k (proved)" in failure_text(report.by_id["demo.eq4"])
    assert "rests on demo.eq4" in failure_text(report.by_id["demo.eq5"])


def test_an_error_has_the_place_and_the_remedy():
    stream = io.StringIO()
    print_error(LoadError("No [bold]x.", "Add it.", Location(str(Path.cwd() / "a.py"), 3)), stream)
    assert stream.getvalue() == "error: a.py:3: No [bold]x.\n  Add it.\n"


def test_json(report):
    text = to_json(report)
    assert text.isascii()
    whole = json.loads(text)
    steps = {step["id"]: step for step in whole["steps"]}
    failed, blocked, tail = steps["demo.eq4"], steps["demo.eq5"], steps["demo.gaussian-tail"]
    assert (whole["schema"], whole["summary"]["pass"], whole["summary"]["proved"]) == (1, 3, 1)
    assert (failed["status"], failed["evidence"], failed["location"]) == (
        "fail",
        None,
        "demo.py:40",
    )
    assert failed["counterexample"]["point"] == {"k": "2", "psi[2]": "1/2"}
    assert failed["diagnosis"]["difference"] == "2Ψ₁"
    assert (blocked["status"], blocked["caused_by"]) == ("blocked", "demo.eq4")
    assert tail["assumes"] == ["demo.replication", "demo.symmetry", "demo.exchange"]
    assert tail["erratum"]["printed"] == "∫_κ^∞ Dz = ½ erfc(κ)"
    assert [link["status"] for link in steps["demo.chain"]["links"]] == ["pass", "fail"]


def test_the_manual_names_every_key(report):
    manual = (Path(__file__).parents[2] / "docs" / "json.md").read_text("utf-8")
    keys = set(re.findall(r'"(\w+)": ', to_json(report))) - {"k", "x", "kappa"}
    assert {key for key in keys if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_shows_only_on_a_terminal(stream, monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    shown = stream()
    with progress.Progress(2, stream=shown) as live:
        live.finished("first", Status.FAIL)
        live.started("[bold]second")
        time.sleep(0.2)
    assert ("[bold]second" in shown.getvalue()) == (stream is Terminal)
    assert ("1 broken" in shown.getvalue()) == (stream is Terminal)


def test_reporting_imports_nothing_heavy():
    code = (
        "import sys, stepcheck._report.terminal, stepcheck._report.json, stepcheck._cli.explain;"
        "print(*{'sympy', 'jinja2', 'matplotlib', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
