"""Write a layout on one line, in Unicode or in ASCII.

The reading rules, which the tests apply by parsing the result back:
a slash divides all the factors before it by the one factor after it; √ and a bare ^ or _ take
one letter, number or bracket; Σ, ∫ and lim reach to the next + or −.
"""

import re
import unicodedata
from dataclasses import dataclass

from stepcheck._glyphs import SUBSCRIPTS, SUPERSCRIPTS, explicit_scripts, to_ascii
from stepcheck._typeset import boxes as b
from stepcheck._typeset.boxes import Box, Level
from stepcheck._typeset.notation import filled, level_of

Piece = tuple[str, Level]

SIGNS = {"sum": "Σ", "prod": "Π", "int": "∫", "gauss": "∫", "formal": "∫", "lim": "lim"}
_VULGAR = {("1", "2"): "½", ("1", "4"): "¼", ("3", "4"): "¾"}
_ASCII_FENCES = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}
_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|([^\s{(]))")
_TOKEN = re.compile(r"[0-9]+|[A-Za-zα-ωΑ-Ω∞*±]")
_BARE_SCRIPT_AT_END = re.compile(r"[_^]\w+$|[_^][∞*±]$")
_WORD = re.compile(r"[A-Za-z]{2}")


def script(mark: str, text: str) -> str:
    """`text` raised (^) or lowered (_), in small characters if Unicode has them all."""
    small = SUPERSCRIPTS if mark == "^" else SUBSCRIPTS
    if text == "†":  # it stands high as it is
        return text
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    if _TOKEN.fullmatch(text) or (mark == "_" and text.isascii() and text.isalpha()):
        return mark + text
    return f"^({text})" if mark == "^" else f"_{{{text}}}"


def primes(mark: str) -> str:
    return mark.replace("'''", "‴").replace("''", "″").replace("'", "′")


def gap(left: Box, left_text: str, right: Box, right_text: str) -> str:
    """What stands between two factors: nothing, where that cannot be misread."""
    if right_text[0] in "0123456789½¼¾":
        return "·"
    if (
        isinstance(left, b.Root)
        or isinstance(right, b.Operator)
        or _BARE_SCRIPT_AT_END.search(left_text)
    ):
        return " "
    if _is_word(right, right_text) or _is_word(left, left_text):
        return "·" if right_text[0] == "(" and left_text[-1] != ")" else " "
    return ""


def _is_word(box: Box, text: str) -> bool:
    while isinstance(box, b.Power | b.Indexed | b.Postfix) and not text.startswith("exp("):
        box = box.base
    if isinstance(box, b.Glyph | b.Notation):
        return (
            len(box.text) > 1
            and box.text[:2].isalpha()
            and unicodedata.category(box.text[1]) != "Lm"
        )
    return isinstance(box, b.Call | b.Binomial) or bool(_WORD.match(text))


@dataclass(frozen=True)
class Line:
    """A way of writing on one line. `tight` is for scripts, which have no spaces."""

    unicode: bool
    tight: bool = False

    def show(self, box: Box, needed: Level = Level.PHRASE) -> str:
        """`box` as text, in brackets if it holds together less than `needed`."""
        text, level = self.piece(box)
        return text if level >= needed else f"({text})"

    def piece(self, box: Box) -> Piece:
        match box:
            case b.Glyph():
                text = box.text if self.unicode else box.ascii
                is_sign = self.tight and not text.strip().isalpha()
                return (text.strip() if is_sign else text), Level.ATOM
            case b.Terms():
                return self._terms(box), Level.SUM
            case b.Product():
                return self._product(box.factors)
            case b.Fraction():
                return self._fraction(box)
            case b.Power():
                return self._power(box)
            case b.Indexed():
                index = ",".join(self._small.show(index) for index in box.indices)
                return self.show(box.base, Level.ATOM) + self._script("_", index), Level.ATOM
            case b.Postfix():
                primed = "'" in box.mark
                mark = primes(box.mark) if self.unicode else box.mark
                return self.show(box.base, Level.ATOM) + mark, Level.ATOM if primed else Level.POWER
            case b.Root() if self.unicode:
                simple = isinstance(box.body, b.Glyph | b.Indexed | b.Fenced | b.Notation)
                body = self.show(box.body, Level.ATOM) if simple else f"({self.show(box.body)})"
                return f"√{body}", Level.ROOT
            case b.Root():
                return f"sqrt({self.show(box.body)})", Level.ATOM
            case b.Fenced():
                return self._fenced(box), Level.ATOM
            case b.Call():
                arguments = self._fenced(b.Fenced(box.fences, box.arguments))
                return self.show(box.name) + arguments, Level.ATOM
            case b.Binomial():
                return f"binom({self._list((box.top, box.bottom))})", Level.ATOM
            case b.Operator():
                return self._operator(box) if self.unicode else self._ascii_operator(box)
            case b.Derivative():
                return self._derivative(box)
            case b.Cases():
                rows = [
                    f"{self.show(value)} {f'if {self.show(case)}' if case else 'otherwise'}"
                    for value, case in box.rows
                ]
                return f"{{{'; '.join(rows)}}}", Level.ATOM
            case b.Grid():
                return f"[{'; '.join(map(self._list, box.rows))}]", Level.ATOM
            case b.Notation():
                return self._notation(box), level_of(box.text)
            case b.Phrase():
                return "".join(map(self.show, box.items)), Level.PHRASE

    def ends(self, box: b.Operator) -> tuple[str, str]:
        """What stands below and above its sign. A limit's target comes with its side: 0⁺."""
        lower, upper = (self._small.show(end) if end else "" for end in (box.lower, box.upper))
        if box.lower and box.side:
            side = {"+": "⁺", "-": "⁻"}[box.side] if self.unicode else box.side
            lower = self._small.show(box.lower, Level.ATOM) + side
        return lower, upper

    @property
    def _small(self) -> "Line":
        return Line(self.unicode, tight=True)

    def _list(self, items: tuple[Box, ...]) -> str:
        return ("," if self.tight else ", ").join(map(self.show, items))

    def _script(self, mark: str, text: str) -> str:
        if self.unicode:
            return script(mark, text)
        if text.isalnum():
            return mark + text
        return f"^({text})" if mark == "^" else f"_{{{text}}}"

    def _terms(self, box: b.Terms) -> str:
        minus, space = "−" if self.unicode else "-", "" if self.tight else " "
        pieces: list[str] = []
        for negative, term in box.terms:
            sign = minus if negative else "+"
            pieces.append(f"{space}{sign}{space}" if pieces else sign.strip("+"))
            pieces.append(self.show(term, Level.OPEN))
        return "".join(pieces)

    def _product(self, factors: tuple[Box, ...]) -> Piece:
        pieces = [self.piece(factor) for factor in factors]
        reaches_on = pieces[-1][1] is Level.OPEN
        texts = [text if level >= Level.PRODUCT else f"({text})" for text, level in pieces]
        if reaches_on:
            texts[-1] = pieces[-1][0]
        text = texts[0]
        for i in range(1, len(factors)):
            text += gap(factors[i - 1], texts[i - 1], factors[i], texts[i]) if self.unicode else "*"
            text += texts[i]
        return text, Level.OPEN if reaches_on else Level.PRODUCT

    def _fraction(self, box: b.Fraction) -> Piece:
        top, bottom = self.show(box.top, Level.PRODUCT), self.show(box.bottom, Level.ROOT)
        if self.unicode and not self.tight and (top, bottom) in _VULGAR:
            return _VULGAR[top, bottom], Level.PRODUCT
        return f"{top}/{bottom}", Level.QUOTIENT

    def _power(self, box: b.Power) -> Piece:
        exponent = self._script("^", self._small.show(box.exponent))
        if not self.unicode and isinstance(box.exponent, b.Fenced) and box.exponent.fences == "()":
            exponent = f"^{self._small.show(box.exponent)}"
        if box.base is b.E and exponent.startswith("^"):
            return f"exp({self.show(box.exponent)})", Level.ATOM
        return self.show(box.base, Level.ATOM) + exponent, Level.POWER

    def _fenced(self, box: b.Fenced) -> str:
        inside = self._list(box.items)
        # Bars within bars do not say which of them open.
        if box.fences in _ASCII_FENCES and (
            not self.unicode or box.fences[0] in set(inside) & {"|"}
        ):
            return f"{_ASCII_FENCES[box.fences]}({inside})"
        return box.fences[0] + inside + box.fences[1]

    def _operator(self, box: b.Operator) -> Piece:
        variable, body = self.show(box.variable), self.show(box.body, Level.OPEN)
        lower, upper = self.ends(box)
        if box.kind == "lim":
            return f"lim_{{{variable}→{lower}}} {body}", Level.OPEN
        if box.kind in ("max", "min", "extr"):
            return f"{box.kind}{script('_', self._small.show(box.variable))} {body}", Level.OPEN
        if box.kind in ("sum", "prod"):
            lower = f"{variable}{'=' if upper else '<'}{lower}" if lower else variable
        head = SIGNS[box.kind] + (script("_", lower) if lower else "")
        head += script("^", upper) if upper else ""
        if box.kind == "int":
            return f"{head} {body} d{variable}", Level.OPEN
        if box.kind == "formal":
            return f"{head}{variable} {body}", Level.OPEN
        if box.kind == "gauss":
            head += f" D{variable}" if upper else f"D{variable}"
            return (head if box.body == b.ONE else f"{head} {body}"), Level.OPEN
        return f"{head} {body}", Level.OPEN

    def _ascii_operator(self, box: b.Operator) -> Piece:
        variable, body = self.show(box.variable), self.show(box.body)
        lower, upper = self.ends(box)
        if box.kind == "lim":
            return f"lim({body}, {variable} -> {lower})", Level.ATOM
        if box.kind in ("max", "min", "extr"):
            over = self._script("_", self._small.show(box.variable))
            return f"{box.kind}{over}({body})", Level.ATOM
        if box.kind == "formal":
            return f"int({body}, {variable})", Level.ATOM
        if box.kind in ("sum", "prod") and lower and not upper:
            return f"{box.kind}({body}, {variable} < {lower})", Level.ATOM
        name, measure = ("int", "D") if box.kind == "gauss" else (box.kind, "")
        span = f" = {lower}..{upper}" if upper else f" in {lower}" if lower else ""
        return f"{name}({body}, {measure}{variable}{span})", Level.ATOM

    def _derivative(self, box: b.Derivative) -> Piece:
        order = self._script("^", self._small.show(box.order)) if box.order else ""
        variable = self.show(box.variable, Level.ATOM)
        if not self.unicode:
            arguments = (box.body, box.variable, *([box.order] if box.order else []))
            return f"diff({self._list(arguments)})", Level.ATOM
        body, level = self.piece(box.body)
        d = "d" if box.total else "∂"
        if level is Level.ATOM and not box.total:
            space = " " if order.startswith("^") else ""
            return f"∂{order}{space}{body}/∂{variable}{order}", Level.QUOTIENT
        return f"{d}{order}/{d}{variable}{order} [{body}]", Level.QUOTIENT

    def _notation(self, box: b.Notation) -> str:
        # Arguments go in last, so that their own scripts are not taken for the notation's.
        shown: list[str] = []

        def hold(argument: Box, needed: Level, small: bool) -> str:
            shown.append((self._small if small else self).show(argument, needed))
            return chr(0xE000 + len(shown) - 1)

        def release(text: str) -> str:
            return text.translate({0xE000 + i: argument for i, argument in enumerate(shown)})

        def written(found: re.Match[str]) -> str:
            inside = (found[2] or found[3] or "").replace(" ", "").replace("-", "−")
            return self._script(found[1], release(inside if self.unicode else _spelt(inside)))

        template = filled(explicit_scripts(box.text), box, hold)
        text = release(_SCRIPT.sub(written, template))
        return text if self.unicode else to_ascii(text)


def _spelt(template: str) -> str:
    return re.sub("[^\ue000-\ue0ff]+", lambda run: to_ascii(run[0]), template)


UNICODE = Line(unicode=True)
ASCII = Line(unicode=False)
