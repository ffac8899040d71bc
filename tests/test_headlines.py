"""The four headline derivations are proved, and a typo in each turns the right step red."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
HEADLINES = [
    *(f"separability.eq{number}" for number in (41, *range(51, 59), 61, 62, 63)),
    *(f"gardner.rs-{name}" for name in ("determinants", "inverse", "saddle")),
    *(f"gardner.{name}" for name in ("saddle-q", "tail-limit", "capacity", "capacity-zero")),
]


def run(folder, *selectors):
    command = [sys.executable, "-m", "stepcheck", *selectors, "--json", "--no-cache"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    return done.returncode, {step["id"]: step for step in json.loads(done.stdout)["steps"]}


def test_headlines_are_proved_and_confirmed(tmp_path):
    code, steps = run(tmp_path, *HEADLINES, "--strict")
    assert code == 0
    for name in HEADLINES:
        assert steps[name]["evidence"] == "proved", name
        assert all(link["points"] > 0 for link in steps[name]["links"]), name
    assert steps["separability.eq55"]["assumes"] == []
    assert set(steps["gardner.capacity-zero"]["assumes"]) >= {
        "gardner.replication",
        "gardner.rs-ansatz",
        "gardner.steepest-descent",
        "gardner.exchange-transition",
    }


@pytest.mark.parametrize(
    ("file", "right", "wrong", "broken", "later"),
    [
        ("separability/moments.py", "2 * (k - 1) * Psi1(k)", "2 * k * Psi1(k)", "eq55", "eq57"),
        ("separability/scaling.py", "(1 - 1 / (k - 1))", "(1 - 1 / k)", "eq62", "eq65"),
        (
            "gardner/saddle.py",
            "K_star = (1 - 2 * q)",
            "K_star = (1 + 2 * q)",
            "rs-saddle",
            "reduced-functional",
        ),
        (
            "separability/multiplets.py",
            "psi[k] * theta(k - 1, l) + (1 - psi[k]) * theta",
            "(1 - psi[k]) * theta(k - 1, l) + psi[k] * theta",
            "eq28",
            "eq53",
        ),
    ],
)
def test_a_typo_fails_its_own_step_and_blocks_the_next(tmp_path, file, right, wrong, broken, later):
    shutil.copytree(ROOT / "derivations", tmp_path / "derivations")
    module = tmp_path / "derivations" / file
    source = module.read_text("utf-8")
    assert source.count(right) == 1
    module.write_text(source.replace(right, wrong), encoding="utf-8")
    broken, later = (f"{module.parent.name}.{name}" for name in (broken, later))

    code, steps = run(tmp_path, broken, later)
    assert code == 1
    assert [name for name, step in steps.items() if step["status"] == "fail"] == [broken]
    assert steps[broken]["counterexample"]["point"]
    assert Path(file).name in steps[broken]["location"]
    assert steps[later]["caused_by"] == broken
