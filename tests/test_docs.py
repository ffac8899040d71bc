"""The code in the docs runs, and does what the docs say."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run(source, folder):
    (folder / "notes.py").write_text(source, encoding="utf-8")
    command = [sys.executable, "-m", "stepcheck", "notes.py", "--json", "--no-cache"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    return done.returncode, {s["id"].split(".")[1]: s for s in json.loads(done.stdout)["steps"]}


def test_the_tutorial_proves_the_equation_for_q(tmp_path):
    code, steps = run("\n".join(blocks("docs/tutorial.md")), tmp_path)
    assert code == 0
    for name in ("disorder", "free-energy", "saddle", "critical-temperature"):
        assert steps[name]["evidence"] == "proved"
    assert set(steps["saddle"]["assumes"]) == {"sk.replica-symmetry", "sk.interchange"}


@pytest.mark.parametrize(
    ("right", "wrong", "broken"),
    [("(2 * N)", "(4 * N)", "disorder"), ("exp(-n * beta", "exp(n * beta", "site")],
)
def test_a_typo_in_the_tutorial_fails_its_step(tmp_path, right, wrong, broken):
    code, steps = run("\n".join(blocks("docs/tutorial.md")).replace(right, wrong), tmp_path)
    assert code == 1
    assert [name for name, step in steps.items() if step["status"] == "fail"] == [broken]
    assert steps["saddle"]["caused_by"] == f"sk.{broken}"


@pytest.mark.parametrize("page", ["docs/writing.md", "README.md"])
def test_the_opening_example_is_proved(tmp_path, page):
    code, steps = run(blocks(page)[0], tmp_path)
    assert code == 0
    assert {step["evidence"] for step in steps.values()} - {None} == {"proved"}


def test_each_kind_of_statement_passes(tmp_path):
    code, steps = run("\n".join(blocks("docs/statements.md")), tmp_path)
    assert code == 0
    sampled = {name for name, step in steps.items() if step["evidence"] == "numeric"}
    assert sampled == {"any-law", "onset", "laplace"}


def test_the_code_on_its_page_passes_and_fails_as_it_says(tmp_path):
    _, steps = run("\n".join(blocks("docs/code.md")), tmp_path)
    assert [step["status"] for step in steps.values()] == ["pass", "pass", "fail"]
    shown = steps["tail"]["reason"], steps["tail"]["counterexample"]["left"]
    assert all(text in (ROOT / "docs/code.md").read_text("utf-8") for text in shown)


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    targets = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    ]
    assert targets
    assert [target for target in targets if not target.exists()] == []
