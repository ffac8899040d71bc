"""Write a layout in LaTeX."""

import re

from stepcheck._typeset import boxes as b
from stepcheck._typeset.boxes import Box, Level
from stepcheck._typeset.notation import filled, level_of

_FENCES = {"⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_FENCES |= {"{": r"\{", "}": r"\}"}


def stacked_level(box: Box) -> Level:
    """How tightly `box` holds together where fractions and roots have bars."""
    match box:
        case b.Phrase():
            return Level.PHRASE
        case b.Terms():
            return Level.SUM
        case b.Operator() | b.Cases():
            return Level.OPEN
        case b.Derivative():
            on_bar = stacked_level(box.body) is Level.ATOM and not box.total
            return Level.PRODUCT if on_bar else Level.OPEN
        case b.Product():
            return Level.OPEN if stacked_level(box.factors[-1]) is Level.OPEN else Level.PRODUCT
        case b.Fraction() | b.Root():
            return Level.ROOT
        case b.Power():
            return Level.POWER
        case b.Postfix():
            return Level.ATOM if "'" in box.mark else Level.POWER
        case b.Notation():
            return level_of(box.text)
    return Level.ATOM


def is_tall(box: Box) -> bool:
    """Whether it is more than one line high, and so is too much for an exponent."""
    match box:
        case b.Fraction():
            return not isinstance(box.bottom, b.Glyph) or is_tall(box.top)
        case b.Terms():
            return any(is_tall(term) for _, term in box.terms)
        case b.Product():
            return any(map(is_tall, box.factors))
        case b.Power():
            return is_tall(box.base)
        case b.Root():
            return is_tall(box.body)
    return isinstance(box, b.Operator | b.Cases | b.Grid | b.Derivative)


def starts_with_number(box: Box) -> bool:
    """After another factor, such a one needs a dot: 2·3ⁿ, and not 23ⁿ."""
    while isinstance(box, b.Power | b.Postfix | b.Fraction):
        box = box.top if isinstance(box, b.Fraction) else box.base
    return isinstance(box, b.Glyph) and box.text[:1].isdigit()


def tex(box: Box, needed: Level = Level.PHRASE, small: bool = False) -> str:
    """`box` in LaTeX, in brackets if it holds together less than `needed`."""
    written = _written(box, small)
    return written if stacked_level(box) >= needed else _fenced("()", written)


def _fenced(fences: str, inside: str) -> str:
    left, right = (_FENCES.get(fence, fence) for fence in fences)
    return rf"\left{left}{inside}\right{right}"


def _list(items: tuple[Box, ...], small: bool) -> str:
    return ", ".join(tex(item, small=small) for item in items)


def _written(box: Box, small: bool) -> str:
    match box:
        case b.Glyph():
            return box.latex
        case b.Terms():
            signed = [
                (" - " if minus else " + ") + tex(t, Level.OPEN, small) for minus, t in box.terms
            ]
            return ("-" if box.terms[0][0] else "") + "".join(signed)[3:]
        case b.Product():
            return _product(box.factors, small)
        case b.Fraction() if small and not is_tall(box):
            return f"{tex(box.top, Level.PRODUCT, small)}/{tex(box.bottom)}"
        case b.Fraction():
            return rf"\frac{{{tex(box.top, small=small)}}}{{{tex(box.bottom, small=small)}}}"
        case b.Binomial():
            return rf"\binom{{{tex(box.top)}}}{{{tex(box.bottom)}}}"
        case b.Power() if box.base is b.E and is_tall(box.exponent):
            return r"\exp" + _fenced("()", tex(box.exponent))
        case b.Power():
            return f"{tex(box.base, Level.ATOM, small)}^{{{tex(box.exponent, small=True)}}}"
        case b.Indexed():
            base = tex(box.base, Level.ATOM, small)
            base = f"{{{base}}}" if isinstance(box.base, b.Indexed | b.Notation) else base
            return f"{base}_{{{_list(box.indices, True)}}}"
        case b.Postfix():
            return f"{{{tex(box.base, Level.ATOM, small)}{box.mark}}}"
        case b.Root():
            return rf"\sqrt{{{tex(box.body, small=small)}}}"
        case b.Fenced():
            return _fenced(box.fences, _list(box.items, small))
        case b.Call():
            return tex(box.name) + _fenced(box.fences, _list(box.arguments, small))
        case b.Operator():
            return _operator(box)
        case b.Derivative():
            order = f"^{{{tex(box.order, small=True)}}}" if box.order else ""
            d = r"\mathrm{d}" if box.total else r"\partial"
            bottom = rf"{d} {tex(box.variable, Level.ATOM)}{order}"
            if stacked_level(box) is Level.PRODUCT:
                return rf"\frac{{{d}{order} {tex(box.body)}}}{{{bottom}}}"
            return rf"\frac{{{d}{order}}}{{{bottom}}}" + _fenced("[]", tex(box.body))
        case b.Cases():
            rows = [
                tex(value) + (rf" & \text{{if }} {tex(case)}" if case else r" & \text{otherwise}")
                for value, case in box.rows
            ]
            return _environment("cases", rows)
        case b.Grid():
            return _environment("pmatrix", [" & ".join(map(tex, row)) for row in box.rows])
        case b.Notation():
            return filled(_growing(box.latex), box, lambda *argument: f" {tex(*argument)}")
        case b.Phrase():
            return "".join(tex(item, small=small) for item in box.items)


def _growing(template: str) -> str:
    """A notation's brackets must grow with what is put between them."""
    template = re.sub(r"\[(#\d+)\]$", r"\\left[\1\\right]", template)
    return re.sub(r"(?<!\\left)\(([^()]*#[^()]*)(?<!\\right)\)", r"\\left(\1\\right)", template)


def _environment(name: str, rows: list[str]) -> str:
    return rf"\begin{{{name}}} " + r" \\ ".join(rows) + rf" \end{{{name}}}"


def _is_call(box: Box) -> bool:
    is_exp = isinstance(box, b.Power) and box.base is b.E and is_tall(box.exponent)
    return is_exp or isinstance(box, b.Call)


def _product(factors: tuple[Box, ...], small: bool) -> str:
    written = ""
    for i, factor in enumerate(factors):
        reaches_on = i == len(factors) - 1 and stacked_level(factor) is Level.OPEN
        if i and starts_with_number(factor):
            written += r" \cdot "
        elif i:
            spaced = _is_call(factor) or _is_call(factors[i - 1])
            written += r" \, " if spaced else " "
        # A slash in a script would take in the factors after it.
        slashed = small and not isinstance(factor, b.Fraction)
        written += tex(factor, Level.OPEN if reaches_on else Level.PRODUCT, slashed)
    return written


def _operator(box: b.Operator) -> str:
    variable, body = tex(box.variable), tex(box.body, Level.OPEN)
    lower, upper = (tex(end, small=True) if end else "" for end in (box.lower, box.upper))
    if box.kind == "lim":
        assert box.lower is not None
        target = f"{tex(box.lower, Level.ATOM)}^{{{box.side}}}" if box.side else lower
        return rf"\lim_{{{variable} \to {target}}} {body}"
    if box.kind in ("max", "min", "extr"):
        name = r"\operatorname{extr}" if box.kind == "extr" else rf"\{box.kind}"
        return rf"{name}_{{{tex(box.variable, small=True)}}} \, {body}"
    if box.kind == "formal":
        return rf"\int {variable} \, {body}"
    if box.kind in ("sum", "prod") and not upper:
        below = f"{variable} < {lower}" if lower else variable
        return rf"\{box.kind}_{{{below}}} {body}"
    if box.kind in ("sum", "prod"):
        return rf"\{box.kind}_{{{variable} = {lower}}}^{{{upper}}} {body}"
    head = r"\int" + (f"_{{{lower}}}" if lower else "") + (f"^{{{upper}}}" if upper else "")
    if box.kind == "gauss":
        return rf"{head} \mathrm{{D}}{variable}" + ("" if box.body == b.ONE else rf" \, {body}")
    return rf"{head} {body} \, \mathrm{{d}}{variable}"
