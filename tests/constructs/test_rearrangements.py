"""The rearrangements by which a calculation with many indices is brought into one form."""

import pytest
from twins import rows, tell_apart, verdict

TWINS = """
P Product(cos(U[i, j]), (i, 0, n - 1), (j, 0, m - 1)) == Product(cos(U[i, j]), (j, 0, m - 1), (i, «0|1», n - 1))
P Product(1 + w[i]*w[j]**2, (i, 1, n), (j, 1, m)) == Product(1 + w[i]*w[j]**2, (j, 1, «m|n»), (i, 1, «n|m»))
P Sum(r[i]*s[j]*w[k], (i, 1, n), (j, 1, m), (k, 1, n)) == Sum(r[i]*s[j]*w[k], (k, 1, n), (j, 1, «m|n»), (i, 1, n))
P D(Trace(A*B), A[i, j]) == B[«j, i|i, j»]; i >= 0; i < n; j >= 0; j < n
P D(Sum(u[j, 0]*(1 - A[j, j]), (j, 0, n - 1)), u[i, 0]) == «1|2» - A[i, i]; i >= 0; i < n
P Abs(-a*exp(x)*y/(1 + b)) == «|-»a*exp(x)*Abs(y)/(1 + b)
P Abs(x*y*(a - b)) == Abs(x*y)*(b - a); a «<|>» b
P exp(m*x) == exp(«a|1/a»*n*x); Eq(m, a*n)
P exp(x)*sqrt(a)*(1 + y**2) <= «b|b/2»*sqrt(a)*(1 + y**2); exp(x) <= b
P exp(x)*y <= b*y; exp(x) <= b; y «>|<» 0
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


def test_a_sum_that_runs_past_its_vector_says_so():
    assert verdict("Sum(u[j, 0]*v[j, 0], (j, 0, n - 1)) == (u.T*v)[0, 0]").status == "pass"
    assert (
        "outside its matrix" in verdict("Sum(u[j, 0]*v[j, 0], (j, 0, n)) == (u.T*v)[0, 0]").reason
    )
