"""Regenerate the README's pictures from real runs: python docs/images/make.py

It needs the `dev` extra, and Chromium on the PATH.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
COLUMNS = 100
COLOURS = 256  # enough for text and curves, and much smaller
SCALE = 1.5
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]

# The typo that the picture of the report shows: 2k for 2(k − 1) in (55).
RIGHT, WRONG = "- 2 * (k - 1) * Psi1(k)", "- 2 * k * Psi1(k)"
REPORTED = ["eq5[2-57]"]
TERMINAL = """<body style="margin: 0; background: #15181d">
<pre style="margin: 0; padding: 20px 24px; width: fit-content;
color: #e4e7eb; font: 14px/1.45 'DejaVu Sans Mono', monospace">{code}</pre>"""


def stepcheck(*arguments: str, folder: Path, expected: int) -> str:
    environment = os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(COLUMNS), "NO_COLOR": ""}
    run = subprocess.run(
        [sys.executable, "-m", "stepcheck", *arguments],
        cwd=folder,
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    if run.returncode != expected:
        sys.exit(f"stepcheck {' '.join(arguments)} exited with {run.returncode}:\n{run.stdout}")
    return run.stdout


def save(name: str, *shots: bytes) -> None:
    """The screenshots side by side."""
    parts = [Image.open(io.BytesIO(shot)).convert("RGB") for shot in shots]
    whole = Image.new("RGB", (sum(part.width for part in parts), parts[0].height))
    for number, part in enumerate(parts):
        whole.paste(part, (sum(other.width for other in parts[:number]), 0))
    whole.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(HERE / name, optimize=True)


def report(page: Page, folder: Path) -> None:
    shutil.copytree(ROOT / "derivations", folder / "derivations")
    source = folder / "derivations" / "separability" / "moments.py"
    source.write_text(source.read_text("utf-8").replace(RIGHT, WRONG, 1), "utf-8")
    console = Console(record=True, file=io.StringIO(), width=COLUMNS)
    console.print(Text.from_ansi(stepcheck(*REPORTED, folder=folder, expected=1).rstrip()))
    page.set_content(console.export_html(theme=MONOKAI, code_format=TERMINAL, inline_styles=True))
    save("report.png", page.locator("pre").screenshot())


def lesson(page: Page, folder: Path) -> None:
    stepcheck("html", "lesson", "gardner", folder=folder, expected=0)
    page.set_viewport_size({"width": 720, "height": 720})
    shots = []
    for dark, step in enumerate(["gardner.capacity", "gardner.transition"]):
        page.emulate_media(color_scheme="dark" if dark else "light")
        page.goto((folder / "lesson" / "gardner.html").as_uri())
        page.evaluate("document.fonts.ready")
        page.get_by_text("Unfold every proof").click()
        page.locator(f'[id="{step}"] header').first.evaluate("node => node.scrollIntoView()")
        shots.append(page.screenshot())
    save("lesson.png", *shots)


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on the PATH.")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        for picture in (report, lesson):
            with tempfile.TemporaryDirectory() as folder:
                picture(browser.new_page(device_scale_factor=SCALE), Path(folder))


if __name__ == "__main__":
    main()
