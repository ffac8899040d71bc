"""An author's own LaTeX as MathML. Unlike ours, it may hold anything, and need not be well formed.

The converter mends or drops what it does not expect. That could hide the very slip that the report
points at, so such LaTeX is refused, and the page shows its source.
"""

import re
from itertools import accumulate, cycle

from stepcheck._lesson.mathml import mathml

# Longer than any display that is meant to be read, and short enough to convert at once.
LONGEST = 5000

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_DEFINING = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|Declare[A-Za-z]+)")
_TEXT = re.compile(r"\\(?:text(?:rm|normal|up)?|[mh]box)\s*\{([^{}]*)\}")
# TeX leaves a gap in "log p", and the converter does not.
_FUNCTION = r"\\(?:log|ln|exp|det|(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?)(?![A-Za-z])"
_SCRIPTS = r"(?:[_^](?:\w|\{[^{}]*\}))*"
_BARE_ARGUMENT = r"(?:[^\W_]|\{|\\(?!left|[bB]ig|limits)[A-Za-z])"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:label|tag\*?)\s*\{[^{}]*\}", " "),
        (r"\\(?:nonumber|notag|qedhere|allowbreak|nolimits|ensuremath|xspace)(?![A-Za-z])", " "),
        (r"\\display(?:limits|break(?:\[\d\])?)", " "),
        (rf"({_FUNCTION}{_SCRIPTS})(?=\s*{_BARE_ARGUMENT})", r"\1\\,"),
        (r"\\math(?:ds|bbm)(?![A-Za-z])", r"\\mathbb"),
        (r"\\mathop(?![A-Za-z])", " "),
        (r"\\coloneqq(?![A-Za-z])", ":="),
        (r"\\(?:eq)?ref\s*\{([^{}\\]*)\}", r"\\text{(\1)}"),
        # Only the brackets of \left and \right are let grow.
        (r"\\begin\{bmatrix\}", r"\\left[\\begin{matrix}"),
        (r"\\end\{bmatrix\}", r"\\end{matrix}\\right]"),
        (r"\\begin\{vmatrix\}", r"\\left|\\begin{matrix}"),
        (r"\\end\{vmatrix\}", r"\\end{matrix}\\right|"),
    )
]


def authored_mathml(latex: str, display: bool) -> str | None:
    """None if it cannot be set as it was written."""
    if len(latex) > LONGEST or not _is_well_formed(latex):
        return None
    latex = _TEXT.sub(_with_maths_outside, latex)
    for pattern, replacement in _RESPELLINGS:
        latex = pattern.sub(replacement, latex)
    return mathml(latex, display, whole=True)


def _is_well_formed(latex: str) -> bool:
    """Its braces match, and it has no comment and defines no macro."""
    tokens = _TOKEN.findall(latex)
    depths = [0, *accumulate((token == "{") - (token == "}") for token in tokens)]
    hides = any(token == "%" or _DEFINING.fullmatch(token) for token in tokens)
    return min(depths) == depths[-1] == 0 and not hides


def _with_maths_outside(text: re.Match[str]) -> str:
    r"""\text{if $x > 0$} as \text{if }{x > 0}."""
    parts = re.split(r"(?<!\\)\$", text[1])
    if len(parts) == 1 or len(parts) % 2 == 0:
        return rf"\text{{{text[1]}}}"
    forms = zip(cycle((r"\text{%s}", "{%s}")), parts, strict=False)
    return "{" + "".join(form % part for form, part in forms if part) + "}"
