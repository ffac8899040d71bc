"""The report for the author of a manuscript: in the terminal, as JSON, and as lines."""

import io
import json
import re
from dataclasses import replace

import pytest
from golden_files import assert_golden
from rich.cells import cell_len
from sample_manuscript import link, manuscript

from stepcheck._lesson.explain import explain
from stepcheck._lesson.records import Lesson
from stepcheck._report.json import to_json
from stepcheck._report.lines import print_lines
from stepcheck._report.screen import Screen
from stepcheck._report.terminal import show_report
from stepcheck._results import Evidence
from stepcheck._results.graph import exit_code
from stepcheck._results.report import Detail, Report


def shown(report, detail=Detail.ROWS, **screen):
    screen = Screen(**screen)
    show_report(screen, report, detail)
    return f"{screen}\n"


def lines(report, detail=Detail.ROWS):
    stream = io.StringIO()
    print_lines(report, stream, detail)
    return stream.getvalue()


def test_the_wording():
    assert_golden("manuscript.txt", shown(manuscript()))
    assert_golden("manuscript-verbose.txt", shown(manuscript(), Detail.VERBOSE))


def test_the_wording_of_lines(report):
    assert_golden("lines.txt", lines(manuscript()) + lines(report))


def test_quiet_keeps_to_what_is_broken():
    text = shown(manuscript(), Detail.QUIET)
    assert "eq:moment is false" in text
    assert "paper.tex:18 is undecided" in text
    assert "3 suspects" in text
    assert not re.search("eq:swap|Not checked|-v", text)
    assert "eq:swap" not in lines(manuscript(), Detail.QUIET)


def test_only_the_likeliest_suspects_are_shown():
    report = Report(tuple(link(n, "skipped", suspicion=n / 20) for n in range(1, 14)))

    def order(text):
        return [int(line) for line in re.findall(r"^paper.tex:(\d+)", text, re.MULTILINE)]

    assert order(shown(report)) == list(range(13, 3, -1))
    assert "3 more suspects" in shown(report)
    assert order(shown(report, Detail.VERBOSE)) == order(lines(report)) == list(range(13, 0, -1))


def test_a_mixed_run_shows_each_in_its_own_way(report):
    text = shown(replace(report, steps=manuscript().steps + report.steps))
    rows_and_failures = shown(report).rpartition("\n\n")[0]
    assert text.startswith(rows_and_failures)
    assert "eq:moment is false" in text
    assert "eq:mean" not in text


@pytest.mark.parametrize("columns", [40, 80])
def test_no_line_is_too_wide(columns):
    text = "".join(shown(manuscript(), detail, width=columns) for detail in Detail)
    assert [line for line in text.splitlines() if cell_len(line) > columns] == []


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("eq:mean", "with τ = 1/λ (line 12)"),
        ("eq:moment", "with τ = 1/λ (line 12)"),
        ("eq:swap", "where A is symmetric (setup.tex:3)"),
    ],
)
def test_explain_says_what_was_taken_from_the_text(name, taken):
    screen = Screen()
    explain(screen, [f"paper.{name}"], Lesson(manuscript(), {}))
    assert str(screen).count(taken) == 1


def test_json():
    whole = json.loads(to_json(manuscript()))
    steps = {step["label"]: step for step in whole["steps"]}
    assert whole["summary"]["suspects"] == 3
    assert (steps["eq:swap"]["status"], steps["eq:swap"]["suspect"]) == ("skipped", 0.9)
    assert steps["eq:moment"]["suspect"] is None
    assert steps["eq:moment"]["context"] == [
        {"statement": "τ = 1/λ", "location": "paper.tex:12"},
        {"statement": "A is symmetric", "location": "setup.tex:3"},
    ]


def test_nothing_breaks_or_colours_a_line(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    odd = "a\nb\r\x0b\x85\u2028\x1b[31m" + " long" * 50
    text = lines(Report((link(1, "fail", odd, odd, reason=odd, hint=odd),)))
    assert len(text.splitlines()) == 1
    assert "\x1b" not in text


PASS = link(1, "pass", evidence=Evidence.PROVED)
NUMERIC = link(1, "pass", evidence=Evidence.NUMERIC)
SUSPECT = link(2, "skipped", suspicion=1)
UNDECIDED = link(2, "undecided")


@pytest.mark.parametrize(
    ("steps", "flag", "code", "severities"),
    [
        ((PASS, SUSPECT), "", 0, "warning"),
        ((SUSPECT,), "", 2, "warning"),
        ((PASS, UNDECIDED), "", 1, "error"),
        ((PASS, UNDECIDED), "lenient", 0, "warning"),
        ((UNDECIDED,), "lenient", 2, "warning"),
        ((UNDECIDED, link(3, "fail")), "lenient", 1, "error warning"),
        ((link(3, "error"),), "lenient", 1, "error"),
        ((NUMERIC, SUSPECT, link(3, "skipped")), "strict", 1, "error error error"),
    ],
)
def test_a_line_is_an_error_if_it_makes_the_run_fail(steps, flag, code, severities):
    flags = {flag: True} if flag else {}
    assert exit_code(steps, **flags) == code
    found = re.findall(r"^paper.tex:\d+: (\w+): ", lines(Report(steps, **flags)), re.MULTILINE)
    assert found == severities.split()
