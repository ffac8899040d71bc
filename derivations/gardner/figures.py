"""The capacity, the overlap and the free entropy, drawn. Only `stepcheck html` draws them."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import nan
from typing import TYPE_CHECKING, Any

from sympy import Dummy, Function, Integral, Wild, erfc, lambdify, log, sqrt

from numerics import gardner

from .capacity import capacity, transition
from .decoupling import u
from .notation import alpha, kappa, q, slides

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIGITS = 6
MARGINS = (0, 0.25, 0.5, 1)
# Of the capacity. They crowd towards 1, where everything happens.
SHARES = (*(i / 20 for i in range(1, 19)), 0.93, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999)
# Values of 1 − q, evenly spaced on a logarithmic axis.
GAPS = tuple(10 ** (-i / 16) for i in range(65))


@cache
def saddle(margin: float, share: float) -> tuple[float, float, float]:
    """α, q and F at this share of the capacity. Beyond it there is no saddle."""
    load = share * float(gardner.capacity(Fraction(margin), DIGITS))
    if share >= 1:
        return load, nan, nan
    point = Fraction(load), Fraction(margin), DIGITS
    return load, float(gardner.overlap(*point)), float(gardner.free_entropy(*point))


def branch(margin: float) -> tuple[tuple[float, ...], ...]:
    """The lists of α, q and F from no load to the capacity."""
    return tuple(zip(*(saddle(margin, share) for share in (0, *SHARES)), strict=True))


def capacity_curve(axes: Axes) -> None:
    formula = lambdify(kappa, capacity.rhs, "scipy")
    margins = [i / 20 for i in range(61)]
    axes.plot(margins, [formula(margin) for margin in margins])
    axes.plot([0], [formula(0)], "C0o")
    axes.set(xlabel=r"$\kappa$", ylabel=r"$\alpha_c(\kappa)$", ylim=(0, 2.1))


slides.figure(
    capacity, "Below the curve, random labels can be learnt with margin κ.", capacity_curve
)


def overlap_curves(axes: Axes) -> None:
    for margin in MARGINS:
        loads, overlaps, _ = branch(margin)
        axes.plot(loads, overlaps, label=rf"$\kappa = {margin}$")
    axes.set(xlabel=r"$\alpha$", ylabel="$q$", title="The solutions grow alike")
    axes.legend(loc="lower right")


def entropy_curves(axes: Axes) -> None:
    for margin in MARGINS:
        loads, _, entropies = branch(margin)
        axes.plot(loads, entropies)
    axes.set(xlabel=r"$\alpha$", ylabel="$F$", ylim=(-4, 1.6), title="and their volume vanishes")


slides.figure(
    "free-entropy",
    "The overlap and the free entropy at the saddle. Each curve ends at its capacity.",
    overlap_curves,
    entropy_curves,
)


@cache
def functional(margin: float) -> Callable[[float], Any]:
    """The checked formula for 2F at each of GAPS, as a function of the load."""
    import numpy as np
    from scipy.special import log_ndtr

    # erfc underflows long before its logarithm does.
    w, average = Wild("w"), Dummy()
    formula = slides["erf-functional"].rhs.xreplace({u: u.doit()})
    formula = formula.replace(log(erfc(w)), log(2) + Function("log_ndtr")(-sqrt(2) * w))
    (integral,) = formula.atoms(Integral)
    integrate = lambdify((q, kappa), integral, [{"log_ndtr": log_ndtr}, "scipy"])
    overlaps = 1 - np.array(GAPS)
    averages = np.array([integrate(overlap, margin) for overlap in overlaps])
    outer = lambdify((q, alpha, kappa, average), formula.xreplace({integral: average}), "numpy")
    return lambda load: outer(overlaps, load, margin, averages)


def landscape(axes: Axes, margin: float, share: float) -> None:
    load, overlap, entropy = saddle(margin, share)
    axes.plot(GAPS, functional(margin)(load) / 2, "C0")
    axes.plot([1 - overlap], [entropy], "C1o", ms=7)
    axes.set(xscale="log", xlim=(1, GAPS[-1]), ylim=(-7, 4), xlabel="$q$", ylabel="$F$")
    axes.set_xticks([1, 0.1, 0.01, 0.001, 0.0001], ["0", "0.9", "0.99", "0.999", "0.9999"])
    axes.minorticks_off()
    axes.set_title(
        f"F = {entropy:.3f} at the minimum".replace("-", "−") if share < 1 else "No minimum"
    )


def approach(axes: Axes, margin: float, share: float) -> None:
    load, overlap, _ = saddle(margin, share)
    axes.plot(*branch(margin)[:2], "C0")
    axes.axvline(load / share, color="C5", ls="--", lw=1)
    axes.plot([load], [overlap], "C1o", ms=7)
    axes.set(xlim=(0, 2.1), ylim=(0, 1.03), xlabel=r"$\alpha$", ylabel="$q$")
    found = f", q = {overlap:.4f}" if share < 1 else ""
    axes.set_title(f"α_c = {load / share:.3f}, α = {load:.3f}{found}")


slides.figure(
    transition,
    "Raise the load. The saddle is the minimum of the functional over q; it slides to q = 1 as α "
    "nears α_c, and beyond that there is none.",
    landscape,
    approach,
    sliders={"κ": MARGINS, "α/α_c": (*SHARES, 1, 1.01, 1.1)},
)
