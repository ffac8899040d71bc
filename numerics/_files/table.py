"""Reads CSV and TSV files."""

import json
from operator import itemgetter

import numpy as np

from numerics._empirical.data import MAX_DIMENSION, MAX_VALUES
from numerics._errors import InputError
from numerics._files import spelling
from numerics._files.dataset import Dataset, Request, choose_classes, class_name
from numerics._files.layout import Layout, column_index, find_layout, rows_of

# What pandas, R and people call a column that only identifies the row.
_IDENTIFIERS = frozenset(["", "#", "id", "index", "unnamed: 0"])
# In fewer rows, a real measurement may well count upwards.
_COUNTING_ROWS = 8


def read_table(content: bytes, request: Request) -> Dataset:
    # Only names and labels need more than ASCII, and escapes keep different ones different.
    text = content.decode(json.detect_encoding(content), "backslashreplace").removesuffix("\x1a")
    if spelling.JOINT in text:
        raise InputError("This is not a text, .npz or IDX file. Save the table as CSV.")
    layout = find_layout(text, request)
    columns, notes = _coordinates(layout, request)
    if len(columns) > MAX_DIMENSION:
        raise InputError(
            f"The table has {len(columns):,} coordinates; the limit is {MAX_DIMENSION:,}. "
            "Use fewer columns."
        )
    lines, names, joined = _collect(text, layout, columns, request)
    source = layout.column(layout.label)
    classes, signs, left_out = choose_classes(names, request, source, lambda i: f"line {lines[i]}")
    kept = np.flatnonzero(signs)
    points = spelling.to_floats(
        joined,
        request.decimal,
        dot_is_usual=layout.delimiter != ";",
        place=lambda row, column: f"Line {lines[kept[row]]}, {layout.column(columns[column])},",
    )
    if len(points) >= _COUNTING_ROWS:
        notes += [
            f"The values in {layout.column(columns[index])} count the rows, and were used as a "
            "coordinate; --ignore leaves a column out."
            for index in np.flatnonzero((np.diff(points, axis=0) == 1).all(axis=0))
        ]
    notes = [*layout.notes, *notes, *left_out]
    return Dataset(spelling.as_written(points), signs[kept], classes, source, tuple(notes))


def _coordinates(layout: Layout, request: Request) -> tuple[list[int], list[str]]:
    ignored = {column_index(choice, layout.names, layout.width) for choice in request.ignore}
    columns = [i for i in range(layout.width) if i != layout.label and i not in ignored]
    notes = []
    if columns[:1] == [0] and layout.names and layout.names[0].casefold() in _IDENTIFIERS:
        notes.append(f"Left out {layout.column(columns.pop(0))}, which identifies the rows.")
    if not columns:
        raise InputError("No column is left for the coordinates. Check --label and --ignore.")
    return columns, notes


def _collect(
    text: str, layout: Layout, columns: list[int], request: Request
) -> tuple[list[int], list[str], list[str]]:
    """Every row's line and label, and the coordinates of the rows in the classes asked for."""
    wanted = {class_name(name) for name in request.classes or ()}
    # The label keeps the result a tuple when there is a single coordinate.
    pick = itemgetter(*columns, layout.label)
    lines, names, joined = [], [], []
    for row in rows_of(text, layout.delimiter):
        cells = row.cells
        if row.line < layout.first_line or (
            cells[0].startswith("# ") and len(cells) < layout.width
        ):
            continue
        if cells == layout.names:
            raise InputError(f"Line {row.line} repeats the header. Delete it.")
        if len(cells) > layout.width or len(cells) < layout.width - 1:
            raise InputError(
                f"Line {row.line} ends after column {len(cells)}, but the table has {layout.width} "
                "columns. Look for a missing value or a stray delimiter, or delete the line."
            )
        cells = cells + [""] * (layout.width - len(cells))
        lines.append(row.line)
        names.append(class_name(cells[layout.label]))
        if not wanted or names[-1] in wanted:
            joined.append(spelling.JOINT.join(pick(cells)[:-1]))
        if len(joined) * len(columns) > MAX_VALUES:
            raise InputError(
                f"By line {row.line} the table is past the limit of {MAX_VALUES:,} values. "
                "Keep two classes with --classes A B, or use a sample of the rows."
            )
    return lines, names, joined
