"""A limit or a derivative under an integral, with a dominating function."""

import pytest
from sympy import Derivative, Integral, Limit, S, cos, exp, log, oo, pi, sin, sqrt, symbols

from stepcheck import Derivation, exchange, quantity, that
from stepcheck._judge.claim import judge_claim
from stepcheck._judge.context import Context
from stepcheck._judge.step import judge_step
from stepcheck._model.derivation import collecting
from stepcheck._model.moves import Use
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import prove
from stepcheck._results import Settings

x, y = symbols("x y", real=True)
a = symbols("a", positive=True)
bell, line = exp(-(x**2)), (x, -oo, oo)
damped = Limit(Integral(bell / (1 + a * x**2), line), a, 0)
slope = Derivative(Integral(bell * cos(x * y) / (1 + x**2), line), y)
spike = Limit(Integral(a * exp(-a * x), (x, 0, 1)), a, oo)


def verdict(left, right, bound):
    (claim,) = that(left, "==", right, by=exchange(dominated_by=bound))._claims
    return judge_claim(claim, Context(Settings(), reached([left])))


@pytest.mark.parametrize(
    ("left", "right"),
    [(damped, sqrt(pi)), (slope, -Integral(x * bell * sin(x * y) / (1 + x**2), line))],
)
def test_a_dominated_exchange_is_proved(left, right):
    assert verdict(left, right, bell).evidence == "proved"
    assert verdict(left, 2 * right, bell).status == "fail"


@pytest.mark.parametrize(
    ("left", "right", "bound", "words"),
    [
        (damped, sqrt(pi), bell / 2, "is false at"),
        (damped, sqrt(pi), 1, "< ∞, which is false"),
        (spike, 1, 1 / x, "< ∞, which is false"),
        (spike, 1, 10, "is false at"),
        (spike, 1, a, "a symbol that tends"),
    ],
)
def test_a_function_that_does_not_dominate_is_refused(left, right, bound, words):
    result = verdict(left, right, bound)
    assert result.status == "undecided"
    assert words in result.reason


def test_a_domination_that_was_only_observed_is_no_proof():
    left = Limit(Integral((1 + x / a) ** a * exp(-2 * x), (x, 0, oo)), a, oo)
    result = verdict(left, 1, exp(-x))
    assert result.evidence == "numeric"
    assert "only observed" in result.method


def quoting(lemma_sides, left, right):
    with collecting() as steps:
        notes = Derivation("notes")
        lemma = notes.assume("lemma", *lemma_sides)
        notes.claim("last", left, "==", right, by=lemma)
    return judge_step(steps[-1], {step.id: step for step in steps}, Settings()).verdict


M = quantity("M")
Derivation("other").define("M", M(a), Integral(bell / (1 + a * x**2), line), given=a < 1)


def test_the_domain_of_a_quantity_goes_along():
    assert verdict(Limit(M(a), a, 0), sqrt(pi), bell).evidence == "proved"
    assert verdict(Limit(M(a), a, 0), pi, bell).status == "fail"


def test_a_quoted_limit_serves_inside_another():
    lemma = Limit(M(a), a, 0), "==", sqrt(pi)
    left = Limit(log(1 + a * M(a)) / a, a, 0)
    assert quoting(lemma, left, sqrt(pi)).evidence == "proved"
    assert quoting(lemma, left, pi).status == "fail"


def test_a_quoted_limit_does_not_say_how_fast_it_is_reached():
    lemma = Limit(M(a), a, 0), "==", sqrt(pi)
    left = Limit((M(a) - sqrt(pi)) / a, a, 0)
    assert quoting(lemma, left, -sqrt(pi) / 2).evidence != "proved"
    problem = Problem(Statement(left, Relation.EQUAL, S.Zero), reached([left]))
    lemmas = {"lemma": (Statement(lemma[0], Relation.EQUAL, lemma[2]),)}
    assert not prove(problem, [Use("lemma")], lemmas).proved


def test_a_quoted_limit_does_not_outweigh_a_logarithm():
    slow = quantity("slow")
    Derivation("other").define("slow", slow(a), 1 / log(a), given=a < 1)
    left = Limit(slow(a) * log(a), a, 0)
    problem = Problem(Statement(left, Relation.EQUAL, S.Zero), reached([left]))
    lemmas = {"lemma": (Statement(Limit(slow(a), a, 0), Relation.EQUAL, S.Zero),)}
    assert not prove(problem, [Use("lemma")], lemmas).proved


def test_a_quantity_must_be_defined_as_far_as_the_bound_is_to_hold():
    narrow = quantity("narrow")
    Derivation("other").define("narrow", narrow(a), Integral(bell, line) + a, given=a > 1)
    assert verdict(Limit(narrow(a), a, 0), sqrt(pi), bell).status != "pass"
