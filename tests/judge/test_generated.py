"""The witnesses agree on generated statements. benchmarks/conflicts.py is the long run."""

from collections import Counter

import pytest
import witness_conflicts
from generated_statements import FAMILIES, SUBJECTS, generate
from witness_conflicts import hear

from stepcheck._prove import Attempt
from stepcheck._prove.core.facts import Facts

SEED, COUNT, ROWS = 0, 120, 10
# A time limit can strike inside a destructor of z3. It is then sent again.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def test_what_is_proved_is_neither_refuted_nor_doubted():
    hearings = [hear(SEED, number) for number in range(COUNT)]
    assert not "\n".join(hearing.report for hearing in hearings if hearing.report)
    # A run in which nothing is proved, or nothing is false, would show nothing.
    totals = Counter(name for hearing in hearings for name in hearing.counts)
    assert totals["proved and agreed"] > COUNT / 10
    assert totals["refuted"] > COUNT / 10


@pytest.mark.parametrize("subject", [name for name in SUBJECTS if name != "scalars"])
def test_no_witness_contradicts_the_other_or_the_construction(subject):
    hearings = [hear(SEED, number, subject) for number in range(ROWS)]
    faults = {"conflicts", "wrong", "crashes", "not built"}
    assert not [hearing for hearing in hearings if faults & set(hearing.counts)]
    assert any("proved" in hearing.counts for hearing in hearings)


def test_a_proof_of_what_is_false_by_construction_is_caught_without_the_evaluator(monkeypatch):
    monkeypatch.setattr(witness_conflicts, "prove", lambda *_: Attempt(proved=True))
    false = (number for number in range(COUNT) if generate(SEED, number, "roots").truth is False)
    assert any("wrong" in hear(SEED, number, "roots").counts for number in false)


def test_a_statement_depends_on_its_seed_and_number_alone():
    forwards = [generate(SEED, number) for number in range(COUNT)]
    backwards = [generate(SEED, number) for number in reversed(range(COUNT))]
    assert [*map(str, forwards)] == [*map(str, reversed(backwards))]
    assert str(generate(SEED + 1, 0)) != str(forwards[0])
    assert len({generated.family for generated in forwards}) > len(FAMILIES) * 3 / 4


def test_a_prover_that_ignores_declared_assumptions_is_caught(monkeypatch):
    monkeypatch.setattr(Facts, "admits", lambda *_: True)
    quoting = (number for number in range(2_000) if generate(SEED, number).lemmas)
    hearings = (hear(SEED, number, patience=10) for number in quoting)
    caught = next(hearing for hearing in hearings if "conflicts" in hearing.counts)
    assert "and refuted" in caught.report
