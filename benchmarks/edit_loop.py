"""Time the edit loop on a copy of the bundled derivations, in units of T = `import sympy`.

    python benchmarks/edit_loop.py [--edits N] [--seed N]

An edit swaps a + or − that is chosen at random, so it breaks a step and the time includes the
diagnosis.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from source_typos import CHECKOUT, FORMULA, Typo, typos_in

COMMAND = [sys.executable, str(CHECKOUT / "verify.py")]
TARGETS = {"no cache": 20, "nothing changed": 2, "one edit": 4, "one edit, --watch": 1}


def timed(command: list[str], folder: Path, codes: tuple[int, ...] = (0,)) -> float:
    start = time.perf_counter()
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode not in codes or "Traceback" in run.stderr:
        sys.exit(f"{' '.join(command)} exited with {run.returncode}:\n{run.stdout}{run.stderr}")
    return time.perf_counter() - start


@contextmanager
def watching(folder: Path) -> Iterator[Iterator[dict | None]]:
    """The summary after each save, or None where the files did not load."""
    command = [*COMMAND, "--watch", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}

    def summaries(lines: Iterator[str]) -> Iterator[dict | None]:
        summary, said = None, ""
        for line in lines:
            if line.startswith("{"):
                summary = json.loads(line)["summary"]
            elif line.startswith("Watching"):
                yield summary
                summary, said = None, ""
            else:
                said += line
        sys.exit(f"--watch ended with {process.wait()}:\n{said}")

    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            reports = summaries(process.stdout)
            next(reports)
            yield reports
        finally:
            process.terminate()


def measure(folder: Path, edits: list[Typo]) -> None:
    units: list[float] = []
    times: dict[str, list[float]] = {name: [] for name in TARGETS}

    def record(name: str, seconds: float) -> None:
        times[name].append(seconds)
        units.append(timed([sys.executable, "-c", "import sympy"], folder))

    record("no cache", timed(COMMAND, folder))
    half = len(edits) // 2
    for typo in edits[:half]:
        record("nothing changed", timed(COMMAND, folder))
        with typo.planted():
            record("one edit", timed(COMMAND, folder, (0, 1, 2)))
        timed(COMMAND, folder)  # taking the edit back is a change too
    with watching(folder) as reports:
        time.sleep(4 * statistics.median(units))  # nobody saves before the workers have started
        for typo in edits[half:]:
            with typo.planted():
                start = time.perf_counter()
                next(reports)
                record("one edit, --watch", time.perf_counter() - start)
            summary = next(reports)
    unit = statistics.median(units)
    print(f"{summary['steps']} steps; T = {unit:.2f} s")
    print(f"{'':20}{'median':>9}{'slowest':>9}{'target':>9}")
    for name, target in TARGETS.items():
        median, slowest = statistics.median(times[name]) / unit, max(times[name]) / unit
        print(f"{name:20}{median:7.1f} T{slowest:7.1f} T{target:7} T")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edits", type=int, default=9, help="edits to time, in each mode")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(CHECKOUT / "derivations", folder / "derivations")
        typos = typos_in(folder / "derivations")
        edits = [typo for typo in typos if typo.kind == "sign" and typo.context == FORMULA]
        random.Random(arguments.seed).shuffle(edits)
        measure(folder, edits[: 2 * arguments.edits])


if __name__ == "__main__":
    main()
