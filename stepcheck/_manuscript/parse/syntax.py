"""The grammar of one side of a relation.

The grammar is LALR(1), so parsing takes linear time and nothing is ambiguous to it. It settles
brackets, arguments and scripts, and leaves each level as a flat run of items: how far a \\sin, a
\\sum or a slash reaches along the run is a matter of convention, and is settled in `meaning`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import lark

from stepcheck._manuscript.parse.lexer import Lexeme, lexemes
from stepcheck._manuscript.tex.limits import Unreadable

_GRAMMAR = r"""
    run: SIGN* _term (SIGN+ _term)*
    _term: item ((TIMES | SLASH) SIGN? item | THIN? item)*
    item: (atom | fraction | binomial | root | fence | group) _script*
    _script: SUBSCRIPT | power | BANG | PRIME | STAR | PERCENT | TRANSPOSE | LABEL

    atom: NUMBER | NAME | CONSTANT | FUNCTION | OPERATOR | DIFFERENTIAL | CASES | ARRAY | DOTS
    fraction: _FRAC _braced _braced | _BEGIN run _OVER run _END
    binomial: _BINOM _braced _braced | _BEGIN run _CHOOSE run _END
    root: _SQRT _braced | _ROOT _braced _braced
    fence: OPEN run (_COMMA run)* _CLOSE
    group: _braced
    power: _CARET _braced
    _braced: _BEGIN run _END

    %declare SIGN TIMES SLASH THIN SUBSCRIPT BANG PRIME STAR PERCENT TRANSPOSE LABEL OPEN
    %declare NUMBER NAME CONSTANT FUNCTION OPERATOR DIFFERENTIAL CASES ARRAY DOTS
    %declare _FRAC _BINOM _OVER _CHOOSE _SQRT _ROOT _COMMA _CLOSE _CARET _BEGIN _END
"""
_MOST_SCRIPTS = 4


@dataclass(frozen=True)
class Item:
    """A factor with its scripts, or a sign between two. `kind` is its name in the grammar."""

    kind: str
    text: str = ""
    parts: tuple["Run", ...] = ()
    raw: tuple[str, ...] = ()  # the tokens in a bracket, a subscript or cases; an upright name
    subscript: tuple[str, ...] = ()
    scripts: tuple["Item", ...] = ()  # the others, in order

    @property
    def power(self) -> "Run | None":
        return next((script.parts[0] for script in self.scripts if script.kind == "power"), None)

    def without_power(self) -> "Item":
        return replace(self, scripts=tuple(s for s in self.scripts if s.kind != "power"))

    def is_plain(self, kind: str, text: str | None = None) -> bool:
        """Of this kind, and with no script of any sort."""
        fits = self.kind == kind and text in (None, self.text)
        return fits and not self.scripts and not self.subscript


Run = tuple[Item, ...]


def parse(texts: Sequence[str]) -> Run:
    """Raises Unreadable."""
    return _parse(tuple(texts))


def runs_in(run: Run) -> Iterator[Run]:
    """`run`, and every run inside it but for subscripts."""
    pending = [run]
    while pending:
        yield (current := pending.pop())
        for item in current:
            pending += [*item.parts, *(part for s in item.scripts for part in s.parts)]


@lru_cache(maxsize=1_000)
def _parse(texts: tuple[str, ...]) -> Run:
    try:
        run: Any = _parser().parse(lexemes(texts))
    except lark.UnexpectedToken as error:
        found = error.token.value
        if not isinstance(found, Lexeme):
            raise Unreadable("a side is empty or unfinished") from None
        raise Unreadable(f"{found.source} is not read where it stands") from None
    return tuple(run)


class _Lexer(lark.lexer.Lexer):
    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, found: list[Lexeme]) -> Iterator[lark.Token]:  # type: ignore[override]
        for lexeme in found:
            token = lark.Token(lexeme.kind, lexeme.text)
            token.value = lexeme
            yield token


def _item(child: Item | lark.Token) -> Item:
    if isinstance(child, Item):
        return child
    return Item(child.type, child.value.text, raw=child.value.raw)


class _Builder(lark.Transformer[lark.Token, Run]):
    def run(self, children: list[Any]) -> Run:
        return tuple(map(_item, children))

    def atom(self, children: list[Any]) -> Item:
        return _item(children[0])

    def item(self, children: list[Any]) -> Item:
        base, *scripts = map(_item, children)
        kinds = [script.kind for script in scripts]
        if max(kinds.count("SUBSCRIPT"), kinds.count("power")) > 1 or len(kinds) > _MOST_SCRIPTS:
            raise Unreadable("a symbol has a double subscript or superscript")
        below = next((script.raw for script in scripts if script.kind == "SUBSCRIPT"), ())
        # A label such as that of x^{(k)} is one more index.
        for label in (script.raw for script in scripts if script.kind == "LABEL"):
            below = (*below, ",", *label) if below else label
        others = tuple(script for script in scripts if script.kind not in ("SUBSCRIPT", "LABEL"))
        if base.kind == "group" and len(base.parts[0]) == 1:
            # Braces around one item change nothing, as long as its scripts and theirs agree.
            inner = base.parts[0][0]
            if not scripts:
                return inner
            if not (below and inner.subscript) and not (inner.scripts and others):
                return replace(
                    inner, subscript=below or inner.subscript, scripts=others or inner.scripts
                )
        return replace(base, subscript=below, scripts=others) if scripts else base

    def fence(self, children: list[Any]) -> Item:
        opening = children[0].value
        return Item("fence", opening.text, tuple(children[1:]), opening.raw)

    def __default__(self, rule: str, children: list[Any], meta: object) -> Any:
        if rule.startswith("_"):
            return lark.Tree(rule, children)
        return Item(str(rule), parts=tuple(children))


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="run", parser="lalr", lexer=_Lexer, transformer=_Builder())
