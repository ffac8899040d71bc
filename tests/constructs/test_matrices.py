"""Matrices of general size, their derivatives, and operators."""

import pytest
from sympy import Derivative
from twins import NAMES, rows, tell_apart, verdict

from stepcheck import Derivation, check, quantity

TWINS = """
P (A*B).T == «B.T*A.T|A.T*B.T»
P (A + B)**2 == A**2 + A*B + «B*A|A*B» + B**2
P (A + B)**2 == A**2 + 2*A*B + B**2«; Eq(A*B, B*A)|»
P Inverse(A*B) == «B.inv()*A.inv()|A.inv()*B.inv()»; Q.invertible(A); Q.invertible(B)
P Inverse(A) - Inverse(B) == A.inv()*(«B - A|A - B»)*B.inv(); Q.invertible(A); Q.invertible(B)
P Inverse(A + u*v.T) == A.inv() - A.inv()*u*v.T*A.inv()/(1 «+|-» (v.T*A.inv()*u)[0, 0]); Q.invertible(A); Ne((v.T*A.inv()*u)[0, 0]**2, 1)
P Inverse(U.T*U + a*Identity(m))*U.T == U.T*Inverse(U*U.T + «|2*»a*Identity(n)); real(U)
P Trace(U*V) == Trace(V*U)« | + 1»
P Trace(A*u*v.T) == «v.T*A*u|u.T*A*v»
P u.T*A*v == v.T*A*u«; Q.symmetric(A)|»
P u.T*A*u == 0«; Eq(A.T, -A)|»
P Trace(U.T*U) «>=|>» 0; real(U)
P Trace(U.adjoint()*U) == Trace(U.T*U)«; real(U)|»
P (A*B).adjoint() == «B.adjoint()*A.adjoint()|A.adjoint()*B.adjoint()»
P Sum(Sum(A[i, j]*B[«j, i|i, j»], (i, 0, n - 1)), (j, 0, n - 1)) == Trace(A*B)
P (u*v.T)[i, j] == «u[i, 0]*v[j, 0]|u[j, 0]*v[i, 0]»; i >= 0; i < n; j >= 0; j < n
P Determinant(a*A*B) == a**«n|1»*Determinant(A)*Determinant(B)
P Determinant(Identity(n) + U*V) == Determinant(Identity(m) «+|-» V*U)
P Determinant(A + u*v.T) == Determinant(A)*(1 + («v.T*A.inv()*u|u.T*A.inv()*v»)[0, 0]); Q.invertible(A)
P Determinant(A)«**2|» == 1; Q.orthogonal(A)
P A*A.T == Identity(n); «Q.orthogonal|Q.invertible»(A)
P U.T*U*z == z; Eq(«U.T*U, Identity(m)|U*U.T, Identity(n)»)
P log(Determinant(A.inv())) == «-|»log(Determinant(A)); Q.positive_definite(A)
P u.T*A.inv()*u «>=|<=» 0; Q.positive_definite(A); real(u)
P Determinant(U.T*U «+|-» a*Identity(m)) > 0; real(U)
P u.T*A*u == y*u.T*u; Eq(A*u, «y|-y»*u); Q.symmetric(A)
P z == Inverse(U.T*U + a*Identity(m))*U.T*«u|v»; Eq(U.T*(U*z - u) + a*z, ZeroMatrix(m, 1)); real(U)
P (u*u.T)**2 == u*u.T; Eq((u.T*u)[0, 0], «1|4»)
P BlockMatrix([[A, u]])*BlockMatrix([[B], [v.T]]) == BlockMatrix([[«A*B|B*A» + u*v.T]])
P Inverse(BlockMatrix([[A, U], [ZeroMatrix(m, n), Identity(m)]])) == BlockMatrix([[A.inv(), «-|»A.inv()*U], [ZeroMatrix(m, n), Identity(m)]]); Q.invertible(A)
P Determinant(BlockMatrix([[A, B], [C, A]])) == Determinant(A)*Determinant(A - «C*A.inv()*B|B*C*A.inv()»); Q.invertible(A)
P Trace(A**3) == Trace(A)«|**2»; Eq(A*A, A)
N u.T*A*u <= u.T*u; Eq(A*A, A); real(u, A)«; Q.symmetric(A)|»
P D(Trace(A*B), A) == B«.T|»
P D(Trace(A*B), A[i, j]) == B[«j, i|i, j»]; i >= 0; i < n; j >= 0; j < n
P D(u.T*A.inv()*v, A) == -A.inv().T*«u*v.T|v*u.T»*A.inv().T; Q.invertible(A)
P D(Determinant(A), A) == Determinant(A)*A.inv()«.T|»; Q.invertible(A)
P D(u.T*A*u, u, 2) == A + A«.T|»
P D(U.adjoint()*u, u) == «U.adjoint().T|U»
P D(U*z, z) == «|2*»U.T
P D(log(1 + exp((u.T*v)[0, 0])), u) == v/(1 + exp(«-|»(u.T*v)[0, 0])); real(u, v)
P D(Inverse(A + t*B), t) == -Inverse(A + t*B)*«B*Inverse(A + t*B)|Inverse(A + t*B)*B»; Q.invertible(A + t*B)
P D(Determinant(A + t*B), t) == Determinant(A + t*B)*Trace(Inverse(A + t*B)*«B|B.T»); Q.invertible(A + t*B)
P D(Trace(A*B), A) == B«.T|»; Q.symmetric(A)
P line(exp((v.T*u - u.T*A*u/2)[0, 0]), u) == sqrt((2*pi)**n/Determinant(A))*exp((v.T*A«.inv()|»*v)[0, 0]/2); Q.positive_definite(A); Q.symmetric(A); real(v)
P line(exp(-(u.T*u)[0, 0]/2), u) == (2*pi)**(n/«2|4»)
N line((u.T*u)[0, 0]*exp(-(u.T*u)[0, 0]/2), u) == «n|1»*(2*pi)**(n/2)
N Trace(A)**2 <= «n|1»*Trace(A*A); Q.symmetric(A); real(A)
P (F + G)**2 == F**2 + F*G + «G*F|F*G» + G**2
P F*G*H - G*H*F == (F*G - G*F)*H + «G*(F*H - H*F)|(F*H - H*F)*G»
P (v.T*A*v)[0, 0] «>=|>» 0; Q.positive_definite(A); real(v)
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


def test_a_commutation_relation_needs_no_matrices_that_meet_it():
    relation = "; Eq(F*G - G*F, I*a)"
    assert verdict(f"F*G**3 - G**3*F == 3*I*a*G**2{relation}").evidence == "proved"
    assert verdict(f"F*G**3 - G**3*F == 2*I*a*G**2{relation}").status == "undecided"
    spins = "; Eq(F*G - G*F, I*H); Eq(G*H - H*G, I*F); Eq(H*F - F*H, I*G)"
    assert verdict(f"(F + I*G)*(F - I*G) == F**2 + G**2 + H{spins}").evidence == "proved"
    assert verdict(f"F == G{relation}; Eq(F*G, G*F)").status == "undecided"


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("A == 1", "error", "Identity(n)"),
        ("exp(A) == A", "undecided", "exp of a matrix"),
        ("A == A.T; Q.positive_definite(A)", "undecided", "add Q.symmetric(A)"),
        (
            "A**3 == A; Eq(A*A*A*A, A*A); Q.fullrank(A)",
            "undecided",
            "Q.fullrank(A) is not understood",
        ),
        ("U*u == u", "error", "do not fit"),
        ("G*F == 1; Eq(F*G, 1)", "undecided", "operators may differ"),
        ("Trace(A) == Trace(A.T); Q.positive_definite(A)", "pass", ""),
        ("A == A.T; Q.positive_definite(A); Eq(A, Adjoint(A))", "undecided", "not symmetric"),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"


def test_the_report_shows_that_a_positive_definite_matrix_was_taken_to_be_real():
    given = verdict("Determinant(A) > 0; Q.positive_definite(A)").given
    assert any("real" in condition.text for condition in given)


def test_a_matrix_quantity_may_be_the_gradient_of_another():
    notes, energy, force = Derivation("notes"), quantity("E"), quantity("F")
    v = NAMES["v"]
    notes.define("energy", energy(v), (v.T * v)[0, 0])
    notes.define("force", force(v), Derivative(energy(v), v))
    assert check(force(v), "==", 2 * v)
    assert check(force(v), "==", v).status == "fail"


def test_a_matrix_quantity_must_be_defined_before_it_is_multiplied():
    first, second, x = quantity("M"), quantity("N"), NAMES["x"]
    early = second(x) * first(x)
    notes = Derivation("notes")
    notes.define("first", first(x), x * NAMES["A"])
    notes.define("second", second(x), x * NAMES["B"])
    assert "before its definition" in check(early, "==", first(x) * second(x)).reason
