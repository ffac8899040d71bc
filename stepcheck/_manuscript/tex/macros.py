"""The author's macros. They are substituted as text; none is ever run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from stepcheck._manuscript.tex import limits
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._manuscript.tex.tokens import (
    FROZEN,
    GLOBAL,
    Stream,
    Token,
    is_comment,
    spelled,
    texts_of,
)
from stepcheck._results.errors import LoadError

_NEW_COMMAND = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DOCUMENT_COMMAND = {rf"\{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare")}
_NEW_ENVIRONMENT = {r"\newenvironment", r"\renewenvironment"}
_DEF = {r"\def", r"\gdef", r"\edef", r"\xdef"}
DEFINERS = frozenset(
    {r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}.union(
        _NEW_COMMAND, _DOCUMENT_COMMAND, _NEW_ENVIRONMENT, _DEF
    )
)
INPUTS = frozenset({r"\input", r"\include", r"\subfile", r"\import", r"\subimport"})
_STRUCTURE = frozenset({r"\[", r"\]", r"\begin", r"\end", "$", *INPUTS})
# A macro that uses one of these is a program, and substitution does not give its meaning.
_PROGRAM = re.compile(r"\\(if(?!f$).*|@if.*|If.*|csname|expandafter|futurelet|loop|foreach)")


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...] | None  # None where only TeX could tell what it does
    parameters: int = 0
    default: tuple[Token, ...] | None = None  # of the first parameter, which is then optional
    sized: bool = False  # a paired delimiter: it may be given a star or a size


class Macros:
    """The macros in force. An environment's two halves are kept as `begin:x` and `end:x`."""

    def __init__(self) -> None:
        self._table: dict[str, Macro] = {}
        self._shadowed: list[dict[str, Macro | None]] = []
        self._structural: dict[str, bool] = {}
        self._produced = 0

    def open_group(self) -> None:
        self._shadowed.append({})

    def close_group(self) -> None:
        """As in TeX, a definition ends with its group."""
        for name, macro in (self._shadowed.pop() if self._shadowed else {}).items():
            self._set(name, macro, everywhere=True)

    def define(self, definer: Token, stream: Stream) -> None:
        """Read the definition that `definer` begins."""
        command = definer.text
        everywhere = stream.accept(GLOBAL) or command in (r"\gdef", r"\xdef")
        stream.accept("*")
        name = stream.name()
        macro: Macro | None
        if command == r"\let":
            stream.accept("=")
            macro = self._copy(stream.argument())
        elif command == r"\DeclareMathOperator":
            opening = map(definer.saying, (r"\operatorname", "{"))
            macro = _macro([*opening, *stream.argument(), definer.saying("}")])
        elif command == r"\DeclarePairedDelimiter":
            left, right = stream.argument(), stream.argument()
            inside = map(definer.saying, ("#", "1", r"\right"))
            macro = Macro((definer.saying(r"\left"), *left, *inside, *right), 1, sized=True)
        elif command in _DEF:
            macro = _primitive(stream)
        elif command in _DOCUMENT_COMMAND:
            signature, body = stream.name().replace(" ", ""), stream.argument()
            macro = Macro(None) if signature.strip("m") else _macro(body, len(signature))
        else:
            count, default = spelled(texts_of(stream.option() or ())) or "0", stream.option()
            body = stream.argument()
            macro = _macro(body, int(count), default) if re.fullmatch("[0-9]", count) else None
        if command in _NEW_ENVIRONMENT:
            self._set(f"end:{name}", _macro(stream.argument()))
            name = f"begin:{name}"
        if not (command.lower().startswith(r"\provide") and name in self._table):
            self._set(name, macro, everywhere)

    def is_structural(self, name: str) -> bool:
        """Whether it can open or close a display. Only such macros matter in the prose."""
        if name not in self._table:
            return False
        if name not in self._structural:
            reached, pending = {name}, [name]
            while pending and reached.isdisjoint(_STRUCTURE):
                macro = self._table.get(pending.pop())
                fresh = set(texts_of(macro.body or ())) - reached if macro else set()
                reached |= fresh
                pending += fresh
            self._structural[name] = not reached.isdisjoint(_STRUCTURE)
        return self._structural[name]

    def substitute(self, call: Token, stream: Stream) -> None:
        """Take the arguments of `call` from the stream, and put its text there."""
        macro = self._table[call.text]
        assert macro.body is not None
        if call.depth >= limits.DEEPEST_MACRO:
            raise Unreadable(
                f"the macro {call.text} is recursive, or nests macros more than "
                f"{limits.DEEPEST_MACRO} deep",
                "define it without itself",
            )
        if macro.sized and not stream.accept("*"):
            stream.option()
        arguments: list[Iterable[Token]] = []
        if macro.default is not None:
            option = stream.option()
            arguments.append(_at(call, macro.default) if option is None else option)
        arguments += [stream.argument() for _ in range(macro.parameters - len(arguments))]
        numbered = {str(number): argument for number, argument in enumerate(arguments, start=1)}
        text: list[Token] = []
        body = iter(_at(call, macro.body))
        for token in body:
            number = next(body, token) if token.text == "#" else None
            piece = [token] if number is None else list(numbered.get(number.text, [number]))
            self._charge(len(piece), call)
            text += piece
        stream.push(text)

    def expand(self, tokens: Iterable[Token]) -> list[Token]:
        """Mathematics with every macro written out."""
        stream, start = Stream(tokens), self._produced
        expanded: list[Token] = []
        for token in stream:
            macro = None if token.depth == FROZEN else self._table.get(token.text)
            if macro is None:
                expanded.append(token)
            elif macro.body is None:
                # The blank keeps it apart from a command of the same name that we know.
                expanded.append(token.saying(f"{token.text} "))
            else:
                self.substitute(token, stream)
            if max(len(expanded), self._produced - start) > limits.LONGEST_DISPLAY:
                raise Unreadable(
                    f"with its macros written out it passes the limit of "
                    f"{limits.LONGEST_DISPLAY:,} tokens",
                    "split the display, or look for a recursive macro",
                )
        return expanded

    def _charge(self, tokens: int, call: Token) -> None:
        self._produced += tokens
        if self._produced > limits.MOST_EXPANDED:
            raise LoadError(
                f"With {call.text}, macros pass the limit of {limits.MOST_EXPANDED:,} tokens.",
                "Look for a recursive macro, or check the chapters one by one.",
                call.place,
            )

    def _copy(self, source: list[Token]) -> Macro | None:
        if len(source) != 1 or source[0].text in (r"\relax", r"\undefined"):
            return None
        return self._table.get(source[0].text) or Macro((source[0]._replace(depth=FROZEN),))

    def _set(self, name: str, macro: Macro | None, everywhere: bool = False) -> None:
        if self._shadowed and not everywhere:
            self._shadowed[-1].setdefault(name, self._table.get(name))
        self._structural.clear()
        if macro is None:
            self._table.pop(name, None)
        elif name.startswith(("\\", "begin:", "end:")):
            self._table[name] = macro


def _macro(body: list[Token], parameters: int = 0, default: list[Token] | None = None) -> Macro:
    kept = tuple(token for token in body if not is_comment(token.text))
    if any(_PROGRAM.fullmatch(token.text) for token in kept):
        return Macro(None)
    return Macro(kept, parameters, None if default is None else tuple(default))


def _primitive(stream: Stream) -> Macro:
    pattern = "".join(texts_of(stream.until("{"))).strip()
    body = stream.until("}")
    plain = "#1#2#3#4#5#6#7#8#9".startswith(pattern) and len(pattern) % 2 == 0
    return _macro(body, len(pattern) // 2) if plain else Macro(None)


def _at(call: Token, tokens: Iterable[Token]) -> list[Token]:
    """What a macro produces is located where it is called."""
    return [
        Token(token.text, call.place, FROZEN if token.depth == FROZEN else call.depth + 1)
        for token in tokens
    ]
