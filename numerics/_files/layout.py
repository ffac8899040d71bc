"""Finds the table in a text file: its delimiter, its header and its first row of data."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from numerics._errors import InputError
from numerics._files.dataset import MISSING, Request, quoted, some_of
from numerics._files.spelling import is_number

# In this order, because a file with semicolons or tabs may have commas in its numbers.
_DELIMITERS = "\t;|, "
# Enough rows for the data to outnumber any titles above them.
_SAMPLE_ROWS = 200
_LABEL_NAMES = frozenset(["label", "labels", "class", "target"])
_ABSENT = MISSING - {""}
# With fewer columns, 0, 1 or 1, 2 in the first row is as likely to be data.
_NUMBERED_COLUMNS = 3


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]  # stripped, and without empty ones at the end


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    names: list[str]  # empty without a header
    label: int
    first_line: int
    notes: list[str]

    def column(self, index: int) -> str:
        named = self.names and self.names[index]
        return f"column {index + 1}" + (f" ({quoted(self.names[index])})" if named else "")


def rows_of(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not blank."""
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            cells = list(map(str.strip, raw))
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > line and any(
                cell.count(delimiter) > 1 and "\n" in cell for cell in cells
            ):
                raise csv.Error
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line} has a cell that does not end. Look for a stray quotation mark."
        ) from None


def find_layout(text: str, request: Request) -> Layout:
    delimiter, sample = _delimiter(text)
    lengths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    width = max(lengths, key=lambda length: (lengths[length], length))
    start = _first_data_row(sample, width, request)
    above, body = sample[:start], sample[start:]
    header = _header(above, width, request)
    names = [] if header is None else _column_names(header, body, width)
    width = len(names) or width
    label = _label_column(names, width, request)
    # A damaged first row of data must be reported as one, not pass for a title or a header.
    labels = {row.cells[label] for row in body if len(row.cells) > label}
    for index, row in enumerate(above):
        if row is header and (request.header or any(row.cells == later.cells for later in body)):
            continue
        below_header = header is not None and row.line > header.line
        if (len(row.cells) == width and row.cells[label] in labels) or (
            below_header and any(is_number(cell) or cell.lower() in _ABSENT for cell in row.cells)
        ):
            above, body, names = above[:index], [row], names if below_header else []
            break
    skipped = [str(row.line) for row in above if row is not header]
    notes = [f"Lines above the data that were skipped: {some_of(skipped)}."] if skipped else []
    return Layout(delimiter, width, names, label, body[0].line, notes)


def _header(above: list[Row], width: int, request: Request) -> Row | None:
    """Of a title, a row of names and a row of units, the names."""

    def merit(row: Row) -> tuple[bool, bool, int]:
        labelled = any(cell.casefold() in _LABEL_NAMES for cell in row.cells)
        return _names(row, request.label), labelled, min(len(set(row.cells) - {""}), width)

    wide = [row for row in above if len(row.cells) >= max(width - 1, 2)]
    return max(wide or (above[-1:] if request.header else []), key=merit, default=None)


def _column_names(header: Row, body: list[Row], width: int) -> list[str]:
    # numpy.savetxt writes its header as a comment.
    names = [header.cells[0].lstrip("# ") or header.cells[0], *header.cells[1:]]
    if names[0] == "#" and len(names) == width + 1:
        del names[0]
    if len(names) == width - 1 and _counts_rows(body):
        # R writes no name above its row numbers.
        names.insert(0, "")
    return names + [""] * (width - len(names))


def column_index(choice: str, names: Sequence[str], width: int) -> int:
    """The column with this name, or with this number counting from 1 (or from −1, the last)."""
    for same in (str.strip, str.casefold):
        matches = [index for index, name in enumerate(names) if same(name) == same(choice)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"Several columns are named {quoted(choice)}. Give its number instead."
            )
    if re.fullmatch(r"-?[0-9]{1,9}", choice) and 1 <= abs(int(choice)) <= width:
        return int(choice) - 1 if int(choice) > 0 else width + int(choice)
    known = f", or one of {some_of([quoted(name) for name in names])}" if names else ""
    raise InputError(
        f"There is no column {quoted(choice)}. Give a number from 1 to {width}{known}."
    )


def _delimiter(text: str) -> tuple[str, list[Row]]:
    problem = None
    for delimiter in _DELIMITERS:
        try:
            sample = list(islice(rows_of(text, delimiter), _SAMPLE_ROWS))
        except InputError as error:
            problem = problem or error
            continue
        if not sample:
            raise InputError("The file is empty.")
        uncommented = [row for row in sample if not row.cells[0].startswith("#")]
        splits = 2 * sum(len(row.cells) > 1 for row in uncommented) > len(uncommented)
        if splits and (problem is None or delimiter != " "):
            return delimiter, sample
    raise problem or InputError(
        "Most lines have a single column. A table needs coordinates and a label on each line, "
        "separated by commas, semicolons or tabs."
    )


def _names(row: Row, label: str | None) -> bool:
    return label is not None and not is_number(label) and len(row.cells) > 1 and label in row.cells


def _first_data_row(sample: list[Row], width: int, request: Request) -> int:
    if request.header is False:
        return 0
    numbers = [{i for i, cell in enumerate(row.cells) if is_number(cell)} for row in sample]
    often = Counter(index for found in numbers for index in found)
    numeric = {index for index, count in often.items() if 2 * count >= max(often.values())}
    like_data = [
        index
        for index, (row, found) in enumerate(zip(sample, numbers, strict=True))
        if len(row.cells) > 1
        and 2 * len(found & numeric) >= max(len(numeric), 1)
        and not row.cells[0].startswith("#")
    ]
    start = min(like_data, default=len(sample))
    full = next((index for index in like_data if len(sample[index].cells) >= width), start)
    if any(len(sample[i].cells) >= width and not numbers[i] for i in range(start, full)):
        # A title such as "Results, 2024" has a number in it, but a header follows.
        start = full
    titles_only = all(len(row.cells) < max(width - 1, 2) for row in sample[:start])
    if start < len(sample) and titles_only:
        # Names that are numbers, such as years or pixel positions, look like data.
        first = sample[start]
        worded = any(cell.casefold() in _LABEL_NAMES for cell in first.cells)
        unique = all(row.cells[-1] != first.cells[-1] for row in sample[start + 1 :])
        if request.header or (unique and worded) or _names(first, request.label):
            start += 1
        elif _is_numbering(first.cells):
            raise InputError(
                f"Line {first.line} could be data, or the numbers of the columns. "
                "Pass --header or --no-header."
            )
    if start == len(sample):
        raise InputError("No line has numbers in it. A table needs coordinates and a label.")
    return start


def _is_numbering(cells: list[str]) -> bool:
    filled = cells[1:] if not cells[0] else cells
    return len(filled) >= _NUMBERED_COLUMNS and any(
        filled == [str(number) for number in range(first, first + len(filled))] for first in (0, 1)
    )


def _counts_rows(rows: list[Row]) -> bool:
    numbers = [int(row.cells[0]) for row in rows if re.fullmatch("[0-9]{1,9}", row.cells[0])]
    return len(numbers) == len(rows) and numbers == sorted(set(numbers))


def _label_column(names: list[str], width: int, request: Request) -> int:
    if request.label is not None:
        return column_index(request.label, names, width)
    ignored = {column_index(choice, names, width) for choice in request.ignore}
    left = [index for index in range(width) if index not in ignored]
    named = [index for index in left if names and names[index].casefold() in _LABEL_NAMES]
    if len(named) > 1:
        raise InputError(
            f"The labels could be in {some_of([quoted(names[index]) for index in named])}. "
            "Choose with --label."
        )
    return named[0] if named else max(left, default=0)
