"""One equation from another."""

import pytest
from sympy import Function, Ne, sqrt, symbols

from stepcheck import Derivation
from stepcheck._judge.step import judge_step
from stepcheck._model.derivation import collecting
from stepcheck._model.steps import outline
from stepcheck._results import Settings
from stepcheck._results.errors import MalformedStatement

x, y, t = symbols("x y t", real=True)
a, b = symbols("a b", positive=True)
f, g = symbols("f g", cls=Function, real=True)


def follows(premises, *claim, **options):
    with collecting() as steps:
        notes = Derivation("notes")
        given = [notes.given(f"eq{j}", *each) for j, each in enumerate(premises)]
        notes.claim("last", *claim, follows_from=given, **options)
    return judge_step(steps[-1], {step.id: step for step in steps}, Settings()).verdict


@pytest.mark.parametrize(
    ("premises", "left", "relation", "right", "wrong"),
    [
        ([(a, "==", 2 * sqrt(b))], b, "==", a**2 / 4, a**2 / 2),
        ([(x + y, "==", a), (x - y, "==", b)], x * y, "==", (a**2 - b**2) / 4, (a**2 + b**2) / 4),
        ([(a, "<", b)], 1 / b, "<", 1 / a, 1 / (2 * a)),
        ([(f(t), "==", g(t) ** 2)], f(t).diff(t), "==", 2 * g(t) * g(t).diff(t), 2 * g(t)),
    ],
)
def test_rearranging_eliminating_and_differentiating(premises, left, relation, right, wrong):
    assert follows(premises, left, relation, right).evidence == "proved"
    assert follows(premises, left, relation, wrong).status == "fail"


def test_lost_solutions_fail_until_they_are_excluded():
    lost = follows([(x**2, "==", a * x)], x, "==", a)
    assert lost.status == "fail"
    assert "loses solutions" in lost.reason
    kept = follows([(x**2, "==", a * x)], x, "==", a, given=Ne(x, 0))
    assert (kept.evidence, kept.notes) == ("proved", ())


def test_gained_solutions_pass_with_a_note():
    (note,) = follows([(x, "==", sqrt(a))], x**2, "==", a).notes
    assert "gains solutions" in note


def test_contradictory_premises_prove_nothing():
    assert follows([(x, "==", a), (x, "==", -b)], x, "==", 7).status == "error"


def test_a_later_claim_knows_only_what_its_premise_says():
    with collecting() as steps:
        notes = Derivation("notes")
        squared = notes.claim(
            "squared", x**2, "==", a**2, follows_from=notes.given("e", x, "==", a)
        )
        notes.claim("back", x, "==", a, follows_from=squared)
        notes.claim("quoted", x, "==", a, by="e")
    by_id = {step.id: step for step in steps}
    back, quoted = (judge_step(step, by_id, Settings()).verdict for step in steps[-2:])
    assert (back.status, quoted.status) == ("fail", "error")
    assert outline(steps[2]).uses == ("notes.squared",)


def test_words_are_no_premise():
    notes = Derivation("notes")
    with pytest.raises(MalformedStatement, match="states no equation"):
        notes.claim("last", x, "==", 1, follows_from=notes.assume("words", "It is small."))
