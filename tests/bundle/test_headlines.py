"""The four headline derivations are proved, and a typo in each turns the right step red."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

ROOT = Path(__file__).parents[2]
HEADLINES = [
    *(f"separability.eq{number}" for number in (41, *range(51, 59), 61, 62, 63)),
    *(f"gardner.rs-{name}" for name in ("determinants", "inverse", "saddle")),
    *(f"gardner.exchange-{name}" for name in ("small-n", "derivative", "transition")),
    *(f"gardner.{name}" for name in ("saddle-q", "tail-limit", "capacity", "capacity-zero")),
]


def run(folder, *selectors):
    command = [sys.executable, "-m", "stepcheck", *selectors, "--json", "--no-cache"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    return done.returncode, {step["id"]: step for step in json.loads(done.stdout)["steps"]}


def report(folder, *options):
    command = [sys.executable, "-m", "stepcheck", *options]
    environment = os.environ | {"COLUMNS": "80", "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def used_by(name, steps):
    found = [name]
    for each in found:
        found += [other for other in steps[each]["uses"] if other not in found]
    return {other.partition(".")[2] for other in found}


def test_the_whole_report(tmp_path):
    assert len(report(tmp_path, "-q").splitlines()) <= 6
    steps = {step["id"]: step for step in json.loads(report(tmp_path, "--json"))["steps"]}
    for name in HEADLINES:
        assert steps[name]["evidence"] == "proved", name
        assert all(link["points"] > 0 for link in steps[name]["links"]), name
    assert steps["separability.eq55"]["assumes"] == []
    physics = "random-data replication gaussian-data steepest-descent rs-ansatz continuation"
    assumed = {f"gardner.{name}" for name in [*physics.split(), "transition"]}
    assert set(steps["gardner.capacity-zero"]["assumes"]) == assumed
    chain = {"saddle-q", "erf-functional", "rs-functional", "rs-action", "unit-diagonal", "action"}
    chain |= {"data-average", "entropy-definition", "version-space"}
    assert used_by("gardner.capacity-zero", steps) >= chain
    assert all("eq28" in used_by(f"separability.{name}", steps) for name in ("eq56", "eq57"))
    assert {value["digits"] for step in steps.values() for value in step["values"]} == {50}

    text = report(tmp_path)
    assert len(text.splitlines()) <= 2.1 * len(steps)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "α_c(1) = 0.51957222960493796948765596486917372827095895773170" in text
    assert "q_* = 0.58531185179109835086369741842870605681241237818682" in text


def test_the_way_to_the_capacity_fits_one_lecture(shared_folder):
    lines = report(shared_folder, "explain", "capacity-zero", "--from-start").splitlines()
    assert 100 <= len(lines) <= 200
    assert max(map(cell_len, lines)) <= 80


def edited(folder, *edits):
    shutil.copytree(ROOT / "derivations", folder / "derivations")
    for file, right, wrong in edits:
        module = folder / "derivations" / file
        source = module.read_text("utf-8")
        assert right in source, right
        module.write_text(source.replace(right, wrong), encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "right", "wrong", "broken", "later"),
    [
        ("separability/moments.py", "2 * (k - 1) * Psi1(k)", "2 * k * Psi1(k)", "eq55", "eq57"),
        ("separability/pairs.py", "(Q_mean - R_mean)", "(Q_mean + R_mean)", "eq24", "eq25"),
        ("separability/scaling.py", "(1 - 1 / (k - 1))", "(1 - 1 / k)", "eq62", "eq65"),
        (
            "gardner/functional.py",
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
    edited(tmp_path, (file, right, wrong))
    broken, later = (f"{Path(file).parent}.{name}" for name in (broken, later))

    code, steps = run(tmp_path, broken, later)
    assert code == 1
    assert [name for name, step in steps.items() if step["status"] == "fail"] == [broken]
    assert steps[broken]["counterexample"]["point"]
    assert Path(file).name in steps[broken]["location"]
    assert steps[later]["caused_by"] == broken
