"""An integral over a whole vector, by the Gauss–Hermite rule that fits its Gaussian factor."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations_with_replacement, product

import sympy
from flint import acb, arb, ctx, fmpq, fmpz_poly

from stepcheck._evaluate.compile.compiler import (
    Code,
    Compiler,
    Frame,
    Varying,
    builds,
    unsupported,
    weight,
)
from stepcheck._evaluate.numbers.exact import Ball, Value, narrow
from stepcheck._evaluate.numbers.failures import MayDiverge, OutOfReach
from stepcheck._evaluate.numbers.matrices import Matrix, dimension, tabulate
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ball, blurred, complex_roots, magnitude
from stepcheck._model.nodes import VectorIntegral

COUNTS = (2, 3, 5, 8, 13, 20, 32, 50)  # of nodes on each axis
LEAST_BITS = 45  # to which the last two rules must agree, if they do not reach the goal
Field = Callable[[list[Value]], Ball]


@builds(VectorIntegral)
def _vector_integral(compiler: Compiler, term: VectorIntegral, _: Varying) -> Code:
    (vector,) = term.variables
    factors = [factor for factor in sympy.Mul.make_args(term.body) if factor.has(vector)]
    exponents = [factor.exp for factor in factors if isinstance(factor, sympy.exp)]
    # The rule is blind to kinks and poles.
    functions = {
        type(f) for factor in factors for f in factor.atoms(sympy.Function) if f.has(vector)
    }
    powers = (p for f in factors for p in f.atoms(sympy.Pow, sympy.MatPow) if p.has(vector))
    if (
        not exponents
        or functions - {sympy.exp, sympy.sin, sympy.cos}
        or any(not (power.exp.is_Integer and power.exp > 0) for power in powers)
    ):
        return unsupported(
            f"the integrand over the vector {vector} is not a Gaussian times polynomials and waves",
            "write it for a fixed size, as an integral over each entry",
        )
    slot, size = compiler.slot(vector), compiler.code(vector.rows)
    may_shift = not term.body.has(sympy.Adjoint)

    def field(formula: sympy.Expr, frame: Frame) -> Field:
        value, cost = compiler.code(formula), 10 + weight(formula)

        def at(entries: list[Value]) -> Ball:
            meter.spend(cost * meter.light)
            return ball(value(frame | {slot: Matrix([[x] for x in entries], (len(entries), 1))}))

        return at

    def code(frame: Frame) -> Value:
        with meter.exactly(False):
            exponent = field(sympy.Add(*exponents, evaluate=False), frame)
            centre, axes = _fitted(exponent, dimension(size(frame)), may_shift)
            return _integrated(field(term.body, frame), centre, axes)

    return code


def _fitted(exponent: Field, size: int, may_shift: bool) -> tuple[Matrix, Matrix]:
    """The c and L for which the exponent at c + Ly is a constant less |y|²/2."""

    def at(*steps: int) -> Ball:
        return exponent([fmpq(steps.count(j)) for j in range(size)])

    origin, units = at(), [at(i) for i in range(size)]
    curvature = tabulate(size, size, lambda i, j: units[i] + units[j] - origin - at(i, j))
    slope = tabulate(size, 1, lambda i, _: units[i] - origin + curvature.rows[i][i] / 2)
    real = curvature.each(lambda entry: entry.real)
    lower = [[arb(0)] * size for _ in range(size)]
    for j, i in combinations_with_replacement(range(size), 2):  # Cholesky's method
        rest = real.rows[i][j] - sum(lower[i][k] * lower[j][k] for k in range(j))
        if i == j and not rest > 0:
            raise MayDiverge("the Gaussian factor does not decay in every direction")
        lower[i][j] = rest.sqrt() if i == j else rest / lower[j][j]
    centre = real.inverse() * (slope if may_shift else slope.each(lambda entry: entry.real))
    return centre, Matrix(lower, (size, size)).transpose().inverse()


def _integrated(body: Field, centre: Matrix, axes: Matrix) -> Value:
    size, before, error = centre.shape[0], None, math.inf
    for count in COUNTS:
        if before is not None and meter.work + 30 * size * count**size > meter.ceiling:
            break
        total, mass = acb(0), arb(0)
        for nodes in product(_rule(count, ctx.prec), repeat=size):
            place = centre + axes * Matrix([[y] for y, _ in nodes], (size, 1))
            value = body([narrow(x) for x in place.entries]) * math.prod(w for _, w in nodes)
            total, mass = total + value, mass + abs(value)
        if before is not None:
            change = abs(total.mid() - before.mid())
            error, found = magnitude(change) - magnitude(mass), blurred(narrow(total), 2 * change)
            if error < -meter.goal:
                break
        before = total
    if not error < -LEAST_BITS:
        raise OutOfReach("an integral over a vector does not settle")
    meter.estimated, meter.stalled = True, meter.stalled or error >= -meter.goal
    return found * axes.determinant()


@lru_cache(maxsize=64)
def _rule(count: int, precision: int) -> list[tuple[arb, arb]]:
    """Nodes, and weights that are divided by the Gaussian."""
    earlier, hermite = fmpz_poly([1]), fmpz_poly([0, 1])
    for k in range(1, count):
        earlier, hermite = hermite, hermite * fmpz_poly([0, 1]) - earlier * k
    with ctx.workprec(precision + 3 * count):
        scale = (2 * arb.pi()).sqrt() * math.factorial(count - 1) / count
        nodes = [root.real for root, _ in complex_roots(hermite)]
        return [(y, scale * (y * y / 2).exp() / (earlier(y) * earlier(y))) for y in nodes]
