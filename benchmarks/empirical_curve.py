"""`curve` against one linear program per subset: `python benchmarks/empirical_curve.py`.

The two take turns on one core, so that a busy machine slows both alike.
"""

import time
import tracemalloc

import numpy as np
from scipy.optimize import linprog
from threadpoolctl import threadpool_limits

from numerics.empirical import curve, sample_null

DIMENSION, POINTS, SIZES = 100, 2000, range(100, 301, 10)
ROUNDS, SAMPLES = 10, 200


def main() -> None:
    points, labels = sample_null(DIMENSION, POINTS)
    rows, random = points * labels[:, None], np.random.default_rng(0)
    curve(points, labels, sizes=SIZES, samples=1)  # loads what it needs
    ours = theirs = 0.0
    results = []
    for seed in range(ROUNDS):
        start = time.process_time()
        results.append(curve(points, labels, sizes=SIZES, samples=SAMPLES, seed=seed))
        middle = time.process_time()
        for size in SIZES:
            subset = random.choice(rows, size, replace=False)
            linprog(np.zeros(DIMENSION), A_ub=-subset, b_ub=-np.ones(size), bounds=(None, None))
        ours += (middle - start) / (ROUNDS * SAMPLES)
        theirs += (time.process_time() - middle) / ROUNDS
    print(
        f"per sample of {len(SIZES)} sizes: curve {1e3 * ours:.1f} ms, "
        f"linprog {1e3 * theirs:.0f} ms, {theirs / ours:.0f} times"
    )
    measured = np.mean([result.fractions for result in results], axis=0)
    gap = np.abs(measured - results[0].null).max()
    print(f"largest distance from (2), {ROUNDS * SAMPLES} samples: {gap:.3f}")
    for samples in (100, 1000):
        tracemalloc.start()
        curve(points, labels, sizes=SIZES, samples=samples)
        print(
            f"peak allocation, {samples} samples: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
