"""LaTeX as MathML, which browsers set by themselves, adjusted to look as TeX would set it."""

import html
import re
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import escape

from stepcheck._lesson.alphabets import in_alphabet

# All that MathML needs for layout. A link or a style in a user's LaTeX is dropped.
_ATTRIBUTES = frozenset(
    {"stretchy", "fence", "form", "accent", "mathvariant", "linethickness", "width", "lspace"}
    | {"rspace", "minsize", "maxsize", "movablelimits", "displaystyle", "scriptlevel", "notation"}
)
_TOKEN = re.compile(
    r"(?P<open>\{|\\left(?![a-z])|\\begin|\\langle)|(?P<close>\}|\\right(?![a-z])|\\end|\\rangle)"
    r"|(?P<gap> (?:[-+=<>]|:=|\\(?:le|ge|ne|approx|sim)) |\\text\{,? )|(?P<comma>,\\ )|\\."
)
_UPRIGHT = re.compile(r"\\mathrm(?=\{[A-Za-z]+\})")
_WORD_GAP = re.compile(r"\\text\{ (if|as|within) \}")
_OPERAND_EXPECTED = frozenset("([{,;=<>≤≥≈∼~≔→")
_SIZED = frozenset({"fence", "minsize"})
# An inline formula with less LaTeX than this is never broken.
_SHORT = 60
_TIGHT = {"lspace": "0", "rspace": "0"}
_SCRIPTED = {"msub": "munder", "msup": "mover", "msubsup": "munderover"}
_WITH_LIMITS = ("∑", "∏", "lim", "max", "min")
_PARTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2)
_PARTS |= {"msubsup": 3, "munderover": 3}
_TALL = frozenset({"mfrac", "mtable"})


@lru_cache(maxsize=8192)
def mathml(latex: str, display: bool, whole: bool = False) -> str | None:
    """A row of <math> elements, or None if `latex` cannot be read.

    LaTeX that we did not write stays `whole`, since it is not known where it can be cut.
    """
    pieces = _pieces(latex) if not whole and (display or len(latex) > _SHORT) else [latex]
    first, *rest = map(_for_converter, pieces)
    try:
        # The empty group makes a leading sign a binary one.
        trees = [convert_to_element(piece) for piece in (first, *(f"{{}}{p}" for p in rest))]
        rows = [_written(tree[0], False) for tree in trees]
    except Exception:  # noqa: BLE001 - it has many kinds for LaTeX that it cannot read
        return None
    if any(len(node) != _PARTS.get(node.tag, len(node)) for tree in trees for node in tree.iter()):
        return None
    style = ' displaystyle="true"' if display else ""
    sides: list[str] = []
    for piece, row in zip(pieces, rows, strict=True):
        element = f"<math{style}>{row}</math>"
        if sides and piece.startswith((" + ", " - ")):
            sides[-1] += element
        else:
            sides.append(element)
    # A side stays whole if it can, so that a line breaks at a relation before it does at a sign.
    written = "".join(f'<span class="side">{side}</span>' for side in sides)
    # A command that it does not know comes through as it is, and the plain line is better.
    return None if re.search(r"\\[A-Za-z]", written) else written


def _pieces(latex: str) -> list[str]:
    """Cut before each relation and sign that is in no bracket; among conditions, at commas."""
    cuts, depth, in_conditions = [0], 0, False
    for token in _TOKEN.finditer(latex):
        word = token[0].startswith(r"\text{")
        if depth == 0 and token["comma"]:
            cuts.append(token.end())
        elif depth == 0 and token["gap"] and token.start() and (word or not in_conditions):
            cuts.append(token.start())
            in_conditions = in_conditions or word
        depth += bool(token["open"] or word) - bool(token["close"])
    return [latex[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _for_converter(latex: str) -> str:
    """Respell what the converter reads wrongly."""
    latex = _UPRIGHT.sub(r"\\operatorname", latex).replace(":=", r"\coloneq ")
    # Only the brackets of \left and \right are let grow.
    latex = latex.replace(r"\begin{pmatrix}", r"\left(\begin{matrix}")
    latex = latex.replace(r"\end{pmatrix}", r"\end{matrix}\right)")
    latex = _WORD_GAP.sub(r"\\enspace \\text{\1}\\enspace ", latex)
    return latex.replace(r"\mathbf{1}", r"\text{𝟏}").replace(r"\mathbf{0}", r"\text{𝟎}")


def _text(node: Element) -> str:
    return html.unescape(node.text or "")


def _is_tall(node: Element) -> bool:
    if node.tag in _TALL or _text(node) in ("∑", "∏", "∫", "lim"):
        return True
    return any(map(_is_tall, node[:1] if node.tag in _SCRIPTED else node))


def _written(node: Element, small: bool) -> str:
    """Written here, because the converter's own output does not escape what \\text holds."""
    tag, text = node.tag, _text(node)
    attributes = {key: value for key, value in node.attrib.items() if key in _ATTRIBUTES}
    if attributes.get("mathvariant", "normal") != "normal":
        text = in_alphabet(text, attributes.pop("mathvariant"))
    if tag == "mo" and text.isalpha() and text not in ("lim", "ˆ"):
        tag, attributes = "mi", {"mathvariant": "normal"}  # a name, without an operator's spacing
    elif tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        attributes["mathvariant"] = "normal"
    elif text == "/" or (tag == "mo" and text in "()[]⟨⟩|‖" and not _SIZED & attributes.keys()):
        tag, attributes = "mo", {"stretchy": "false", **_TIGHT}
    elif text == ";":
        tag = "mo"
    elif text in ("∞", "∂"):
        tag, attributes = "mi", {}
    elif text == "~":
        tag, text = "mo", "∼"
    elif tag == "mo" and small:
        attributes |= _TIGHT
    elif tag == "mover" and _text(node[-1]) in ("^", "~", "¯", "˙", "¨", "→"):
        attributes["accent"] = "true"
        node[-1].attrib = {"stretchy": "false"}
        node[-1].text = {"^": "ˆ", "~": "˜"}.get(_text(node[-1]), node[-1].text)
    elif tag in _SCRIPTED and _text(node[0]) in _WITH_LIMITS:
        tag = _SCRIPTED[tag]
        node[0].set("movablelimits", "true")
    elif tag == "msup" and _text(node[-1]) in ("′", "″", "‴"):
        tag = "mrow"  # the font's primes are raised already
    elif tag == "mtable":
        attributes["displaystyle"] = "true"
    elif tag == "mrow" and len(node) and node[0].get("fence") and not _is_tall(node):
        for fence in (node[0], node[-1]):
            fence.set("stretchy", "false")
    for before, sign in pairwise(node if tag == "mrow" else ()):
        if _text(sign) == "−" and _text(before) in _OPERAND_EXPECTED:
            sign.set("form", "prefix")
    scripted = node.tag in _SCRIPTED
    inside = "".join(_written(child, small or (scripted and i > 0)) for i, child in enumerate(node))
    listed = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return f"<{tag}{listed}>{escape(text)}{inside}</{tag}>"
