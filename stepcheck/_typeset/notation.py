"""Fill in a quantity's notation, with brackets wherever an argument would otherwise fall apart."""

import re
from collections.abc import Callable
from functools import lru_cache

from stepcheck._glyphs import explicit_scripts
from stepcheck._typeset.boxes import ONE, Box, Glyph, Level, Notation

_SLOT = re.compile(r"#(\d+)")
_OPENS = re.compile(r"(^|[(\[{,;|⟨‖=]|\\langle|\\mid)(\s|\\[,; ])*$")
_CLOSES = re.compile(r"(\s|\\[,; ])*($|[)\]},;|⟩‖]|\\right|\\rangle|\\mid)")
_ENCLOSED = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|⟨[^⟨⟩]*⟩|\|[^|]*\||‖[^‖]*‖")
# In an average such as ⟨θ^{#1}⟩ the superscript is a power, and a first power is not written.
_MOMENT = re.compile(r"\^\{#(\d)\}(?=\s*(⟩|(\\right)?\\rangle))")
_NAMED = re.compile(r"(\\?[^\W\d_]+) ?= ?(#(\d+))")


def slots(template: str) -> set[int]:
    """The positions, from 0, of the arguments that `template` shows."""
    return {int(digit) - 1 for digit in _SLOT.findall(template)}


def filled(template: str, notation: Notation, render: Callable[[Box, Level, bool], str]) -> str:
    """`render` takes an argument, the level that it needs, and whether it is in a script."""
    arguments = dict(enumerate(notation.arguments, start=1))
    template = _MOMENT.sub(lambda m: "" if arguments.get(int(m[1])) == ONE else m[0], template)
    template = _NAMED.sub(
        lambda m: m[2] if _is_named(arguments.get(int(m[3])), m[1]) else m[0], template
    )
    template = re.sub(r"([_^])(#\d)", r"\1{\2}", template)

    def argument(slot: re.Match[str]) -> str:
        if int(slot[1]) not in arguments:
            return slot[0]
        before, after = template[: slot.start()], template[slot.end() :]
        if _OPENS.search(before) and _CLOSES.match(after):
            needed = Level.PHRASE
        else:
            beside_sign = re.search(r"[-−+{(,]\s*$", before) and re.match(r"\s*[-−+}),]", after)
            needed = Level.QUOTIENT if beside_sign else Level.ATOM
        return render(arguments[int(slot[1])], needed, before.count("{") > before.count("}"))

    return _SLOT.sub(argument, template)


def _is_named(argument: Box | None, name: str) -> bool:
    """A notation such as P(N = #1) says only P(N) when the argument is N itself."""
    return isinstance(argument, Glyph) and name in (argument.text, argument.latex)


@lru_cache(maxsize=1024)
def level_of(template: str) -> Level:
    """How tightly a notation holds together, judged by what stands outside its brackets."""
    outside, count = explicit_scripts(template), 1
    while count:
        outside, count = _ENCLOSED.subn("•", outside)
    raised = "^" in outside and not outside.endswith("••")
    outside = re.sub(r"[_^](#\d|.)", "", outside)
    if re.search("[-+−=<>]", outside):
        return Level.SUM
    if "/" in outside:
        return Level.QUOTIENT
    if re.search(r"[ ·∗]|#\d", outside):
        return Level.PRODUCT
    return Level.POWER if raised else Level.ATOM
