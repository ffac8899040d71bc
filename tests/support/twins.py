"""Statements as text, "left == right; hypothesis", in which «true|false» marks a near miss.

A row starts with the strongest evidence that its true form must get: P for a proof, N for numbers.
"""

import re

import sympy
import sympy.stats
from sympy import Function, IndexedBase, MatrixSymbol, Symbol
from sympy.stats.rv import RandomSymbol

import stepcheck
from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._judge.claim import judge_statement
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import reached
from stepcheck._prove import prove
from stepcheck._results import Settings

NAMES = {
    **{name: getattr(sympy.stats, name) for name in sympy.stats.__all__},
    **{name: getattr(sympy, name) for name in sympy.__all__},
    **{name: getattr(stepcheck, name) for name in stepcheck.__all__},
    **{name: Symbol(name, real=True) for name in "xyth"},
    **{name: Symbol(name, positive=True) for name in "abcp"},
    **{name: Symbol(name, integer=True) for name in "ijk"},
    **{name: Symbol(name, integer=True, positive=True) for name in "nm"},
    **{name: IndexedBase(name, real=True) for name in "rs"},
    **{name: Function(name, real=True) for name in "fgq"},
    "w": IndexedBase("w", positive=True),
    "E": sympy.stats.Expectation,
    "D": sympy.Derivative,
    "line": lambda body, variable: sympy.Integral(body, (variable, -sympy.oo, sympy.oo)),
    "real": lambda *matrices: [sympy.Q.real_elements(each) for each in matrices],
}
n, m = NAMES["n"], NAMES["m"]
NAMES |= {name: MatrixSymbol(name, n, n) for name in "ABC"}
NAMES |= {name: MatrixSymbol(name, n, 1) for name in "uv"}
NAMES |= {"U": MatrixSymbol("U", n, m), "V": MatrixSymbol("V", m, n), "z": MatrixSymbol("z", m, 1)}
NAMES |= {"X": sympy.stats.Normal("X", NAMES["h"], NAMES["a"]), "Z": sympy.stats.Normal("Z", 0, 1)}
NAMES |= {name: RandomSymbol(Symbol(name, real=True)) for name in "RT"}
NAMES |= {name: Symbol(name, commutative=False) for name in ("F", "G", "H")}
NAMES |= {f"{name}s": stepcheck.iid(NAMES[name]) for name in "XZRT"}


def rows(table):
    return [row for row in table.splitlines() if row]


def stated(text):
    claim, *given = (part.strip() for part in text.split(";"))
    sign = next(
        found
        for found in re.finditer(r" (==|~=|<=|>=|<|>) ", claim)
        if claim.count("(", found.end()) == claim.count(")", found.end())
    )
    left, relation, right = claim[: sign.start()], sign[1], claim[sign.end() :]
    exact = [
        re.sub(r"(?<![\w.'])(?<!\*\*)(\d+)/(\d+)", r"Rational(\1, \2)", t)
        for t in (left, right, *given)
    ]
    left, right, *given = (eval(each, dict(NAMES)) for each in exact)
    return stepcheck.that(left, relation, right, given=given)._claims[0].statement


def verdict(text):
    return judge_statement(stated(text), Settings())


def tell_apart(row):
    """Each witness by itself."""
    grade, text = row.split(" ", 1)
    true, false = (stated(re.sub(r"«(.*?)\|(.*?)»", group, text)) for group in (r"\1", r"\2"))
    assert true != false
    for statement, holds in ((true, True), (false, False)):
        problem = Problem(statement, reached(statement.parts))
        attempt = prove(problem, (), {})
        if not holds:
            assert not attempt.proved
        elif grade == "P":
            assert attempt.proved and not attempt.trusts, (
                attempt.reason,
                attempt.about,
                attempt.trusts,
            )
        seen = observe(problem, Settings(digits=20), seconds=20, quick=holds)
        assert seen.finding is (Finding.AGREES if holds else Finding.REFUTED), seen
