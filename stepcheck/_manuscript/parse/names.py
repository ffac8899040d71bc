"""What a letter stands for: a symbol, a constant, an entry of a sequence, or a function."""

from dataclasses import replace

import sympy
from sympy import Expr, IndexedBase, S

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.appearance import is_upright, is_words
from stepcheck._manuscript.parse.applications import applied
from stepcheck._manuscript.parse.cursor import Convention, Cursor, ambiguous
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.syntax import Item, parse
from stepcheck._manuscript.parse.usage import (
    full_name,
    holds_arguments,
    is_bracket,
    is_derivative,
    letters_in,
    stem,
)
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._typeset import formula, latex

_INCREMENTS = {"Delta": "Δ", "delta": "δ", "d": "d"}
_USUALLY_FUNCTIONS = ("f", "g", "F")


def named(reader: Reader, item: Item, cursor: Cursor) -> Expr:
    """The value of the name just taken. A call takes its bracket too."""
    name, following = full_name(item), cursor.peek()
    if (value := applied(reader, item, cursor)) is not None:
        return value
    prefix = name not in reader.usage.loose | reader.knowledge.declared and name not in reader.bound
    if following is not None and prefix and name in _INCREMENTS and not item.scripts:
        if following.kind == "NAME":
            return increment(reader, _INCREMENTS[name], cursor)
        is_call = name in reader.knowledge.called or len(following.parts) > 1
        if name == "d" and following.kind in ("fence", "FUNCTION") and not is_call:
            raise Unreadable("the differential of a formula is not read")
    if following is not None and is_bracket(following) and _is_call(reader, item, following):
        return _call(reader, item, cursor.take())
    if item.raw and len(item.text) > 1 and following and following.kind not in ("SIGN", "TIMES"):
        raise Unreadable(f"a word may be an operator: {item.text}", "bracket its argument")
    if item.raw and name != notation.CONSTANT.name:
        reader.notes.doubts.append(f"{name} may be a unit")
    if _is_transposed_by_a_prime(item, following):
        item = replace(item, scripts=(Item("TRANSPOSE"),))
    return reader.scripted(symbol(reader, item), item)


def _is_transposed_by_a_prime(item: Item, following: Item | None) -> bool:
    """As in 𝐗′𝐲. With no vector after it, 𝐱′ is another vector."""
    is_primed = [script.kind for script in item.scripts] == ["PRIME"]
    both = following is not None and all(notation.is_vector_name(i.text) for i in (item, following))
    return is_primed and both


def increment(reader: Reader, mark: str, cursor: Cursor) -> Expr:
    """Δx and dx are symbols of their own."""
    letter = cursor.take()
    if letter.kind != "NAME" or _is_entry(reader, letter) or is_bracket(cursor.peek()):
        raise Unreadable(f"a difference or a differential is read only of a plain symbol: {mark}")
    return reader.scripted(notation.differential(full_name(letter), mark), letter)


def symbol(reader: Reader, item: Item) -> Expr:
    """A name that is not called, without its power."""
    name, usage, knowledge = full_name(item), reader.usage, reader.knowledge
    if _is_entry(reader, item):
        return IndexedBase(stem(item) + "^*" * _stars(item), real=True)[_indices(reader, item)]
    if name in knowledge.functions and name not in reader.bound:
        raise Unreadable(f"the function {name} stands without its argument")
    if name in reader.bound or name in knowledge.declared:
        return written.real(name)
    if name == "i" and "i" not in usage.lowered | usage.integrated:
        return written.real(name) if reader.departs_from(Convention.REAL_I) else S.ImaginaryUnit
    return {"e": S.Exp1, "pi": S.Pi}.get(name, written.real(name))


def _stars(item: Item) -> int:
    return sum(script.kind == "STAR" for script in item.scripts)


def _is_label(subscript: tuple[str, ...]) -> bool:
    return any(is_upright(text) or is_words(text) for text in subscript)


def _is_entry(reader: Reader, item: Item) -> bool:
    if not item.subscript or _is_label(item.subscript):
        return False
    counted = letters_in(item.subscript) & reader.usage.indices
    return bool(counted) or stem(item) in reader.usage.sequences


def _indices(reader: Reader, item: Item) -> tuple[Expr, ...]:
    lists = parse(("(", *item.subscript, ")"))[0].parts
    plain = all(part.is_plain("NAME") or part.is_plain("NUMBER") for part in lists[0])
    if len(lists) == 1 and lists[0][0].kind == "NAME" and plain:
        lists = tuple((part,) for part in lists[0])
    with reader.binding(["d", "e", "i"]):
        return tuple(reader.run(index) for index in lists)


def _function_name(item: Item) -> str:
    return full_name(Item("NAME", item.text, subscript=item.subscript)) + "^*" * _stars(item)


def _is_call(reader: Reader, item: Item, bracket: Item) -> bool:
    """Whether name(...) applies a function. Where that cannot be told, it is the safer reading."""
    name, usage, knowledge = full_name(item), reader.usage, reader.knowledge
    function = _function_name(item)
    if name in usage.indices and name in reader.bound:
        return False  # as in 2πn(0)/N under a sum over n
    if bracket.subscript and is_derivative(bracket.parts[0][0]):
        return False  # as in T(∂S/∂T)_V
    if function in knowledge.functions or (item.raw and len(item.text) > 1):
        return True
    if (
        (name in knowledge.declared or name in reader.bound)
        and len(bracket.parts) == 1
        and name not in usage.called
    ):
        return False
    factor = name in usage.plain and name not in usage.called
    defined = knowledge.facts.definition_of(function)
    if defined is not None and defined.parameters:
        return name in _USUALLY_FUNCTIONS or not factor
    if name in v.LETTER_FUNCTIONS and not factor and defined is None:
        return True
    if name in usage.called or holds_arguments(bracket):
        return name != "pi" or name in usage.called
    seen_called = name in knowledge.called
    if factor or name == "pi" or (item.power is not None and not seen_called):
        reader.notes.guarded |= seen_called
        return False
    # V(kT)^4 is a product, though Φ(x/2)^2 may be the square of a function's value.
    raised = bracket.power is not None and [part.text for part in bracket.power] != ["2"]
    usual = (
        (raised and name not in _USUALLY_FUNCTIONS)
        or name in v.FACTOR_LETTERS
        or name in knowledge.plain
        or notation.is_vector_name(name)
        or any(script.kind == "TRANSPOSE" for script in (*item.scripts, *bracket.scripts))
        or defined is not None
    )
    summed = any(part.kind == "SIGN" for part in bracket.parts[0][1:])
    fraction = bracket.parts[0][0].kind == "fraction" and name not in _USUALLY_FUNCTIONS
    if usual and not seen_called and (summed or fraction or bracket.scripts or name in ("i", "n")):
        return False
    return seen_called or name in _USUALLY_FUNCTIONS or not reader.departs_from(Convention.FACTOR)


def _call(reader: Reader, item: Item, bracket: Item) -> Expr:
    name, knowledge = _function_name(item), reader.knowledge
    arguments = [
        notation.quoted([r"\dots"]) if part[0].is_plain("DOTS") else reader.run(part)
        for part in bracket.parts
    ]
    kinds = [script.kind for script in item.scripts if script.kind != "STAR"]
    if bracket.subscript or {script.kind for script in bracket.scripts} & {"PRIME", "STAR"}:
        raise Unreadable("a subscript, a prime or a star is read only on a letter")
    own = name in knowledge.functions or knowledge.facts.definition_of(name) is not None
    primes = kinds.count("PRIME")
    if name in v.LETTER_FUNCTIONS and not own and len(arguments) == 1 and not primes:
        value = written.apply(v.LETTER_FUNCTIONS[name], *arguments)
    elif _is_family(reader, item) and name not in knowledge.functions:
        value = _derived(_member(reader, item, arguments), primes, len(arguments))
    else:
        value = _derived(sympy.Function(name, real=True)(*arguments), primes, len(arguments))
    power = [part.text for part in item.power or ()]
    if kinds == ["power"] and power == ["-", "1"] and len(arguments) == 1:
        reader.notes.doubts.append(f"an inverse function is not read: {name}")
        return reader.scripted(sympy.Function(f"{name}^-1", real=True)(*arguments), bracket)
    if kinds[primes:] == ["power"] and power != ["2"]:
        raise ambiguous(f"a superscript may be a power or an iterate: on {name}")
    return reader.scripted(reader.scripted(value, Item("NAME", scripts=_powers(item))), bracket)


def _powers(item: Item) -> tuple[Item, ...]:
    return tuple(script for script in item.scripts if script.kind in ("power", "TRANSPOSE"))


def _is_family(reader: Reader, item: Item) -> bool:
    """As g_n(z), of which g_{3/2}(z) is one."""
    indices = v.INDEX_LETTERS | reader.usage.indices | {"t"}
    if not item.subscript or _is_label(item.subscript) or _stars(item):
        return False
    letters = letters_in(item.subscript)
    return bool(letters & indices) or (not letters and any(map(v.is_digit, item.subscript)))


def _member(reader: Reader, item: Item, arguments: list[Expr]) -> Expr:
    indices = _indices(reader, item)
    places = [f"#{number + 1}" for number in range(len(indices) + len(arguments))]
    listed = ",".join(places[: len(indices)])
    script = f"^{{({listed})}}" if item.subscript[0] == "(" else f"_{{{listed}}}"
    tail = f"{script}({', '.join(places[len(indices) :])})"
    letter = written.real(item.text)
    text, tex = formula(letter).text + tail, latex(letter) + tail
    return notation.noted(notation.Role.FUNCTION, text, tex, [*indices, *arguments], item.text)


def _derived(call: Expr, order: int, arguments: int) -> Expr:
    if order == 0:
        return call
    if arguments > 1:
        raise Unreadable("a prime is read only on a function of one argument")
    if isinstance(at := call.args[-1], sympy.Symbol) and at not in call.args[:-1]:
        return sympy.Derivative(call, (at, order), evaluate=False)
    free = written.real("ξ")
    slope = sympy.Derivative(call.func(*call.args[:-1], free), (free, order), evaluate=False)
    return written.at(slope, free, at)
