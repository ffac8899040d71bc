"""The matrices of a sample, as tables that fit a screen. The JSON keeps their exact entries."""

import re
from decimal import Context, Decimal
from typing import NamedTuple

from rich.cells import cell_len

from stepcheck._report import wording
from stepcheck._report.screen import DIM, PLAIN, Screen

# Five columns of entries this long still fit in 80.
LONGEST_ENTRY = 12
ROUNDED_DIGITS = 5

_MATRIX = re.compile(r"\[\[(.*)\]\]")
_NUMBER = re.compile(r"(?<![\w.])(\d+)/(\d+)|\d+\.\d+(e[-+]\d+)?")


class Table(NamedTuple):
    rows: list[list[str]]
    sign: str  # "=", or "≈" if it is rounded


def table(text: str) -> Table | None:
    """The entries of a value that is written [[1, 2], [3, 4]]. None for any other value."""
    found = _MATRIX.fullmatch(text)
    if found is None:
        return None
    exact = [row.split(", ") for row in found[1].split("], [")]
    is_long = any(len(entry) > LONGEST_ENTRY for row in exact for entry in row)
    rows = [[_NUMBER.sub(_rounded, entry) for entry in row] for row in exact] if is_long else exact
    return Table([list(map(wording.value, row)) for row in rows], "=" if rows == exact else "≈")


def _rounded(number: re.Match[str]) -> str:
    top, bottom = (number[1], number[2]) if number[1] else (number[0], "1")
    return f"{Context(prec=ROUNDED_DIGITS).divide(Decimal(top), Decimal(bottom)):g}"


def show_table(screen: Screen, label: str, shown: Table, indent: int) -> None:
    """With its columns aligned, and `label` beside its first row."""
    label = screen.text(label)
    rows = [[screen.text(entry) for entry in row] for row in shown.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    fits = indent + cell_len(label) + sum(widths) + 2 * len(widths) <= screen.width
    for number, row in enumerate(rows):
        aligned = (entry.rjust(width) for entry, width in zip(row, widths, strict=True))
        entries = "  ".join(aligned) if fits else ", ".join(row)
        left, right = _brackets(number, len(rows)) if fits and screen.unicode else ("[", "]")
        screen.say(
            (" " * cell_len(label) if number else label, DIM),
            (left + entries + right, PLAIN),
            indent=indent,
            hang=cell_len(label) + 1,
        )


def _brackets(row: int, rows: int) -> tuple[str, str]:
    if rows == 1:
        return "[", "]"
    return ("⎡", "⎤") if row == 0 else ("⎣", "⎦") if row == rows - 1 else ("⎢", "⎥")
