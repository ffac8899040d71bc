"""CPU time and memory of cover, multiplets and gardner: `python benchmarks/numerics_theory.py`."""

import time
from collections.abc import Callable
from typing import TypeVar

import psutil
from mpmath import mp, mpf

from numerics import cover, gardner, multiplets

Result = TypeVar("Result")
SEVEN = ["1/2", "3/5", "2/3", "5/7", "3/4", "9/10"]


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return call(), time.process_time() - start


def overlap_by_quad(alpha: str, kappa: int) -> mpf:
    """The plain route, helped by a good start and a split at the knee."""

    def residual(q: mpf) -> mpf:
        def integrand(z: mpf) -> mpf:
            t = (kappa - z * mp.sqrt(q)) / mp.sqrt(1 - q)
            return mp.npdf(z) * (mp.npdf(t) / mp.ncdf(-t)) ** 2

        return mpf(alpha) * (1 - q) * mp.quad(integrand, [-16, kappa / mp.sqrt(q), 16]) - q

    with mp.workdps(50):
        return mp.findroot(residual, (mpf("0.5"), mpf("0.6")))


def peak_megabytes() -> float:
    memory = psutil.Process().memory_info()
    if hasattr(memory, "peak_wset"):
        return float(memory.peak_wset / 1e6)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if psutil.MACOS else 1e3)


def main() -> None:
    gardner.overlap(1, 0, 5)  # loads FLINT
    for alpha, kappa in [("1", 0), ("0.25", 1)]:
        ours, quick = timed(lambda a=alpha, k=kappa: gardner.overlap(a, k))
        theirs, slow = timed(lambda a=alpha, k=kappa: overlap_by_quad(a, k))
        print(
            f"overlap({alpha}, {kappa}), 50 digits: {quick:.3f} s; quad and findroot {slow:.2f} s; "
            f"{slow / quick:.0f} times; they differ by {mp.nstr(abs(ours - theirs), 1)}"
        )
    long_psi = [multiplets.pair_psi(f"{tenths}/10") for tenths in range(1, 7)]
    calls: dict[str, Callable[[], object]] = {
        "overlap(1.999999, 0), 50 digits": lambda: gardner.overlap("1.999999", 0),
        "overlap(1, 0), 500 digits": lambda: gardner.overlap(1, 0, 500),
        "cover.separability(7840, 120000)": lambda: cover.separability(7840, 120000),
        "multiplets.separability(1000, 1000), k = 7": lambda: multiplets.separability(
            1000, 1000, SEVEN
        ),
        "the same with 50-digit psi": lambda: multiplets.separability(1000, 1000, long_psi),
    }
    for name, call in calls.items():
        print(f"{name}: {timed(call)[1]:.3f} s")
    print(f"peak memory of this process: {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
