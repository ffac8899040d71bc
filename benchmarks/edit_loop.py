"""Time the edit loop on a copy of the bundled derivations, in units of T = `import sympy`.

    python benchmarks/edit_loop.py              no cache, nothing changed, one edit, --watch
    python benchmarks/edit_loop.py --signs 50   swap one + or − at a time, with a warm cache

An edit swaps a + or − that is chosen at random, so it breaks a step and the time includes the
diagnosis. With --signs, every swap that leaves the run green is listed, and the exit code is 1.
"""

import argparse
import ast
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, str(CHECKOUT / "verify.py")]
TARGETS = {"no cache": 20, "nothing changed": 2, "one edit": 4, "one edit, --watch": 1}


@dataclass(frozen=True)
class Sign:
    file: Path
    offset: int

    @contextmanager
    def swapped(self) -> Iterator[None]:
        original = self.file.read_bytes()
        other = b"-" if original[self.offset] == ord("+") else b"+"
        save(self.file, original[: self.offset] + other + original[self.offset + 1 :])
        try:
            yield
        finally:
            save(self.file, original)

    def __str__(self) -> str:
        text = self.file.read_bytes()
        line = text.count(b"\n", 0, self.offset)
        marked = text[: self.offset] + b">>" + text[self.offset :]
        place = f"{self.file.parent.name}/{self.file.name}:{line + 1}"
        return f"{place}: {marked.splitlines()[line].decode().strip()}"


def save(file: Path, content: bytes) -> None:
    draft = file.with_suffix(".draft")
    draft.write_bytes(content)
    draft.replace(file)


def signs(folder: Path) -> Iterator[Sign]:
    """Each + and − outside functions that draw figures and outside strings."""
    for file in sorted(folder.rglob("*.py")):
        if "figure" in file.stem or "figure" in file.parent.name:
            continue
        text = file.read_bytes()
        starts = [0, *(match.end() for match in re.finditer(b"\n", text))]
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                after = starts[node.left.end_lineno - 1] + node.left.end_col_offset
                gap = re.compile(rb"(?:[\s)]|#.*)*").match(text, after)
                yield Sign(file, gap.end())
            elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
                yield Sign(file, starts[node.lineno - 1] + node.col_offset)


def timed(command: list[str], folder: Path, codes: tuple[int, ...] = (0,)) -> float:
    start = time.perf_counter()
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode not in codes:
        sys.exit(f"{' '.join(command)} exited with {run.returncode}:\n{run.stdout}{run.stderr}")
    return time.perf_counter() - start


@contextmanager
def watching(folder: Path) -> Iterator[Iterator[dict | None]]:
    """The summary after each save, or None where the files did not load."""
    command = [*COMMAND, "--watch", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}

    def summaries(lines: Iterator[str]) -> Iterator[dict | None]:
        summary = None
        for line in lines:
            if line.startswith("{"):
                summary = json.loads(line)["summary"]
            elif line.startswith("Watching"):
                yield summary
                summary = None

    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            reports = summaries(process.stdout)
            next(reports)
            yield reports
        finally:
            process.terminate()


def measure(folder: Path, edits: list[Sign]) -> None:
    units: list[float] = []
    times: dict[str, list[float]] = {name: [] for name in TARGETS}

    def record(name: str, seconds: float) -> None:
        times[name].append(seconds)
        units.append(timed([sys.executable, "-c", "import sympy"], folder))

    record("no cache", timed(COMMAND, folder))
    half = len(edits) // 2
    for sign in edits[:half]:
        record("nothing changed", timed(COMMAND, folder))
        with sign.swapped():
            record("one edit", timed(COMMAND, folder, (0, 1, 2)))
    with watching(folder) as reports:
        time.sleep(4 * statistics.median(units))  # nobody saves before the workers have started
        for sign in edits[half:]:
            with sign.swapped():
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


def swap_each(folder: Path, edits: list[Sign]) -> int:
    timed(COMMAND, folder)
    unnoticed = 0
    with watching(folder) as reports:
        for sign in edits:
            with sign.swapped():
                summary = next(reports)
            next(reports)
            if summary and not any(summary[status] for status in ("fail", "undecided", "error")):
                unnoticed += 1
                print(f"still green: {sign}", flush=True)
    print(f"{len(edits) - unnoticed} of {len(edits)} swaps turned the run red")
    return int(unnoticed > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edits", type=int, default=9, help="edits to time, in each mode")
    parser.add_argument("--signs", type=int, metavar="N", help="swap N signs; 0 swaps them all")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(CHECKOUT / "derivations", folder / "derivations")
        edits = list(signs(folder / "derivations"))
        random.Random(arguments.seed).shuffle(edits)
        if arguments.signs is not None:
            return swap_each(folder, edits[: arguments.signs or None])
        measure(folder, edits[: 2 * arguments.edits])
    return 0


if __name__ == "__main__":
    sys.exit(main())
