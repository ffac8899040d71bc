"""The replica free entropy against sampled volumes: the table in docs/experiments.md.

It takes about three minutes.
"""

import argparse
import math
from fractions import Fraction

import numpy as np

from numerics._counterparts import replica, version_space
from numerics._empirical.samplers import signs

LOADS = [(Fraction(1), Fraction(0)), (Fraction(1, 2), Fraction(1, 2))]
# The bias is the change in the median when the same data sets get this many times as many θ.
MORE = 8


def median(logs):
    """The median, and its standard error from the ranks two standard deviations to each side."""
    low, middle, high = np.quantile(logs, 0.5 + np.array([-1, 0, 1]) / math.sqrt(len(logs)))
    return middle, (high - low) / 4


def row(p, alpha, kappa, count, random):
    data = signs(random, count, int(alpha * p), p).astype(float)
    size = version_space.population(p)
    logs = version_space.log_volumes(data, float(kappa), size, random)
    fewer = count // MORE
    better = version_space.log_volumes(data[:fewer], float(kappa), MORE * size, random)
    # The middle fifth moves as the median does, with less noise.
    middle = slice(2 * fewer // 5, 3 * fewer // 5)
    bias = np.mean(np.sort(logs[:fewer])[middle] - np.sort(better)[middle])
    value, error = median(logs)
    correction = version_space.log_sphere(p) / p - math.log(2 * math.pi * math.e) / 2
    theory = float(replica.free_entropy(alpha, kappa)) + correction
    annealed = version_space.log_sphere(p) / p + alpha * math.log(math.erfc(kappa / 2**0.5) / 2)
    return (
        f"| {alpha}, {kappa} | {p} | {value / p:.3f} ± {error / p:.3f} | {theory:.3f} "
        f"| {annealed:.3f} | {value - p * theory:.2f} ± {error:.2f} | {bias:.2f} "
        f"| {np.isinf(logs).mean():.1%} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 20, 30, 40])
    parser.add_argument("--data-sets", type=int, default=8_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    print("| α, κ | p | Sampled | Theory | Annealed | p × (sampled − theory) | Bias | No θ |")
    for alpha, kappa in LOADS:
        for p in options.sizes:
            print(row(p, alpha, kappa, options.data_sets, random), flush=True)


if __name__ == "__main__":
    main()
