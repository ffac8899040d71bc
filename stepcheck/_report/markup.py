"""Mathematics and prose as HTML. Whatever a user wrote stays text."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from stepcheck._results import Formula

# All that MathML needs for layout. A link or a style in a user's LaTeX is dropped.
_ATTRIBUTES = frozenset(
    {"stretchy", "fence", "form", "accent", "mathvariant", "linethickness", "width", "lspace"}
    | {"rspace", "minsize", "maxsize", "movablelimits", "displaystyle", "scriptlevel"}
)
_TOKEN = re.compile(
    r"(?P<open>\{|\\left(?![a-z])|\\begin|\\langle)|(?P<close>\}|\\right(?![a-z])|\\end|\\rangle)"
    r"|(?P<gap> (?:[-+=<>]|:=|\\(?:le|ge|ne|approx|sim)) |\\text\{,? )|\\."
)
_INDEX = r"[^\W_]{1,3}(?![^\W_])"
# A single letter with an index, as prose writes it: α_c, c_{n,p}, x^(3/2). Not snake_case.
_SCRIPT = re.compile(
    rf"((?<![A-Za-z_])[^\W\d_][\u0300-\u036f]?|[)⟩]|\d(?=\^))"
    rf"((?:[_^](?:\{{[^{{}}]*\}}|\([^()]*\)|{_INDEX}|[+−±∞]))+)(?!_)"
)
_ONE_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|\(([^()]*)\)|([^_^]+))")


def prose(text: str) -> Markup:
    """Text as typed, with the indices of its symbols lowered or raised."""

    def script(found: re.Match[str]) -> str:
        tag = "sub" if found[1] == "_" else "sup"
        return f"<{tag}>{found[2] or found[3] or found[4] or ''}</{tag}>"

    printable = text.encode("utf-8", "replace").decode()
    safe = str(escape(printable))
    return Markup(_SCRIPT.sub(lambda m: m[1] + _ONE_SCRIPT.sub(script, m[2]), safe))


def maths(formula: Formula, display: bool = False) -> Markup:
    """A formula as MathML, in pieces between which a narrow page may break the line."""
    pieces = _typeset(formula.latex, display) if formula.latex else None
    if pieces is None:
        return prose(formula.text)
    return Markup('<span class="maths">{}</span>').format(Markup(pieces))


@lru_cache(maxsize=8192)
def _typeset(latex: str, display: bool) -> str | None:
    first, *rest = _pieces(latex)
    try:
        # The empty group makes a leading sign a binary one.
        trees = [convert_to_element(piece) for piece in (first, *(f"{{}}{p}" for p in rest))]
    except Exception:  # noqa: BLE001 - it has many kinds for LaTeX that it cannot read
        return None
    style = ' displaystyle="true"' if display else ""
    written = "<wbr>".join(f"<math{style}>{''.join(map(_written, tree))}</math>" for tree in trees)
    # A command that it does not know comes through as it is, and the plain line is better.
    return None if re.search(r"\\[A-Za-z]", written) else written


def _pieces(latex: str) -> list[str]:
    """Cut before each relation and sign that is in no bracket."""
    cuts, depth = [0], 0
    for token in _TOKEN.finditer(latex):
        if token["gap"] and depth == 0 and token.start():
            cuts.append(token.start())
        depth += bool(token["open"] or token[0].startswith(r"\text{")) - bool(token["close"])
    return [latex[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _written(node: Element) -> str:
    tag, text = node.tag, html.unescape(node.text or "")
    attributes = {key: value for key, value in node.attrib.items() if key in _ATTRIBUTES}
    if tag == "mo" and text.isalpha() and text != "lim":
        tag, attributes = "mi", {"mathvariant": "normal"}  # a name, without an operator's spacing
    elif tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        attributes["mathvariant"] = "normal"  # as TeX sets capital Greek
    elif text == "/":
        tag, attributes = "mo", {"lspace": "0", "rspace": "0", "stretchy": "false"}
    elif tag == "mi" and text in (":", ":="):
        tag = "mo"
    elif tag == "mo" and text in ("⟨", "⟩", "|") and "fence" not in attributes:
        attributes |= {"stretchy": "false", "lspace": "0", "rspace": "0"}
    if tag == "mover" and node[-1].text and html.unescape(node[-1].text) in "^~¯˙→":
        attributes["accent"] = "true"
    listed = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return f"<{tag}{listed}>{escape(text)}{''.join(map(_written, node))}</{tag}>"
