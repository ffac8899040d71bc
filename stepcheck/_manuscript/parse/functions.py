"""Named functions, and how much of what follows them is their argument."""

import sympy
from sympy import Expr, S

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.cursor import Convention, Cursor, ambiguous, is_operator, is_simple
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.syntax import Item
from stepcheck._manuscript.parse.usage import is_bracket, letters_in
from stepcheck._manuscript.tex.limits import Unreadable

_LOGARITHMS = ("log", "ln")
_COUNTS = v.INDEX_LETTERS | {"N"}
_RATES = ("omega", "beta", "gamma", "kappa", "lambda", "pi", "k", "n")


def function(reader: Reader, item: Item, cursor: Cursor) -> Expr:
    """The function just taken, applied."""
    name = item.text
    if any(script.kind != "power" for script in item.scripts):
        raise Unreadable(f"a mark on {name} is not read")
    if item.subscript and name != "log":
        raise Unreadable(f"{name} with a subscript is not read")
    exponent = None if item.power is None else reader.run(item.power)
    following = cursor.peek()
    if following is None or following.kind in ("SIGN", "TIMES", "SLASH"):
        raise ambiguous(f"{name} has no argument", "bracket its argument")
    if (
        following.is_plain("fence", "[")
        and is_bracket(cursor.peek(1))
        and len(following.parts[0]) == 1
        and exponent is None
    ):  # the physics package's \sin[2](x)
        exponent = reader.run(cursor.take().parts[0])
    inverse = exponent is S.NegativeOne
    if inverse and name not in v.INVERSES:
        raise ambiguous(f"{name}^{{-1}} may be an inverse or a reciprocal", r"write \frac")
    applied = v.FUNCTIONS[name]
    if inverse and not reader.departs_from(Convention.RECIPROCAL):
        applied, exponent = v.INVERSES[name], None

    def at(*arguments: Expr) -> Expr:
        if (len(arguments) > 1) != (name in ("min", "max")):
            raise Unreadable(f"{name} is not read with this number of arguments")
        value = _in_base(reader, item, written.apply(applied, *arguments))
        return value if exponent is None else written.power(value, exponent)

    bracket = cursor.peek()
    if bracket is None or not (is_bracket(bracket) or bracket.kind == "group"):
        return at(_bare_argument(reader, name, cursor))
    cursor.take()
    if bracket.subscript or {script.kind for script in bracket.scripts} - {"power", "BANG"}:
        raise Unreadable(f"a mark after the argument of {name} is not read")
    arguments = [reader.run(part) for part in bracket.parts]
    if _goes_on(reader, name, bracket, cursor.peek()):
        return at(written.multiply([arguments[0], reader.enclosed(cursor)]))
    if bracket.scripts and len(arguments) == 1 and _scripts_are_inside(reader, name, bracket):
        return at(reader.scripted(arguments[0], bracket))
    return reader.scripted(at(*arguments), bracket)


def _goes_on(reader: Reader, name: str, bracket: Item, following: Item | None) -> bool:
    """cos(n + 1)θ is the cosine of (n + 1)θ."""
    is_open = following is not None and following.kind == "NAME" and not bracket.scripts
    is_count = len(bracket.parts) == 1 and set() < letters_in(bracket.raw) <= _COUNTS
    if not (is_open and is_count and name.startswith(("sin", "cos", "tan", "cot"))):
        return False
    return not reader.departs_from(Convention.SHORT_ARGUMENT)


def _in_base(reader: Reader, item: Item, value: Expr) -> Expr:
    if item.subscript:
        base = reader.text(item.subscript)
    elif item.text == "log" and reader.departs_from(Convention.BINARY_LOG):
        base = sympy.Integer(2)
    elif item.text == "log" and reader.departs_from(Convention.DECIMAL_LOG):
        base = sympy.Integer(10)
    else:
        return value
    return written.divide(value, written.apply(sympy.log, base))


def _scripts_are_inside(reader: Reader, name: str, bracket: Item) -> bool:
    """sin(x)^2 is the square of a sine, but log(1-p)^n and log(n-1)! are logarithms."""
    inside = name in _LOGARITHMS and len(bracket.parts[0]) > 1
    if inside and bracket.power is not None and [part.text for part in bracket.power] == ["2"]:
        raise ambiguous("log(…)^2 may be a square or the logarithm of one")
    return inside != reader.departs_from(Convention.POWER)


def _bare_argument(reader: Reader, name: str, cursor: Cursor) -> Expr:
    """sin 2x is sin(2x). The argument ends at a function, a bracket, a space or a sign."""
    first = cursor.peek()
    assert first is not None
    factors = [reader.enclosed(cursor)]
    # As in sin 2(x + y) and cos ω(t − s), but not in sin x (1 + y).
    is_rate = first.kind == "NAME" and first.text in _RATES and first.power is None
    scales = (first.is_plain("NUMBER") or is_rate) and name not in _LOGARITHMS
    continues = is_simple(first) or (first.kind == "fraction" and name not in _LOGARITHMS)
    while (item := cursor.peek()) is not None and item.kind not in ("SIGN", "TIMES"):
        upcoming = cursor.peek(1) if item.kind in ("THIN", "SLASH") else item
        if upcoming is None or upcoming.kind in ("FUNCTION", "SIGN") or is_operator(upcoming):
            break
        if item.kind == "SLASH" and upcoming.kind == "NUMBER":
            raise ambiguous(f"it is unclear whether the slash is inside the argument of {name}")
        # The second letter of sin²θ φ̇² is no part of an angle.
        is_velocity = item.kind == "NAME" and item.text.endswith("dot")
        if (continues and is_simple(item) and not is_velocity) or (
            scales and item.kind in ("fence", "fraction")
        ):
            if reader.departs_from(Convention.SHORT_ARGUMENT):
                break
        elif not reader.departs_from(Convention.LONG_ARGUMENT):
            break
        scales = False
        if item is not upcoming:
            cursor.take()
        factor = reader.enclosed(cursor)
        factors.append(written.reciprocal(factor) if item.kind == "SLASH" else factor)
    return written.multiply(factors)
