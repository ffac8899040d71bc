"""The cost of one step, in CPU time and memory, in generated derivations of 200 and 2,000 steps.

    python benchmarks/scaling.py [SIZE ...]

Every tenth step is a definition. The others are identities and bounds about it, and each rests
on the step before, so the dependency graph is as deep as it can be.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

VERIFY = Path(__file__).resolve().parents[1] / "verify.py"
STEPS_IN_A_FILE = 100
HEAD = """\
from sympy import Symbol
from stepcheck import Derivation, quantity
x = Symbol("x", real=True)
paper = Derivation("long").section("{section}", "Part {section}")
"""


def step(k: int) -> str:
    base, rests = k - k % 10 + 1, f'rests_on="eq{k - 1}"' if k else ""
    if k % 10 == 0:
        return f'f = quantity("f{k}")\npaper.define("eq{k}", f(x), (x + {base})**2, {rests})'
    if k % 3 == 0:
        return f'paper.claim("eq{k}", f(x) + {k}, ">=", {k}, {rests})'
    right = f"x**2 + {2 * base + k}*x + {base**2}"
    return f'paper.claim("eq{k}", f(x) + {k}*x, "==", {right}, {rests})'


def write(folder: Path, size: int) -> None:
    folder.mkdir()
    for first in range(0, size, STEPS_IN_A_FILE):
        steps = map(step, range(first, min(first + STEPS_IN_A_FILE, size)))
        text = HEAD.format(section=first // STEPS_IN_A_FILE + 1) + "\n".join(steps)
        (folder / f"part{first}.py").write_text(text, "utf-8")


def cpu_of_children() -> float:
    """POSIX only: Windows does not account for processes that have ended."""
    return os.times().children_user + os.times().children_system


def run(folder: Path, size: int) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in bytes, of all processes together."""
    start, peak = cpu_of_children(), 0
    with (folder / "report.json").open("w+", encoding="utf-8") as output:
        process = subprocess.Popen([sys.executable, VERIFY, "--json"], cwd=folder, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                main = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_info().rss for p in (main, *main.children())))
            time.sleep(0.1)
        seconds = cpu_of_children() - start
        output.seek(0)
        if process.returncode or len(json.load(output)["steps"]) != size:
            sys.exit(f"The derivation of {size} steps did not pass.")
    return seconds, peak


def main() -> None:
    print(f"{'steps':>6}{'no cache':>16}{'nothing changed':>18}{'peak memory':>16}")
    for size in map(int, sys.argv[1:] or (200, 2000)):
        with tempfile.TemporaryDirectory() as name:
            write(Path(name, "derivations"), size)
            (cold, peak), (warm, _) = run(Path(name), size), run(Path(name), size)
        print(
            f"{size:6}{1000 * cold / size:8.1f} ms/step{1000 * warm / size:10.2f} ms/step"
            f"{peak / size / 1000:8.0f} kB/step"
        )


if __name__ == "__main__":
    main()
