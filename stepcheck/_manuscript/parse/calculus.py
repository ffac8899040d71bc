"""Integrals, derivatives, limits, and brackets that are evaluated between two points."""

from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, S, Symbol

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.conditions import split_at
from stepcheck._manuscript.parse.cursor import Convention, Cursor, ambiguous, is_operator
from stepcheck._manuscript.parse.lexer import name_in
from stepcheck._manuscript.parse.notation import held, quoted
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.series import covered
from stepcheck._manuscript.parse.syntax import Item, Run, parse
from stepcheck._manuscript.parse.usage import (
    full_name,
    holds_arguments,
    is_bracket,
    is_d,
    is_derivative,
    stem,
)
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.constructs import variables_of
from stepcheck._model.nodes import Unstated

_ONE = Item("NUMBER", "1")
_TIMES = Item("TIMES", r"\cdot")
_ARROWS = {r"\to": "", r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}
_REAL_LINE = r"\mathbbR"
GAUSSIAN_VARIABLES = frozenset("stuvwxyz")  # Dφ is a path integral


def integral(reader: Reader, item: Item, cursor: Cursor) -> list[Expr]:
    """The differential may come first, last, or in a numerator."""
    ends = _ends(reader, item)
    gaussian = not any(isinstance(end, Unstated) for end in ends) and _take_gaussian(cursor)
    letter, followed = _take_differential(cursor)
    variable = _variable(reader, letter)
    in_own_limits = variable.name in written.free_names(sympy.Tuple(*ends))
    if followed and (cursor.strict or in_own_limits):
        raise ambiguous("it is unclear how far an integral reaches")
    inner, outside = covered(reader, cursor, [variable.name])
    if gaussian:
        inner, ends = [gaussian_density(variable), *inner], ends or (S.NegativeInfinity, S.Infinity)
    body = written.multiply(inner)
    names = reader.knowledge.facts.reach(written.mentioned(body))
    if names and variable.name not in names:
        reader.notes.guarded = True
    ends = ends or (Unstated(), Unstated())
    return [written.bind(sympy.Integral, body, (variable, *ends)), *outside]


def _take_gaussian(cursor: Cursor) -> bool:
    """If the integral has Dz and no differential, make that its differential."""
    term = cursor.term()
    for offset, (mark, letter) in enumerate(pairwise(term)):
        if mark.kind == "OPERATOR" or is_d(mark):
            break
        is_dz = mark.is_plain("NAME", "D") and letter.text in GAUSSIAN_VARIABLES
        if is_dz and not any(is_d(item) for item in term):
            cursor.items[cursor.position + offset] = Item("NAME", "d")
            return True
    return False


def gaussian_density(variable: Symbol) -> Expr:
    square = written.divide(written.power(variable, S(2)), S(2))
    root = written.power(written.multiply([S(2), S.Pi]), S.Half)
    return written.divide(written.apply(sympy.exp, written.negative(square)), root)


def _ends(reader: Reader, item: Item) -> tuple[Expr, ...]:
    if any(script.kind != "power" for script in item.scripts):
        raise Unreadable("a mark on an integral is not read")
    if item.subscript and item.power is not None:
        return _point(reader, item.subscript)[1], reader.run(item.power)
    if "".join(t for t in item.subscript if t not in "{}") == _REAL_LINE:
        return S.NegativeInfinity, S.Infinity
    if item.power is not None:
        raise Unreadable("an integral has only an upper limit", "give both limits")
    return (quoted(item.subscript), Unstated()) if item.subscript else ()


def _differential_at(items: list[Item] | Run, position: int) -> bool:
    if position + 1 >= len(items) or not is_d(items[position]):
        return False
    if items[position].text == r"\partial" or items[position + 1].kind != "NAME":
        return False
    if items[position].scripts or items[position + 1].power is not None:
        raise Unreadable("integrals over a volume, or over a power, are not read")
    return True


def _take_differential(cursor: Cursor) -> tuple[Item, bool]:
    """Remove this integral's differential from the run.

    Returns its letter, and whether it stood after the integrand with more of the term to come.
    """
    items, start = cursor.items, cursor.position
    waiting, stacked = 0, False
    for position in range(start, len(items)):
        item = items[position]
        if item.kind == "OPERATOR" and item.text == r"\int":
            waiting += 1
            stacked = position == start or stacked
        elif _differential_at(items, position):
            if waiting == 0:
                return _close(cursor, position)
            if (
                stacked
                and items[position - 1].kind == "OPERATOR"
                and position == start + 1
                and items[start] != items[start - 1]
            ):
                raise ambiguous("it is unclear which limits go with which differential")
            waiting -= 1
        elif item.is_plain("fraction") and not is_derivative(item):
            above = list(item.parts[0])
            spots = [i for i in range(len(above)) if _differential_at(above, i)]
            if len(spots) > waiting:
                if any(part.kind == "SIGN" for part in [*above[1:], *items[start + 1 : position]]):
                    break
                spot = spots[waiting]
                letter = above[spot + 1]
                above[spot : spot + 2] = [_TIMES] if len(above) > 2 else [_ONE]
                above += [_ONE] if above[0].kind == "SIGN" and len(above) == 2 else []
                items[position] = replace(item, parts=(tuple(above), item.parts[1]))
                return letter, False
            waiting -= len(spots)
    raise Unreadable("an integral has no differential that is read", "write dx")


def _close(cursor: Cursor, position: int) -> tuple[Item, bool]:
    items, start = cursor.items, cursor.position
    letter = items[position + 1]
    integrand = items[start:position]
    while integrand and integrand[-1].kind in ("THIN", "TIMES"):
        integrand.pop()
    rest = items[position + 2 :]
    goes_on = bool(rest) and rest[0].kind != "SIGN"
    if integrand and integrand[-1].kind in ("SIGN", "SLASH"):
        raise ambiguous("it is unclear what an integral covers")
    followed = bool(integrand) and goes_on
    if followed and is_bracket(rest[0]) and holds_arguments(rest[0]):
        raise Unreadable("an integral against a measure such as dν(x) is not read")
    if any(part.kind == "SIGN" for part in integrand[1:]):
        integrand = [Item("fence", "(", (tuple(integrand),))]
    elif not integrand and (not goes_on or rest[0].kind == "SLASH"):
        integrand = [_ONE]
    items[start:] = [*integrand, *([_TIMES] if followed and rest[0].kind != "SLASH" else []), *rest]
    return letter, followed


def _variable(reader: Reader, letter: Item) -> Symbol:
    if letter.kind != "NAME" or (letter.subscript and stem(letter) in reader.usage.sequences):
        raise Unreadable("integrals, derivatives and limits are read only in a plain variable")
    return written.real(full_name(letter))


def derivative(reader: Reader, item: Item, cursor: Cursor) -> list[Expr]:
    """d/dx, dy/dx, the same with ∂ and with orders, and ∂_x."""
    if item.kind == "DIFFERENTIAL":
        if item.text != r"\partial" or not item.subscript:
            raise Unreadable("a differential is read only in an integral or a derivative")
        orders = [(_variable(reader, letter), S.One) for letter in parse(item.subscript)]
        if item.power is not None:
            if len(orders) > 1:
                raise Unreadable("the order of a derivative is unclear")
            orders = [(orders[0][0], reader.run(item.power))]
        operand: Run = ()
    else:
        orders, operand = _orders(reader, item), item.parts[0][1:]
    names = [variable.name for variable, _ in orders]
    bracket = cursor.peek()
    if bracket and is_bracket(bracket) and len(operand) == 1 and operand[0].kind == "NAME":
        if not set(names) <= {
            "".join(piece).lstrip("\\") for piece in split_at(bracket.raw, ",")[0]
        }:
            raise ambiguous("a bracket after a derivative may be a point or a factor")
        operand = (*operand, cursor.take())
    fixed: list[Symbol] = []
    if bracket and is_bracket(bracket) and not (operand or is_derivative(bracket.parts[0][0])):
        fixed = held_fixed(bracket)  # as in ∂/∂T (T log Z)_V
        operand = (replace(cursor.take(), subscript=()),) if fixed else ()
    with reader.binding(names):
        body, outside = (reader.run(operand), []) if operand else _acted_on(reader, cursor, names)
    varying = (reader.usage.varying | reader.knowledge.varying) & written.free_names(body)
    if not body.is_Symbol and (hidden := varying - set(names)):
        reader.notes.varying |= hidden
    for _, order in orders:
        if not (order.is_Symbol or (order.is_Integer and 0 < order < 100)):
            raise Unreadable("the order of a derivative is not read")
    slope = sympy.Derivative(body, *orders, evaluate=False)
    if not body.free_symbols <= set(variables_of(slope)):
        mark = item if item.kind == "DIFFERENTIAL" else item.parts[0][0]
        reader.notes.derivatives.add((slope, mark.text == r"\partial"))
    return [held(slope, fixed) if fixed else slope, *outside]


def held_fixed(bracket: Item) -> list[Symbol]:
    """The letters in its subscript, if that is a list of them."""
    names = [name_in(piece) for piece in split_at(bracket.subscript, {","})[0]]
    return [written.real(name) for name in names if name] if all(names) else []


def _orders(reader: Reader, fraction: Item) -> list[tuple[Symbol, Expr]]:
    above, below = fraction.parts[0], [part for part in fraction.parts[1] if part.kind != "THIN"]
    marks, letters = below[::2], below[1::2]
    paired = len(marks) == len(letters) and all(is_d(mark) and not mark.scripts for mark in marks)
    if fraction.scripts or fraction.subscript or not paired:
        raise Unreadable("a derivative is not read in this form")

    def order(item: Item) -> Expr:
        return S.One if item.power is None else reader.run(item.power)

    orders = [(_variable(reader, letter), order(letter)) for letter in letters]
    if sum(count for _, count in orders) != order(above[0]):
        raise Unreadable("the orders above and below a derivative differ")
    return orders


def _acted_on(reader: Reader, cursor: Cursor, names: list[str]) -> tuple[Expr, list[Expr]]:
    """The rest of the term, up to a derivative of something else."""
    term = [item for item in cursor.term() if item.kind != "THIN"]
    several = len(term) > 1 and not is_operator(term[0])
    if several and reader.departs_from(Convention.DERIVATIVE):
        while cursor.at("THIN"):
            cursor.take()
        return written.multiply(reader.factor(cursor)), []
    factors = reader.operand(cursor)
    cut = next((i for i, f in enumerate(factors) if i and isinstance(f, sympy.Derivative)), None)
    outside = [] if cut is None else factors[cut:]
    if reader.knowledge.facts.reach(written.mentioned(sympy.Tuple(*outside))) & set(names):
        raise ambiguous("∂f ∂g may be a product of derivatives, or the derivative of a product")
    return written.multiply(factors[:cut]), outside


def limit(reader: Reader, item: Item, cursor: Cursor) -> list[Expr]:
    pieces, arrows = split_at(item.subscript, _ARROWS.keys())
    if len(arrows) != 1 or item.scripts:
        raise Unreadable("a limit is read only as one variable that tends to a value")
    variable, side, texts = _spelt(reader, pieces[0]), _ARROWS[arrows[0]], pieces[1]
    for ending in (["^", "{", "?", "}"], ["^", "?"], ["_", "?"], ["?"]):
        for sign in "+-":
            marked = [sign if text == "?" else text for text in ending]
            if len(texts) > len(marked) and texts[-len(marked) :] == marked and not side:
                texts, side = texts[: -len(marked)], sign
    target = reader.text(texts)
    if target.has(variable):
        raise Unreadable("the variable of a limit stands in its target")
    inner, outside = covered(reader, cursor, [variable.name])
    body = written.multiply(inner)
    reached = reader.knowledge.facts.reach(written.mentioned(body))
    if reached and variable.name not in reached:
        raise Unreadable(f"only the text says how it depends on its variable: {variable.name}")
    if target is S.Infinity and variable.name in v.INDEX_LETTERS and _oscillates(body):
        reader.notes.guarded = True
    return [sympy.Limit(body, variable, target, side or _side(reader, variable, target)), *outside]


def _oscillates(body: Expr) -> bool:
    """Along the integers such a term can have a limit that it lacks along the reals."""
    powers = (part.base for part in body.atoms(sympy.Pow))
    return body.has(sympy.sin, sympy.cos) or any(base.is_Number and base < 0 for base in powers)


def _side(reader: Reader, variable: Symbol, target: Expr) -> str:
    if target in (S.Infinity, S.NegativeInfinity):
        return "-" if target is S.Infinity else "+"
    for condition in reader.knowledge.hypotheses_on({variable.name}):
        if (
            isinstance(condition, sympy.core.relational.Relational)
            and condition.rel_op[0] in "<>"
            and {condition.lts, condition.gts} == {variable, target}
        ):
            return "+" if condition.gts == variable else "-"
    if reader.departs_from(Convention.FROM_ABOVE):
        return "+"
    return "-" if reader.departs_from(Convention.FROM_BELOW) else "+-"


def evaluation(reader: Reader, item: Item) -> Expr:
    """[F]_a^b, and [F]_{x=a}."""
    if item.without_power().scripts:
        raise Unreadable("a subscript on a bracket is not read")
    name, lower = _point(reader, item.subscript)
    upper = None if item.power is None else reader.run(item.power)
    with reader.binding([name]), reader.copying(1 if upper is None else 2):
        body = reader.run(item.parts[0])
    free = reader.knowledge.facts.reach(written.mentioned(body))
    ends = written.free_names(sympy.Tuple(lower, *([] if upper is None else [upper])))
    integrated = reader.usage.integrated
    candidates = {name} if name else free & integrated if integrated else free - ends
    if len(candidates) != 1 or not candidates <= free:
        raise ambiguous("it is unclear which variable a bracket is evaluated in", "write _{x=a}")
    variable = written.real(min(candidates))

    def at(point: Expr) -> Expr:
        if point in (S.Infinity, S.NegativeInfinity):
            return sympy.Limit(body, variable, point)
        return written.at(body, variable, point)

    return at(lower) if upper is None else written.add([at(upper), written.negative(at(lower))])


def _point(reader: Reader, texts: tuple[str, ...]) -> tuple[str, Expr]:
    """A limit such as `0` or `x=0`: the variable, if it is named, and the value."""
    pieces, _ = split_at(texts, {"="})
    if len(pieces) == 1:
        return "", reader.text(texts)
    if len(pieces) > 2:
        raise Unreadable("a limit is not read in this form")
    return _spelt(reader, pieces[0]).name, reader.text(pieces[1])


def _spelt(reader: Reader, texts: list[str]) -> Symbol:
    letter, *others = parse(texts)
    if others or letter.power is not None:
        raise Unreadable("integrals, derivatives and limits are read only in a plain variable")
    return _variable(reader, letter)
