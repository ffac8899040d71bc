"""Put generated statements to the prover alone and to the evaluator alone, and compare.

A conflict is a statement that is proved and refuted. A witness is wrong if it proves what is false
by construction, or refutes what is true by construction. Each of these and each crash is printed,
and makes the exit code 1. A proof that the evaluator only doubts is printed too, and so is a false
statement that it has missed, perhaps for want of time.
To see statement K again: --subjects NAME --seed S --first K --count 1 --patience 20.
"""

import argparse
import faulthandler
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from generated_statements import SUBJECTS
from witness_conflicts import Hearing, hear

from stepcheck._time_limit import silence_interrupted_destructors

MOST_BYTES = 3 * 2**30
BATCH = 2_000  # for each set of processes: a z3 context that is interrupted is never freed
TOTALS = (
    *("generated", "not built", "ill-formed", "proved"),
    *("refuted", "agreed", "doubted", "silent"),
    *("proved and agreed", "proved and doubted", "proved and silent"),
    *("missed", "conflicts", "wrong", "crashes"),
)


def prepare():
    silence_interrupted_destructors()
    faulthandler.enable()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def hearings(listen, numbers, jobs, chunk=25):
    """After a process dies, the statements that it may have held are heard one at a time."""
    while numbers:
        try:
            with ProcessPoolExecutor(jobs, get_context("spawn"), prepare) as pool:
                for hearing in pool.map(listen, numbers[:BATCH], chunksize=chunk):
                    numbers = numbers[1:]
                    yield hearing
        except BrokenProcessPool:
            if chunk == 1:
                yield Hearing(("generated", "crashes"), f"statement {numbers[0]}: the process died")
                numbers = numbers[1:]
            else:
                yield from hearings(listen, numbers[: 2 * jobs * chunk], 1, 1)
                numbers = numbers[2 * jobs * chunk :]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2_000, help="for each subject")
    parser.add_argument("--subjects", nargs="+", choices=SUBJECTS, default=[*SUBJECTS])
    parser.add_argument("--first", type=int, default=0, help="the number of the first statement")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--patience", type=float, default=1, help="a factor on the time limits")
    arguments = parser.parse_args()
    numbers = range(arguments.first, arguments.first + arguments.count)
    totals, started = {subject: Counter() for subject in arguments.subjects}, time.monotonic()
    for subject, counts in totals.items():
        listen = partial(hear, arguments.seed, subject=subject, patience=arguments.patience)
        for hearing in hearings(listen, numbers, arguments.jobs):
            counts.update(hearing.counts)
            if hearing.report:
                print(hearing.report, flush=True)
            if sys.stderr.isatty():
                progress = f"{subject} {counts['generated']}/{len(numbers)}"
                print(f"{progress:30}", end="\r", file=sys.stderr, flush=True)
    totals["all"] = whole = sum(totals.values(), Counter())
    print(f"{'':20}" + "".join(f"{subject:>10}" for subject in totals))
    for name in TOTALS:
        print(f"{name:20}" + "".join(f"{counts[name]:10}" for counts in totals.values()))
    print(f"{time.monotonic() - started:.0f} s in all")
    return int(whole["conflicts"] + whole["wrong"] + whole["crashes"] > 0)


if __name__ == "__main__":
    sys.exit(main())
