"""A small lesson with every kind of verdict. The verdicts are given; their looks are tested."""

from dataclasses import replace

import pytest
from sympy import Eq, IndexedBase, Integral, Rational, Sum, Symbol, erfc, exp, oo, pi, sqrt, symbols

from stepcheck import Derivation, Evidence, Result, Status, every, misprint, quantity, that
from stepcheck._lesson.exposition import exposition
from stepcheck._lesson.main_lines import lecture
from stepcheck._lesson.records import Lesson
from stepcheck._model.steps import corrected_statement, outline, printed_statement
from stepcheck._results import (
    Diagnosis,
    ErratumResult,
    Formula,
    Location,
    Outcome,
    ProofLine,
    Repair,
    Sample,
)
from stepcheck._results.graph import conclude
from stepcheck._results.report import Report
from stepcheck._typeset import drawing, formula, hypotheses, latex, step_formula
from stepcheck._typeset.statements import shared_hypotheses

k, r, a = symbols("k r a", integer=True, positive=True)
x, z, kappa = symbols("x z kappa", real=True)
q = Symbol("q", positive=True)
psi = IndexedBase("psi", real=True)
half = Rational(1, 2)


def decay(axes, rate, height):
    axes.plot([0, 1, 2], [height * 2 ** (-rate * t) for t in range(3)], label="decay")
    axes.plot([1], [height], "o")
    axes.set(title=f"height {height} at rate ${rate}$, α_c <b>", ylim=(0, 3))
    axes.legend()


def state():
    whole = Derivation("demo", title="A <script>alert(1)</script> [bold]title", source="A & B")
    moments, limits = whole.section("1", "Moments of θ"), whole.section("2", "The limit q → 1")
    Psi, moment = quantity("Psi_1", text="Ψ₁"), quantity("moment", text="⟨θ^{#1}⟩_{#2}")
    moments.define("eq1", Psi(k), Sum(psi[r], (r, 2, k)), why="The sum of the ψ_r.")
    moments.define("eq2", moment(a, k), counterpart=pow)
    mean = moments.claim(
        "eq3",
        *(moment(1, k), "==", k - half - Psi(k)),
        given=every(r, psi[r] >= 0, psi[r] <= 1),
        why="Each further point adds 1 − ψ to the mean.",
        note="A note with <script>alert(2)</script>, [bold]markup[/bold] and \x1b[31m in it.",
    )
    second = moments.claim("eq4", moment(2, k), "==", k**2 - k + half - 2 * k * Psi(k), by=mean)
    moments.claim("eq5", moment(2, k), ">=", 0, by=second)
    moments.claim("eq6", moment(2, k), ">=", moment(1, k) ** 2, by=second)
    trusted = [limits.assume(name, words) for name, words in ASSUMPTIONS.items()]
    tail = Integral(exp(-(z**2) / 2) / sqrt(2 * pi), (z, kappa, oo))
    gaussian = limits.claim(
        "gaussian-tail",
        *(tail, "==", erfc(kappa / sqrt(2)) / 2),
        rests_on=trusted,
        erratum=misprint(erfc(kappa) / 2, "The root is missing", maybe_extraction=True),
    )
    limits.claim("sampled", 1 / (1 - q), ">", 1, given=q < 1, rests_on=trusted[:1])
    limits.claim("chain", that((x + 1) ** 2, "==", x**2 + 2 * x + 1, ">=", 2 * x + 2))
    limits.claim("hard", Sum(1 / r**3, (r, 1, oo)), "~=", "1.202")
    limits.skip("images", "The digits are not separable.")
    whole.figure(gaussian, "A decay.", decay, sliders={"rate": [1, 2, 3], "height": [1, 2]})
    whole.figure(mean, "A line.", lambda axes: axes.plot([0, 1], [0, 1]))
    whole.main_line("The <b>mean</b> square", "eq1", mean, "eq5")
    return {step.id: step._record for step in whole._steps}


ASSUMPTIONS = {
    "replication": "The result for integer n continues to n → 0.",
    "symmetry": "All replicas have one overlap.",
    "exchange": "The limit may be taken inside the integral.",
}


def line(depth, action, shown):
    return ProofLine(depth, action, formula(shown), latex(shown), drawing(shown))


def outcome(step):
    name = step.id.partition(".")[2]
    blank = Result(Status.DEFINED, step_formula(step), given=hypotheses(shared_hypotheses(step)))
    passed = replace(blank, status=Status.PASS, evidence=Evidence.PROVED, points=48)
    point = (("k", "2"), ("psi[2]", "1/2"))
    Psi = Symbol("Psi_1")
    verdicts = {
        "eq3": replace(
            passed,
            method="induction on k",
            example=Sample(point, "1", "1", "1"),
            proof=(
                ProofLine(0, "induction on k"),
                line(1, "base case, k = 1", Eq(Symbol("mu_1"), half)),
                line(1, "inductive step", Eq(Symbol("mu") + 1 - psi[k], (2 * k + 1) / (q + 1))),
            ),
        ),
        "eq4": replace(
            blank,
            status=Status.FAIL,
            counterexample=Sample(point, "3/2", "1/2"),
            diagnosis=Diagnosis(
                formula(2 * Psi),
                repairs=(
                    Repair(
                        Formula("with k − 1 in place of k", "with k - 1 in place of k"),
                        Evidence.PROVED,
                        formula(Eq(Symbol("m"), k**2 - k + half - 2 * (k - 1) * Psi)),
                    ),
                ),
            ),
        ),
        "gaussian-tail": replace(passed, evidence=Evidence.NUMERIC, digits=50, points=12),
        "sampled": replace(passed, evidence=Evidence.STATISTICAL, points=3),
        "hard": replace(
            blank, status=Status.UNDECIDED, reason="time ran out", hint="raise --timeout"
        ),
        "images": replace(blank, status=Status.SKIPPED, reason="needs the images"),
    } | dict.fromkeys(ASSUMPTIONS, replace(blank, status=Status.ASSUMED))
    verdict = verdicts.get(name, blank)
    if name == "chain":
        first, second = (formula(claim.statement) for claim in step.claims)
        failed = Result(Status.FAIL, second, counterexample=Sample((("x", "-1/2"),), "1/4", "1"))
        links = (replace(passed, statement=first), failed)
        return Outcome(replace(failed, statement=blank.statement), links)
    erratum = step.erratum and ErratumResult(
        step.erratum.note,
        formula(printed_statement(step)),
        formula(corrected_statement(step)),
        True,
        Sample((("kappa", "1"),), "0.1586552539", "0.07864960353"),
    )
    return Outcome(verdict, (verdict,) if step.claims else (), erratum)


@pytest.fixture(scope="session")
def steps():
    return state()


@pytest.fixture(scope="session")
def report(steps):
    results = {}
    for number, step in enumerate(steps.values(), start=1):
        placed = replace(outline(step), location=Location("demo.py", 10 * number))
        results[step.id] = conclude(placed, outcome(step), results)
    return Report(tuple(results.values()), "Checking demo.py", seconds=1.25)


@pytest.fixture(scope="session")
def lesson(steps, report):
    from stepcheck._lesson.plots import draw

    figures = {name: (draw(steps, name, 0),) for name, step in steps.items() if step.figures}
    lectures = tuple(lecture(line, steps) for step in steps.values() for line in step.main_lines)
    stated = {name: exposition(step) for name, step in steps.items()}
    return Lesson(report, stated, figures, lectures)
