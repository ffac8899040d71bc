"""Read a symbol's name as notation: alpha_c is α with index c, and qhat is q with a hat."""

import re
import unicodedata
from functools import lru_cache

from stepcheck._glyphs import ACCENTS, GREEK, explicit_scripts, in_bold, to_ascii
from stepcheck._typeset.boxes import Box, Fenced, Glyph, Indexed, Postfix, Power

_ACCENT = "|".join(ACCENTS)
_ACCENT_BEFORE = re.compile(rf"\\(?:wide)?({_ACCENT}) ?\{{?(\\?[^\W\d_]+)\}}?")
_ACCENT_AFTER = re.compile(rf"([^\W\d_]+?)_?({_ACCENT})(?![^\W\d_])")
_PARTS = re.compile(r"([^\W\d_]+[\u0300-\u036f\u20d7]*)(?:_?(\d+)|_([^^']+))?(?:\^([^_']+))?('*)")
_COMMANDS = {letter: name for name, letter in GREEK.items()}
# Capitals that look like Latin ones have no command of their own.
_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_MARKS = {mark: name for name, mark in ACCENTS.items()}
_MARKERS = {"⋯": Glyph("⋯", "...", r"\cdots"), "±": Glyph("(±1)", "(+/-1)", r"(\pm 1)")}
_TEX_SIGNS = {
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "−": "-",
    "′": "'",
    "·": r"\cdot ",
    "∞": r"\infty ",
    "‖": r"\|",
    "%": r"\%",
    "&": r"\&",
    "$": r"\$",
    "\\": r"\backslash ",
    " ": r"\,",
}


@lru_cache(maxsize=4096)
def name_box(name: str) -> Box:
    """The notation that a name stands for; a name that is none is shown as it is, as one thing."""
    if re.fullmatch(r"\d+\.\d+", name):  # a manuscript's decimal, kept as it was printed
        return Glyph(name, name, name)
    if name in _MARKERS:
        return _MARKERS[name]
    bare = _ACCENT_BEFORE.sub(r"\2\1", name)
    bare = re.sub(r"(?<=[^\W\d_])((?:prime)+)(.*)", lambda m: m[2] + "'" * m[1].count("p"), bare)
    bare = re.sub(r"^([A-Z])cal(?![a-z])", _calligraphic, bare)
    bare = in_bold(bare)
    bare = _ACCENT_AFTER.sub(_accented, re.sub(r"[\\{}]", "", explicit_scripts(bare)))
    parts = _PARTS.fullmatch(bare.replace("__", "^"))
    # Det_k has an index, and learning_rate has none.
    if parts is None or (len(parts[3] or "") > 1 and len(parts[1]) > 2 and parts[1] not in GREEK):
        plain = re.fullmatch(r"[^\W\d]\w*", name)
        return _letters(name) if plain else Fenced("()", (_letters(name),))
    box: Box = _letters(parts[1])
    if index := parts[2] or parts[3]:
        box = Indexed(box, tuple(map(_letters, re.split("[,_]", index))))
    if parts[4]:
        box = Power(box, _letters(parts[4]))
    return Postfix(box, parts[5]) if parts[5] else box


def upright(name: str) -> Glyph:
    """The name of a function, such as erf."""
    escaped = name.replace("_", r"\_")
    return Glyph(name, to_ascii(name), rf"\operatorname{{{escaped}}}")


def _calligraphic(found: re.Match[str]) -> str:
    try:
        return unicodedata.lookup(f"MATHEMATICAL SCRIPT CAPITAL {found[1]}")
    except KeyError:  # the commonest were in Unicode before the rest, under another name
        return unicodedata.lookup(f"SCRIPT CAPITAL {found[1]}")


def _accented(found: re.Match[str]) -> str:
    letter = GREEK.get(found[1], found[1])
    return letter + ACCENTS[found[2]] if len(letter) == 1 and found[0] != "hbar" else found[0]


def _letters(name: str) -> Glyph:
    text = GREEK.get(name, name).replace("-", "−")
    bare = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    if len(bare) > 2 and not bare.isdigit() and not re.fullmatch(r"\w[+−]\w", bare):
        safe = re.sub(r"([_#%&$])", r"\\\1", re.sub(r"[\\{}^~]", "", text))
        return Glyph(text, to_ascii(name), rf"\mathrm{{{safe}}}")
    return Glyph(text, _ascii_letters(text), tex_of(re.sub("[{}^_#]", "", text)))


def _ascii_letters(text: str) -> str:
    # Without the suffix, a calligraphic or a bold Z would pass for a plain one.
    name = unicodedata.name(text[:1] or " ", "")
    suffix = "cal" if "SCRIPT CAPITAL" in name else "bold" if "BOLD" in name else ""
    return to_ascii(text[0]) + suffix + to_ascii(text[1:]) if suffix else to_ascii(text)


def tex_of(text: str) -> str:
    """LaTeX for notation that was written in Unicode."""
    pieces: list[str] = []
    for character in unicodedata.normalize("NFD", explicit_scripts(text)):
        if character in _MARKS and pieces:
            pieces[-1] = rf"\{_MARKS[character]}{{{pieces[-1]}}}"
        elif unicodedata.name(character, "").startswith("MATHEMATICAL BOLD"):
            plain = unicodedata.normalize("NFKC", character)
            bold = r"\mathbf" if plain.isascii() else r"\boldsymbol"
            pieces.append(f"{bold}{{{tex_of(plain)}}}")
        elif character in _LATIN:
            pieces.append(_LATIN[character])
        elif character in _COMMANDS:
            pieces.append(rf"\{_COMMANDS[character]} ")
        else:
            pieces.append(_TEX_SIGNS.get(character, character))
    return "".join(pieces).strip()
