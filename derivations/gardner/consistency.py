"""What the slides take for granted: the saddle is stable, and its volume vanishes at capacity."""

from sympy import E, Limit, log, oo, pi, sqrt

from stepcheck import Dz, algebra, that

from .decoupling import u
from .functional import twice_F
from .notation import kappa, overlapping, q, slides, z
from .saddle import load, tail_mean

section = slides.section("12", "Is the saddle the right one?")

with_margin = [overlapping, kappa >= 0]

section.claim(
    "rs-stable",
    load(q, kappa) * Dz((tail_mean * (tail_mean - sqrt(2) * u)) ** 2, z),
    "<",
    1,
    given=with_margin,
    covers="the quoted criterion",
    why="Below 1, a small breaking of replica symmetry dies away. At κ = 0 the left side reaches "
    "1 just at the capacity.",
    note="The criterion is that of E. Gardner and B. Derrida, J. Phys. A 21, 271 (1988). It is "
    "not derived here.",
)

ceiling = log(2 * pi * E * (1 - q))

section.claim(
    "entropy-diverges",
    that(
        twice_F(q, load(q, kappa), kappa),
        "<=",
        ceiling,
        given=with_margin,
    ),
    that(Limit(ceiling, q, 1, "-"), "==", -oo, by=algebra()),
    why="At the saddle, the volume is at most that of a sphere with the radius √(p(1 − q)). So "
    "F → −∞ at the capacity.",
)
