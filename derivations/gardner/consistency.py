"""What the slides take for granted: the saddle is stable, and its volume vanishes at capacity."""

from sympy import E, Limit, log, oo, pi, sqrt

from stepcheck import Dz, algebra, that

from .decoupling import u
from .functional import twice_F
from .notation import kappa, overlapping, q, s, slides, z
from .saddle import by_parts, load, tail_mean
from .tails import H, m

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

tail_entropy = section.claim(
    "tail-entropy",
    m(s) ** 2,
    "<=",
    -2 * log(H(s)),
    why="To move the mean of a Gaussian by m costs at least m²/2 in log probability.",
)

ceiling = log(2 * pi * E * (1 - q))

section.claim(
    "entropy-diverges",
    that(
        twice_F(q, load(q, kappa), kappa),
        "<=",
        ceiling,
        given=with_margin,
        by=[by_parts, tail_entropy],
    ),
    that(Limit(ceiling, q, 1, "-"), "==", -oo, by=algebra()),
    why="At the saddle, the solutions fit in a ball of radius √(1 − q) for each gene. So F → −∞ "
    "at the capacity.",
)
