"""Imports run one way: state, then the two witnesses, then the judge, then the reports."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
WITNESSES = ["stepcheck._prove", "stepcheck._evaluate"]
LATER = ["stepcheck._judge", "stepcheck._run", "stepcheck._cli"]
MATHEMATICS = ["derivations", "numerics"]

FORBIDDEN = {
    "numerics": ["sympy", "stepcheck", "derivations"],
    "derivations": ["stepcheck._"],
    "stepcheck/_state": [*WITNESSES, *LATER, *MATHEMATICS],
    "stepcheck/_typos": [*WITNESSES, *LATER, *MATHEMATICS, "stepcheck._report"],
    "stepcheck/_typeset": [*WITNESSES, *LATER, *MATHEMATICS, "stepcheck._report"],
    "stepcheck/_prove": ["stepcheck._evaluate", *LATER, *MATHEMATICS, "stepcheck._report"],
    "stepcheck/_evaluate": ["stepcheck._prove", "z3", *LATER, *MATHEMATICS, "stepcheck._report"],
    "stepcheck/_judge": ["stepcheck._run", "stepcheck._cli", "stepcheck._report", *MATHEMATICS],
    "stepcheck/_report": [*WITNESSES, *MATHEMATICS],
    "stepcheck/_run": MATHEMATICS,
    "stepcheck/_teach": MATHEMATICS,
}


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def violations(source, forbidden):
    return [name for name in imported(source) if name.startswith(tuple(forbidden))]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_run_one_way(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    found = {file.name: violations(file.read_text("utf-8"), FORBIDDEN[folder]) for file in files}
    assert {name: bad for name, bad in found.items() if bad} == {}


def test_an_import_inside_a_function_is_seen():
    source = "def f():\n    from stepcheck import _prove"
    assert violations(source, WITNESSES) == ["stepcheck._prove"]
