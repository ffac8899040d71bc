"""Typos inside averages, matrices, roots, orders, deltas and dynamics: mended, and planted."""

import re
from dataclasses import replace

import pytest
import sympy as sp
from twins import NAMES, rows, stated

from stepcheck import Derivation, quantity
from stepcheck._diagnose.mutation import planting
from stepcheck._diagnose.repairs import diagnosis as diagnosing
from stepcheck._diagnose.typos.mutants import mutants
from stepcheck._judge.step import judge_step
from stepcheck._model.admission import admit_statement
from stepcheck._results import Settings, Status
from stepcheck._results.mutation import Fate
from stepcheck._run.in_worker.judging import verdict_under
from stepcheck._typeset import formula

A, B, U, u, a, b, x, y = map(NAMES.get, "ABUuabxy")

# «what was meant|what was typed»
MENDED = """
E(X**2) == h**2 + a**«2|1»
E(Exponential('Y', «|2*»a)**2) + E(Exponential('Y', «|2*»a)) == 2/a**2 + 1/a
Probability(Z > x/sqrt(a)) == erfc(x/sqrt(«2*|»a))/2
Integral(exp(-t**2/(a*b)), (t, x, oo)) == sqrt(pi*a*b)*erfc(x/sqrt(a«*b|»))/2
Integral(x**4*exp(-x), (x, 0, oo))*a == «24|42»*a
root(x*exp(x) - 1, x, (0, 1)) ~= '0.5«67|76»1'
D(Trace(A*B), A) == B«.T|»
D(Trace(A.T*B), A) == B«|.T»
D((u.T*A*v)[0, 0], v) == A«.T|»*u
D(Trace(A*B*A.T), B) == A«.T|»*A
D(u.T*A*u, u, 2) == A + A«.T|»
D(Trace(A.T*B*C), A) == «B*C|C*B»
Inverse(A*B + A) == «Inverse(B + Identity(n))*A.inv()|A.inv()*Inverse(B + Identity(n))»; Q.invertible(A); Q.invertible(B + Identity(n))
(F + G)**2 == F**2 + F*G + «G*F|F*G» + G**2
maximum(x*y - a*x**2, x) == y**2/(«4|2»*a)
root(x*exp(«|2*»x) - a, x, (0, oo)) == LambertW(a)
sin(x) == x - x**3/«6|3» + O(x**5)
sin(x) == x + O(x**«3|4»)
exp(x)*(1 + O(x**3)) == 1 + x + x**2/«2|3» + O(x**3)
x*DiracDelta(x, 1) == «-|»DiracDelta(x)
D(q(t).diff(t)**2*sin(q(t)), q(t)«.diff(t)|») == 2*q(t).diff(t)*sin(q(t))
«Abs(x)|x» ~= '0.9575'; Eq(x, tanh(2*x)); Ne(x, 0)
x*exp(«2|3»*x) == a*exp(x); Eq(x*exp(x), a)
Sum((s[i] + 1)**2, (i, 1, n)) == «2|3»*n; Eq(Sum(s[i], (i, 1, n)), 0); Eq(Sum(s[i]**2, (i, 1, n)), n)
"""  # noqa: E501


@pytest.fixture(autouse=True)
def no_excuses(monkeypatch):
    monkeypatch.setattr(diagnosing, "TOLERATED", ())
    monkeypatch.setattr(diagnosing, "MOST_SECONDS", 60)


def both(row):
    return [stated(re.sub(r"«(.*?)\|(.*?)»", group, row)) for group in (r"\1", r"\2")]


def step_of(statement):
    record = Derivation("d").claim("c", x, "==", y)._record
    return replace(record, claims=(replace(record.claims[0], statement=statement),))


def repairs(record, *earlier):
    steps = {each.id: each for each in (*earlier, record)}
    verdict = judge_step(record, steps, Settings(), diagnoser=diagnosing.DIAGNOSER).verdict
    assert verdict.status is Status.FAIL
    return verdict.diagnosis.repairs if verdict.diagnosis else ()


@pytest.mark.parametrize("row", rows(MENDED))
def test_the_typo_is_undone(row):
    meant, typed = both(row)
    assert formula(meant) in [repair.statement for repair in repairs(step_of(typed))]


def test_a_distribution_is_changed_wherever_its_variable_stands():
    _, typed = both(rows(MENDED)[1])
    assert "in the distribution of Y" in repairs(step_of(typed))[0].change.text


@pytest.mark.parametrize(
    "text",
    [
        "2*(x + 1) == 2*x + 3",
        "A*B == B*A",
        "A == A.T",
        "exp(x) == exp(2*x) + O(x**3)",
        "F*G == G*F",
        "Sum(s[i]**2, (i, 1, n)) == Sum(s[j]**3, (j, 1, n))",
        "A*B - B*A == A*B + B*A",
        "x*y == exp(b); Eq(x*y, exp(a))",
        "E(Z)*a == E(Z**2)*b",
        "sin(x) == x + x**3*log(7) + O(x**4)",
    ],
)
def test_no_repair_leaves_nothing_claimed(text):
    assert [
        r.change.text for r in repairs(step_of(stated(text))) if " place " in r.change.text
    ] == []


def test_a_matrix_may_lack_a_hypothesis():
    found = repairs(step_of(stated("Trace(U.adjoint()*U) == Trace(U.T*U)")))
    assert [repair.change.text for repair in found] == ["for real U"]


def test_no_later_start_is_offered_for_a_failure_that_recurs():
    modes = "Sum(exp(2*pi*I*i*(j - k)/n), (i, 0, n - 1)) == n*KroneckerDelta(j, k)"
    found = repairs(step_of(stated(f"{modes}; j >= 0; j <= n; k >= 0; k < n")))
    assert not any("j ≥" in repair.change.text for repair in found)


def test_a_claim_that_follows_from_an_equation_is_mended():
    paper = Derivation("d")
    law = paper.given("law", a * x + b, "==", y)
    solved = paper.claim("solved", x, "==", (y + b) / a, follows_from=law)
    assert (
        repairs(solved._record, law._record)[0].change.text
        == "with (y − b)/a in place of (b + y)/a"
    )


def test_no_restriction_excuses_a_counterpart_that_disagrees():
    step = Derivation("d").claim(
        "c", x * (x + 1), "==", x**2 + x, counterpart=lambda x: abs(x) * (x + 1)
    )
    assert not any(repair.change.text.startswith("for") for repair in repairs(step._record))


@pytest.mark.parametrize("row", rows(MENDED))
def test_every_planted_typo_is_a_statement(row):
    planted = mutants(step_of(both(row)[0]))
    assert planted
    for mutant in planted:
        admit_statement(mutant.step.claims[0].statement, {})


def test_no_planted_matrix_has_an_impossible_shape():
    planted = mutants(step_of(stated("U.T*A*B*u == z")))
    sides = {mutant.step.claims[0].statement.lhs for mutant in planted}
    assert {U.T * B * A * u, U.T * A.T * B * u} <= sides
    assert sides.isdisjoint({U * A * B * u, A * U.T * B * u, U.T * A * u * B})


def trials(step, *later):
    steps = {each.id: each._record for each in (step, *later)}
    names, judge = [each.id for each in later], verdict_under(Settings())
    indices = range(planting.count(steps, step.id))
    return [planting.trial(steps, step.id, i, names, Settings(), judge) for i in indices]


def test_a_typo_in_a_given_equation_is_caught_in_what_follows():
    paper = Derivation("d")
    law = paper.given("law", a * x, "==", y)
    assert {trial.fate for trial in trials(law)} == {Fate.SURVIVED}
    found = trials(law, paper.claim("then", x, "==", y / a, follows_from=law))
    assert {(trial.fate, trial.noticed_by) for trial in found} == {(Fate.REFUTED, "d.then")}


def test_a_multiple_of_a_given_zero_matrix_says_the_same():
    law = Derivation("d").given("law", A * u, "==", sp.ZeroMatrix(*u.shape))
    same = {trial.slip for trial in trials(law) if trial.fate is Fate.EQUIVALENT}
    assert same == {"sign", "factor"}


def test_a_typo_reaches_an_equation_that_is_read_for_all_times():
    paper, q = Derivation("d"), NAMES["q"](x)
    law = paper.given("law", q.diff(x), "==", a * q)
    then = paper.claim("then", q.diff(x, 2), "==", a * q.diff(x), follows_from=law)
    assert {trial.noticed_by for trial in trials(law, then)} == {"d.then"}


def test_a_typo_in_a_matrix_quantity_is_caught_where_it_is_used():
    paper, gram = Derivation("d"), quantity("G")
    defined = paper.define("G", gram(A, a), A.T * A + a * A)
    used = paper.claim("c", gram(B, b), "==", (B.T + b * sp.Identity(B.rows)) * B)
    found = trials(defined, used)
    assert {"transpose", "order"} <= {trial.slip for trial in found}
    assert {(trial.fate, trial.noticed_by) for trial in found} == {(Fate.REFUTED, "d.c")}


def test_a_matrix_quantity_is_mended():
    paper, gram = Derivation("d"), quantity("G")
    defined = paper.define("G", gram(A), A + A.T * A)
    used = paper.claim("c", gram(B) * u, "==", B * (B.T * u + u))
    found = repairs(used._record, defined._record)
    assert any("in the definition of" in repair.change.text for repair in found)
