"""Checking from a script, a test or a notebook."""

import importlib
import math
import threading
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from sympy import Sum, Symbol, erf, oo, sin, sqrt

import stepcheck
from stepcheck import Derivation, StepcheckError, induction

x = Symbol("x", real=True)
n, k = Symbol("n", integer=True, positive=True), Symbol("k", integer=True)
NOTEBOOK = Path(__file__).parents[2] / "examples" / "magnet.ipynb"


@pytest.fixture
def cell(project):
    """Runs source as a notebook does: each time anew, in one namespace. The worker stays warm."""
    namespace = {}
    exec(
        "from sympy import *\nfrom stepcheck import *\nx, y = symbols('x y', real=True)", namespace
    )

    def run(source):
        exec(compile(source, f"<cell {hash(source)}>", "exec"), namespace)
        return namespace["d"]

    return run


def statuses(derivation):
    return {name: result.status for name, result in derivation.check().items()}


def test_the_report_is_true_only_if_the_command_would_exit_with_zero(project):
    notes = Derivation("notes")
    assert not notes.check()
    notes.assume("trust", "All is well.")
    assert not notes.check()
    gauss = notes.claim("gauss", Sum(k, (k, 1, n)), "==", n * (n + 1) / 2, by=induction(n))
    notes.implements("tail", 1 - erf(x), math.erfc, rests_on="trust")
    report = notes.check()
    assert report and not notes.check(strict=True)
    assert report["gauss"] == report["notes.gauss"] == report[gauss]
    assert report["gauss"].method.startswith("induction on n")
    assert "it assumes notes.trust" in report["tail"].notes
    notes.claim("typo", (x + 1) ** 2, "==", x**2 + x + 1)
    notes.claim("b", x, "==", x, rests_on="typo")
    report = notes.check()
    assert not report and report["b"].status == "blocked" and not report["b"]
    assert "with x² + 2x + 1" in report["typo"].diagnosis.repairs[0].change.text
    assert "with x² + 2x + 1" in str(report)
    assert "<math" in report._repr_html_() and "It holds with" in report._repr_html_()
    with pytest.raises(KeyError, match="gauss"):
        report["gaus"]


def test_steps_of_other_derivations_are_checked_too(project):
    lemma = Derivation("lemmas").claim("false", sqrt(x**2), "==", x)
    notes = Derivation("notes")
    notes.claim("quoting", sqrt(x**2) + 1, "==", x + 1, by=lemma)
    assert statuses(notes) == {"lemmas.false": "fail", "quoting": "blocked"}
    assert stepcheck.check(sqrt(x**2) + 1, "==", x + 1, by=lemma).status == "blocked"


def test_a_step_that_hangs_is_killed():
    notes = Derivation("notes")
    notes.implements("asleep", x, lambda x: threading.Event().wait())
    assert "timed out" in notes.check(timeout=0.5)["asleep"].reason


def test_a_name_that_a_script_uses_twice_is_an_error(project):
    notes = Derivation("notes")
    for right in (x + 1, x):
        notes.claim("twice", x, "==", right)
    with pytest.raises(StepcheckError, match="duplicate"):
        notes.check()


def test_what_cannot_be_sent_to_a_worker_is_named(project):
    notes, lock = Derivation("notes"), threading.Lock()
    notes.implements("locked", x, lambda x: lock and x)
    with pytest.raises(StepcheckError, match=r"notes\.locked"):
        notes.check()


def test_a_cell_that_runs_again_replaces_its_step(cell):
    cell("d = Derivation('d'); d.claim('first', 2 * x, '==', x)")
    assert statuses(cell("d.claim('second', x, '==', x)")) == {"first": "fail", "second": "pass"}
    again = cell("d.claim('first', 2 * x, '==', x + x)")
    assert list(statuses(again).items()) == [("first", "pass"), ("second", "pass")]


@pytest.mark.parametrize("declaration", ["", "f = quantity('f');"])
def test_later_steps_follow_a_definition_that_is_stated_again(cell, declaration):
    cell("d = Derivation('d'); f = quantity('f'); d.define('f', f(x), x**2)")
    assert statuses(cell("d.claim('even', f(-x), '==', f(x))"))["even"] == "pass"
    assert statuses(cell(f"{declaration}d.define('f', f(x), x**3)"))["even"] == "fail"


def test_a_step_does_not_pass_on_an_equation_that_has_since_changed(cell):
    cell("d = Derivation('d'); law = d.given('law', y, '==', 2 * x)")
    assert cell("d.claim('half', x, '==', y / 2, follows_from=law)").check()
    assert cell("law = d.given('law', y, '==', 2 * x)").check()
    assert statuses(cell("law = d.given('law', y, '==', 3 * x)"))["half"] == "error"


def test_a_script_checks_itself_but_not_while_it_is_being_checked(project):
    project.derive("script.py", "d.claim('one', x, '==', x)\nraise SystemExit(not d.check())")
    assert project.python("script.py").code == 0
    run = project.command("script.py")
    assert run.code == 2 and "__main__" in run.err and "script.py:7" in run.err


def test_a_definition_that_agrees_with_its_counterpart_has_been_checked(project):
    line = "f = quantity('f'); d.define('f', f(n), n**2, counterpart=lambda n: n * n)"
    project.derive("d.py", line)
    run = project.command("d.py")
    assert run.code == 0 and "Checked 1 of 1" in run.out
    assert "1 passed" in project.python("-m", "pytest", "-q", "d.py").out
    project.edit("d.py", "n * n", "n + n")
    assert project.command("d.py").code == 1
    project.edit("d.py", ", counterpart=lambda n: n + n", "")
    assert project.command("d.py").code == 2


def test_check_takes_hints_tolerances_and_limits_and_gives_a_diagnosis():
    total = Sum(k, (k, 1, n))
    assert "induction" in stepcheck.check(total, "==", n * (n + 1) / 2, by=induction(n)).method
    assert stepcheck.check(total, "==", n * (n - 1) / 2).diagnosis.repairs
    assert stepcheck.check(sin(x), "~=", 0, within=1)
    assert stepcheck.check(sin(x), "~=", 0, within="0.9").status == "fail"
    assert stepcheck.check(total, "~", n**2 / 2, tending=(n, oo))
    assert stepcheck.check(total, "~", n**2, tending=(n, oo)).status == "fail"
    assert stepcheck.check(x, "==", x, within=1).status == "error"


def test_the_example_notebook_runs_in_a_real_kernel(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", ())]
    broken, mended, with_code = (
        d["text/html"] for d in shown if "checked" in d.get("text/html", "")
    )
    assert "FAIL" in broken and "It holds with" in broken and "<math" in broken
    assert "PASS" in mended and "FAIL" not in mended + with_code
    assert "largest error" in with_code
    assert any("image/png" in data for data in shown)


def test_code_that_this_process_has_altered_gets_no_verdict_from_its_file(tmp_path, monkeypatch):
    (tmp_path / "altered.py").write_text("SCALE = 1\ndef scaled(x):\n    return SCALE * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    altered = importlib.import_module("altered")
    notes = Derivation("notes")
    notes.implements("same", x, altered.scaled)
    assert notes.check()
    altered.SCALE = 2
    assert "fresh process" in notes.check()["same"].reason


def test_a_step_does_not_pass_on_a_function_that_has_since_changed(cell):
    assert cell("def f(x): return x * x\nd = Derivation('d'); d.implements('f', x**2, f)").check()
    assert statuses(cell("def f(x): return x")) == {"f": "error"}
