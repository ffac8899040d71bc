"""`stepcheck.function` of Gardner's capacity, against a loop over `scipy.integrate.quad`."""

import math
import time

import numpy as np
from scipy import integrate, special

import stepcheck
from derivations.gardner.capacity import capacity, kappa

MARGINS = np.linspace(0, 5, 10_000)
ROOT = math.sqrt(2 * math.pi)


def by_stepcheck():
    return stepcheck.function(capacity.rhs, kappa)(MARGINS)


def by_quad():
    def shortfall(z, margin):
        return math.exp(-z * z / 2) / ROOT * (margin + z) ** 2

    return [1 / integrate.quad(shortfall, -k, math.inf, args=(k,))[0] for k in MARGINS.tolist()]


def main():
    exact = 1 / (
        (1 + MARGINS**2) * special.ndtr(MARGINS) + MARGINS * np.exp(-(MARGINS**2) / 2) / ROOT
    )
    seconds = {}
    for method in (by_stepcheck, by_quad):
        times = []
        for _ in range(5):
            start = time.process_time()
            values = method()
            times.append(time.process_time() - start)
        seconds[method] = np.median(times)
        error = np.max(np.abs(values / exact - 1))
        print(f"{method.__name__:13} {seconds[method]:.2f} s, largest relative error {error:.0e}")
    print(f"quad takes {seconds[by_quad] / seconds[by_stepcheck]:.1f} times as long")


if __name__ == "__main__":
    main()
