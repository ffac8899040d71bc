"""The paper's figures, and two of our own. Only `stepcheck html` draws them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import comb, sqrt
from typing import TYPE_CHECKING, Any

from sympy import Expr, lambdify

from numerics import cover, empirical, multiplets
from numerics._counterparts.geometry import sampled_separability

from . import multiplets as mean_field
from . import null_model, scaling, surprise  # noqa: F401 - they state the steps named below
from .moments import P1, P2, capacity, width
from .notation import k, paper, x
from .scaling import lower, upper

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIMENSION = 20
SAMPLES = 200
DATA_SETS = 600
SIZES = (2, 4, 6, 8)  # of a multiplet
LARGE_SIZES = (10, 30, 90)


def evenly(low: float, high: float, count: int = 100) -> list[float]:
    return [low + (high - low) * i / (count - 1) for i in range(count)]


def function(formula: Expr, *variables: Expr) -> Callable[..., Any]:
    """A checked formula, with its definitions written out, as a function of floats."""
    return lambdify(variables, formula.doit(), "math")  # type: ignore[no-any-return]


def plot(
    axes: Axes, points: Sequence[float], curve: Callable[[Any], Any], *style: str, **more: Any
) -> None:
    axes.plot(points, [float(curve(point)) for point in points], *style, **more)


# Figure 1


def against_size(axes: Axes) -> None:
    for n in (10, 30, 50):
        plot(axes, range(1, 141), partial(cover.separability, n), label=f"$n = {n}$")
    axes.set(xlabel="$p$", ylabel="$c_{n,p}$", title="The drop comes later in more dimensions")
    axes.legend(loc="upper right")


def against_load(axes: Axes) -> None:
    for n in (5, 20, 200):
        sizes = range(1, 4 * n + 1)
        shares = [float(cover.separability(n, p)) for p in sizes]
        axes.plot([p / n for p in sizes], shares, label=f"$n = {n}$")
    axes.plot([2], [float(cover.separability(5, 10))], "ko")
    axes.set(xlabel=r"$\alpha = p/n$", ylabel="$c_{n,p}$", title="and sharpens to a step at α = 2")
    axes.legend()


def regions(axes: Axes) -> None:
    n = 50
    middle, spread = 2 * n, float(multiplets.transition_width(n, []))
    axes.axvspan(0, n, color="C2", alpha=0.15, linewidth=0)
    axes.axvspan(middle - spread / 2, middle + spread / 2, color="C1", alpha=0.15, linewidth=0)
    plot(axes, range(1, 4 * n), partial(cover.separability, n))
    for where, words in (
        (n / 2, "always\nseparable"),
        (1.4 * n, "nearly\nalways"),
        (3.1 * n, "hardly ever"),
    ):
        axes.text(where, 0.4, words, ha="center", va="center", size=10)
    axes.text(middle, 1.06, r"$\Delta p$", ha="center")
    axes.set_xticks([0, n, middle], ["0", "$n$", "$p_c$"])
    axes.set(xlim=(0, 4 * n), ylim=(-0.04, 1.16), xlabel="$p$", ylabel="$c_{n,p}$")
    axes.set_title("Its location and width describe it")


paper.figure(
    "eq2",
    "The paper's Figure 1: how often p random points are separable.",
    against_size,
    against_load,
    regions,
)


# Figure 2


def mixture(axes: Axes) -> None:
    sizes = range(20, 121, 5)
    plot(
        axes,
        range(20, 121),
        partial(cover.separability, DIMENSION),
        "k",
        label="no structure",
        lw=1,
    )
    for delta, marker in enumerate("so^"):
        points, labels = empirical.sample_mixture(DIMENSION, 200, delta)
        curve = empirical.curve(points, labels, sizes=sizes, samples=SAMPLES)
        low, high = zip(*curve.intervals, strict=True)
        axes.fill_between(sizes, low, high, color=f"C{delta}", alpha=0.15, linewidth=0)
        axes.plot(sizes, curve.fractions, marker, color=f"C{delta}", label=rf"$\delta = {delta}$")
    axes.set(xlabel="$p$", ylabel=r"$c_{n,p}^{\mathrm{emp}}$", xlim=(15, 150))
    axes.legend(loc="upper right")


paper.figure(
    "eq12",
    f"The right panel of Figure 2: subsets of 200 points in {DIMENSION} dimensions, {SAMPLES} of "
    "each size, with 95% intervals. As the two means part, the drop comes later and more slowly.",
    mixture,
)


# Figure 3


def location(axes: Axes) -> None:
    formula = function(capacity(k, P1), k, P1)
    for colour, size in enumerate(SIZES):
        plot(axes, evenly(0, size - 1), partial(formula, size), label=f"$k = {size}$")
        axes.plot([size - 1], [formula(size, size - 1)], f"C{colour}o")
    axes.set(xlabel=r"$\Psi_1$", ylabel="$p_c/n$", title="Location; at a tip the points coincide")
    axes.legend()


def widths(axes: Axes) -> None:
    formula = function(width(k, P1, P2), k, P1, P2)
    least, greatest = function(lower(k, P1), k, P1), function(upper(k, P1), k, P1)
    for colour, size in enumerate(SIZES):
        first = evenly(0, size - 1, 400)
        for second in evenly(0, comb(size - 1, 2), 50 if size > 2 else 0):
            possible = [f for f in first if least(size, f) <= second <= greatest(size, f)]
            axes.plot(possible, [formula(size, f, second) for f in possible], f"C{colour}", lw=0.5)
        for bound, label in ((least, f"$k = {size}$"), (greatest, None)):
            edge = [formula(size, f, bound(size, f)) for f in first]
            axes.plot(first, edge, f"C{colour}", lw=1, label=label)
    axes.set(xlabel=r"$\Psi_1$", ylabel=r"$\Delta p/\sqrt{n}$", yscale="log")
    axes.set_title("Width at fixed Ψ₂, between its two bounds")
    axes.legend()


def scaled_location(axes: Axes) -> None:
    formula = function(capacity(k, x * k), k, x)
    for size in SIZES:
        plot(axes, evenly(0, 1 - 1 / size), partial(formula, size), lw=1, label=f"$k = {size}$")
    plot(axes, evenly(0, 0.94), function(paper["eq64"].rhs, x), "k", label=r"$k \to \infty$")
    axes.set(xlabel=r"$\Psi_1/k$", ylabel="$p_c/n$", title="The scaling form (64)")
    axes.legend()


def scaled_widths(axes: Axes) -> None:
    tight = function(width(k, x * k, lower(k, x * k)), k, x)
    simple = function(paper["eq66"].rhs, k, x)
    plot(axes, evenly(0.005, 0.95), function(paper["eq65"].rhs, x), "k", label="upper")
    for colour, size in enumerate(LARGE_SIZES):
        shares = evenly(0, min(0.95, 1 - 1 / size), 600)
        plot(axes, shares, partial(tight, size), f"C{colour}", lw=0.6, alpha=0.6)
        plot(
            axes, shares, partial(simple, size), f"C{colour}", lw=1.2, label=f"lower, $k = {size}$"
        )
    axes.set(
        xlabel=r"$\Psi_1/k$", ylabel=r"$\Delta p^{\pm}/\sqrt{n}$", yscale="log", ylim=(0.08, 300)
    )
    axes.set_title("The bounds (65) and (66), and the tight lower one")
    axes.legend(loc="upper left")


paper.figure(
    "eq66",
    "The paper's Figure 3: the transition against the structure parameters, from (56), (57) and "
    "(62) to (66).",
    location,
    widths,
    scaled_location,
    scaled_widths,
)


# Mean field against sampling


def theory_and_sample(size: int, overlaps: Sequence[str], counts: range, axes: Axes) -> None:
    for colour, rho in enumerate(overlaps):
        gram = [rho] * comb(size, 2)
        psi = [multiplets.pair_psi(rho)]
        boundary = psi[:]
        if size == 3:
            boundary = list(multiplets.triplet_boundary(gram))
            psi.append(boundary[0] / psi[0])
        theory = partial(multiplets.separability, DIMENSION, psi=psi, boundary=boundary)
        plot(axes, counts, theory, f"C{colour}", label=rf"$\rho = {rho}$")
        shown = [q for q in counts if 0.005 < theory(q) < 0.995]
        shown = shown[:: 1 + len(shown) // 10]
        shares = [
            float(sampled_separability(DIMENSION, q, gram, 0, DATA_SETS).value) for q in shown
        ]
        errors = [2 * sqrt(share * (1 - share) / DATA_SETS) for share in shares]
        axes.errorbar(shown, shares, errors, fmt=f"C{colour}o", ms=3, lw=0.8)
    axes.set(xlabel="$q$", ylabel=r"$\hat c_{n,q}$", title=f"Multiplets of k = {size} points")
    axes.legend(loc="upper right")


paper.figure(
    mean_field.eq27,
    f"Mean field (lines) against {DATA_SETS} random data sets at each dot, for n = {DIMENSION}, "
    "with two standard errors. All overlaps in a multiplet equal ρ, and the boundary values are "
    "the appendix's. From k = 3 on the recurrence is an approximation.",
    partial(theory_and_sample, 2, ["-1/2", "1/2"], range(8, 41)),
    partial(theory_and_sample, 3, ["-2/5", "1/2"], range(4, 31)),
)


# To play with


def explore(axes: Axes, size: int, chance: float) -> None:
    psi = [Fraction(str(chance))] * (size - 1)
    for chances, style, label in (([], "C5--", "single points"), (psi, "C0", "multiplets")):
        loads, shares = [0.0], [1.0]
        while shares[-1] > 1e-3:
            q = len(loads)
            loads.append(q * (len(chances) + 1) / DIMENSION)
            shares.append(float(multiplets.separability(DIMENSION, q, chances)))
        axes.plot(loads[1:], shares[1:], style, label=label)
    middle = float(multiplets.critical_size(DIMENSION, psi))
    spread = float(multiplets.transition_width(DIMENSION, psi, digits=6))
    edges = [(middle + sign * spread / 2) / DIMENSION for sign in (-1, 1)]
    axes.plot(edges, [0.5, 0.5], "C1", label=r"$p_c \pm \Delta p/2$")
    axes.set(xscale="log", xlim=(0.5, 24), xlabel=r"$\alpha = p/n$", ylabel=r"$\hat c_{n,q}$")
    axes.set_xticks([0.5, 1, 2, 4, 8, 16], ["0.5", "1", "2", "4", "8", "16"])
    axes.minorticks_off()
    axes.set_title(f"p_c = {middle:.1f}, Δp = {spread:.1f}")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, columnspacing=1)


paper.figure(
    "eq57",
    f"Move the sliders. The curve is the recurrence (27) at n = {DIMENSION}, for multiplets of k "
    "points whose ψ_m all equal ψ. The bar is the transition that (48) and (49) predict.",
    explore,
    sliders={"k": range(1, 7), "ψ": [0, 0.1, 0.2, 0.3, 0.4, *(i / 20 for i in range(10, 21))]},
)
