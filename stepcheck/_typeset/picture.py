"""Set a layout out in two dimensions, for a terminal with Unicode."""

from dataclasses import dataclass

from rich.cells import cell_len

from stepcheck._typeset import boxes as b
from stepcheck._typeset.boxes import Box, Level
from stepcheck._typeset.line import SIGNS, UNICODE, Line, gap, primes, script
from stepcheck._typeset.tex import is_tall, stacked_level, starts_with_number

# A formula that is wider is broken before a relation or a sign. It leaves a margin in 80 columns.
WIDTH = 68
# A left side up to this wide does not get a line to itself.
SHORT_SIDE = 12

_SMALL = Line(unicode=True, tight=True)
# The top, the middle and the bottom of each tall fence.
_TALL = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎪⎩", "}": "⎫⎪⎭", "|": "│││"}
_TALL |= {"⌊": "⎢⎢⎣", "⌋": "⎥⎥⎦", "⌈": "⎡⎢⎢", "⌉": "⎤⎥⎥"}


@dataclass(frozen=True)
class _Picture:
    rows: tuple[str, ...]  # all of one width
    baseline: int = 0

    @property
    def width(self) -> int:
        return cell_len(self.rows[0])


def draw(box: Box) -> str:
    """`box` in two dimensions."""
    lines: list[list[_Picture]] = [[]]
    for side in _sides(box):
        for number, piece in enumerate(side):
            # A side that does not fit on this line starts a new one, with its relation.
            coming = piece.width if number else sum(p.width for p in side)
            used = sum(p.width for p in lines[-1])
            if used > (0 if number else SHORT_SIDE) and used + coming > WIDTH:
                lines.append([_text("    " if number else "  ")])
            lines[-1].append(piece)
    drawn = ["\n".join(row.rstrip() for row in _beside(*line).rows) for line in lines]
    return ("\n\n" if any("\n" in line for line in drawn) else "\n").join(drawn)


def _breakable(box: Box) -> list[_Picture]:
    """The pieces of `box`, each beginning with its sign or relation."""
    if isinstance(box, b.Terms):
        signs = [" − " if minus else " + " for minus, _ in box.terms]
        terms = [_picture(term, Level.OPEN) for _, term in box.terms]
        signs[0] = "" if not box.terms[0][0] else "−" if len(terms[0].rows) == 1 else "− "
        return [_beside(_text(sign), term) for sign, term in zip(signs, terms, strict=True)]
    if isinstance(box, b.Phrase):
        return [piece for side in _sides(box) for piece in side]
    return [_picture(box)]


def _sides(box: Box) -> list[list[_Picture]]:
    """The pieces of `box`, grouped by the relations and words between them."""
    sides: list[list[_Picture]] = []
    waiting = _text("")
    for item in box.items if isinstance(box, b.Phrase) else [box]:
        if isinstance(item, b.Glyph) and item.text.endswith(" "):
            waiting = _beside(waiting, _text(item.text))
        else:
            first, *rest = _breakable(item)
            sides.append([_beside(waiting, first), *rest])
            waiting = _text("")
    return sides


def _text(text: str) -> _Picture:
    return _Picture((text,))


def _beside(*pictures: _Picture) -> _Picture:
    above = max(p.baseline for p in pictures)
    height = above + max(len(p.rows) - p.baseline for p in pictures)
    columns = []
    for picture in pictures:
        blank = [" " * picture.width]
        rows = blank * (above - picture.baseline) + list(picture.rows)
        columns.append(rows + blank * (height - len(rows)))
    return _Picture(tuple(map("".join, zip(*columns, strict=True))), above)


def _stack(rows: list[str], baseline: int, centred: bool = True) -> _Picture:
    full = max(map(cell_len, rows))
    lefts = [(full - cell_len(row)) // 2 if centred else 0 for row in rows]
    padded = [
        " " * n + row + " " * (full - n - cell_len(row)) for n, row in zip(lefts, rows, strict=True)
    ]
    return _Picture(tuple(padded), baseline)


def _fence(fence: str, inside: _Picture) -> _Picture:
    if len(inside.rows) == 1:
        return _text(fence)
    top, middle, bottom = tuple(_TALL[fence])
    rows = [top, *middle * (len(inside.rows) - 2), bottom]
    if fence == "{" and len(rows) > 2:
        rows[len(rows) // 2] = "⎨"
    return _Picture(tuple(rows), inside.baseline)


def _fenced(fences: str, inside: _Picture) -> _Picture:
    return _beside(_fence(fences[0], inside), inside, _fence(fences[1], inside))


def _list(items: tuple[Box, ...]) -> _Picture:
    return _picture(b.joined(list(items), b.COMMA)) if items else _text("")


def _over(top: _Picture, bottom: _Picture) -> _Picture:
    nested = len(top.rows) + len(bottom.rows) > 2
    bar = "─" * (max(top.width, bottom.width) + 2 * nested)
    return _stack([*top.rows, bar, *bottom.rows], len(top.rows))


def _picture(box: Box, needed: Level = Level.PHRASE) -> _Picture:
    picture = _drawn(box)
    return picture if stacked_level(box) >= needed else _fenced("()", picture)


def _drawn(box: Box) -> _Picture:
    match box:
        case b.Terms() | b.Phrase():
            return _beside(*_breakable(box))
        case b.Product():
            return _product(box.factors)
        case b.Fraction() if len(UNICODE.show(box)) > 1:
            return _over(_picture(box.top), _picture(box.bottom))
        case b.Binomial():
            rows = [UNICODE.show(box.top), "", UNICODE.show(box.bottom)]
            return _fenced("()", _stack(rows, 1))
        case b.Power():
            return _power(box)
        case b.Indexed() if len((base := _picture(box.base, Level.ATOM)).rows) > 1:
            index = ", ".join(map(_SMALL.show, box.indices))
            return _beside(base, _Picture((index,), base.baseline + 1 - len(base.rows)))
        case b.Postfix():
            return _beside(_picture(box.base, Level.ATOM), _text(primes(box.mark)))
        case b.Root() if not isinstance(box.body, b.Glyph):
            body = _picture(box.body)
            rows = [" " + "_" * body.width, *("│" + row for row in body.rows[:-1])]
            return _Picture((*rows, "√" + body.rows[-1]), body.baseline + 1)
        case b.Fenced():
            return _fenced(box.fences, _list(box.items))
        case b.Call():
            return _beside(_picture(box.name), _fenced(box.fences, _list(box.arguments)))
        case b.Operator():
            return _operator(box)
        case b.Derivative():
            order = script("^", _SMALL.show(box.order)) if box.order else ""
            d = "d" if box.total else "∂"
            bottom = _text(f"{d}{UNICODE.show(box.variable, Level.ATOM)}{order}")
            if stacked_level(box) is Level.PRODUCT:
                return _over(_beside(_text(d + order), _picture(box.body)), bottom)
            return _beside(_over(_text(d + order), bottom), _fenced("[]", _picture(box.body)))
        case b.Cases():
            table = _table(
                [
                    (value, b.Phrase((b.words("if "), case)) if case else b.words("otherwise"))
                    for value, case in box.rows
                ]
            )
            return _beside(_fence("{", table), _text(" "), table)
        case b.Grid() if box.rows and box.rows[0]:
            return _fenced("[]", _table(list(box.rows)))
    return _text(UNICODE.show(box))


def _table(rows: list[tuple[Box, ...]]) -> _Picture:
    cells = [[_picture(cell) for cell in row] for row in rows]
    widths = [max(cell.width for cell in column) + 2 for column in zip(*cells, strict=True)]
    widths[-1] -= 2
    tall = any(len(cell.rows) > 1 for row in cells for cell in row)
    lines: list[str] = []
    for row in cells:
        padded = [_beside(c, _text(" " * (w - c.width))) for c, w in zip(row, widths, strict=True)]
        lines += [*([""] if tall and lines else []), *_beside(*padded).rows]
    return _stack(lines, len(lines) // 2, centred=False)


def _product(factors: tuple[Box, ...]) -> _Picture:
    pieces: list[_Picture] = []
    for i, factor in enumerate(factors):
        reaches_on = i == len(factors) - 1 and stacked_level(factor) is Level.OPEN
        picture = _picture(factor, Level.OPEN if reaches_on else Level.PRODUCT)
        if i and len(picture.rows) == len(pieces[-1].rows) == 1:
            pieces.append(_text(gap(factors[i - 1], pieces[-1].rows[0], factor, picture.rows[0])))
        elif i:
            pieces.append(_text(" · " if starts_with_number(factor) else " "))
        pieces.append(picture)
    return _beside(*pieces)


def _power(box: b.Power) -> _Picture:
    base, exponent = _picture(box.base, Level.ATOM), _SMALL.show(box.exponent)
    # On one line, a ½ in front has become (1/2).
    if box.base is b.E and (is_tall(box.exponent) or "(1/2)" in exponent):
        return _beside(_text("exp"), _fenced("()", _picture(box.exponent)))
    small = script("^", exponent)
    if not small.startswith("^"):
        return _beside(base, _Picture((small,), base.baseline))
    return _beside(base, _Picture((exponent,), base.baseline + 1))


def _operator(box: b.Operator) -> _Picture:
    variable, body = UNICODE.show(box.variable), _picture(box.body, Level.OPEN)
    lower, upper = UNICODE.ends(box)
    if box.kind == "lim":
        return _beside(_stack(["lim", f"{variable}→{lower}"], 0), _text(" "), body)
    if box.kind in ("max", "min", "extr"):
        return _beside(_stack([box.kind, _SMALL.show(box.variable)], 0), _text(" "), body)
    if box.kind in ("sum", "prod"):
        below = f"{variable}{'=' if upper else '<'}{lower}" if lower else variable
        rows = [upper, SIGNS[box.kind], below]
        return _beside(_stack(rows, 1), _text(" "), body)
    sign = _stack([f"⌠{upper}", "⎮", f"⌡{lower}"], 1, centred=False)
    if box.kind == "formal":
        return _beside(sign, _text(f" {variable} "), body)
    if box.kind == "int":
        return _beside(sign, _text(" "), body, _text(f" d{variable}"))
    return _beside(sign, _text(f" D{variable} "), _text("") if box.body == b.ONE else body)
