"""Mathematics and prose as HTML. Whatever a user wrote stays text."""

import re
from itertools import cycle

from markupsafe import Markup, escape

from stepcheck._lesson.authored import authored_mathml
from stepcheck._lesson.mathml import mathml
from stepcheck._results import Formula

_INDEX = r"[^\W_]{1,3}(?![^\W_])"
# A symbol with an index, as prose writes it: α_c, c_{n,p}, x^(3/2), Det_k. Not snake_case.
_SCRIPT = re.compile(
    rf"((?<![A-Za-z_])[^\W\d_][\u0300-\u036f]?|[)⟩]|\d(?=\^)"
    r"|(?<!\w)[A-Z][a-z]{1,3}(?=_[^\W_]\b))"
    rf"((?:[_^](?:\{{[^{{}}]*\}}|\([^()]*\)|{_INDEX}|[-+−±∞](?![^\W_])|[+−±∞]))+)(?!_)"
)
_MATHTEXT = re.compile(r"(?<!\\)\$")
_ONE_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|\(([^()]*)\)|([^_^]+))")


def prose(text: str) -> Markup:
    """Text as typed, with the indices of its symbols lowered or raised."""

    def script(found: re.Match[str]) -> str:
        tag = "sub" if found[1] == "_" else "sup"
        inside = found[2] or found[3] or found[4] or ""
        return f"<{tag}>{inside.replace('-', '−')}</{tag}>"

    printable = text.encode("utf-8", "replace").decode()
    safe = str(escape(printable))
    return Markup(_SCRIPT.sub(lambda m: m[1] + _ONE_SCRIPT.sub(script, m[2]), safe))


def plot_title(text: str) -> Markup:
    """A title as Matplotlib reads it: what stands between a pair of dollar signs is LaTeX."""
    parts = _MATHTEXT.split(text)
    if len(parts) % 2 == 0:
        parts = [text]
    return Markup().join(
        maths(Formula(part, part, part)) if odd else prose(part.replace(r"\$", "$"))
        for odd, part in zip(cycle((False, True)), parts, strict=False)
    )


def as_written(latex: str, display: bool = False) -> Markup:
    """An author's LaTeX, typeset; failing that, its source."""
    pieces = authored_mathml(latex, display)
    if pieces is None:
        return Markup('<code class="latex">{}</code>').format(" ".join(latex.split()))
    return Markup('<span class="maths">{}</span>').format(Markup(pieces))


def maths(formula: Formula, display: bool = False) -> Markup:
    """A formula as MathML, in pieces between which a narrow page may break the line."""
    pieces = mathml(formula.latex, display) if formula.latex else None
    if pieces is None:
        return prose(formula.text)
    return Markup('<span class="maths">{}</span>').format(Markup(pieces))
