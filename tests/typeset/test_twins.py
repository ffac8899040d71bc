"""Every statement in the tables of constructs can be read, and told from its twin."""

import re
import runpy
from pathlib import Path

import pytest
from twins import rows, stated

from stepcheck._judge.telling import tell
from stepcheck._lesson.mathml import mathml
from stepcheck._model.problem import Problem
from stepcheck._prove import prove
from stepcheck._typeset import drawing, formula, hypotheses, laws

TABLES = sorted((Path(__file__).parents[1] / "constructs").glob("test_*.py"))
ROWS = [row for path in TABLES for row in rows(runpy.run_path(str(path)).get("TWINS", ""))]
# A power, a line break, a predicate, a dummy or a class as Python shows it.
REPR = re.compile(r"\*\*|\n|Q\.|Dummy|(?<![\w)\]])_[a-z]|\boo\b|\b(?!Var|Cov)[A-Z][a-z]+\w*\(")


def twins(row):
    return [stated(re.sub(r"«(.*?)\|(.*?)»", group, row[2:])) for group in (r"\1", r"\2")]


def assert_typeset(shown):
    assert not REPR.search(shown.text), shown.text
    assert shown.ascii.isascii() and "\\" not in shown.ascii, shown.ascii
    assert mathml(shown.latex, True), shown.latex


@pytest.mark.parametrize("row", ROWS)
def test_a_statement_and_its_twin_differ_in_every_notation(row):
    forms = []
    for statement in twins(row):
        parts = [formula(statement), *hypotheses(statement.given)]
        for part in parts:
            assert_typeset(part)
        assert all(mathml(law.latex, False) for law in laws(*statement.parts))
        texts = [[getattr(part, name) for part in parts] for name in ("text", "ascii", "latex")]
        forms.append([*texts, [drawing(statement), *parts[1:]]])
    assert all(true != false for true, false in zip(*forms, strict=True))


@pytest.mark.parametrize("row", [row for row in ROWS if row.startswith("P")])
def test_the_lines_of_a_proof_are_typeset(row):
    statement = twins(row)[0]
    for line in tell(prove(Problem(statement), (), {}).trace, statement, seconds=3).lines:
        if line.formula is not None:
            assert_typeset(line.formula)
