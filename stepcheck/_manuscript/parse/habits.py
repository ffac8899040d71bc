"""Two habits of typing that show only in a whole formula, once it has been tidied."""

import re

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.tex.tokens import Token, texts_of

# These letters are a name, though TeX sets them as a product. Most need a bracket after them.
_ELEMENTARY = "((arc)?(sin|cos|tan)h?|log|exp)"
_UNSLASHED = re.compile(
    rf"(?<![_^])(?<![_^]\{{)({_ELEMENTARY}(?=[a-z]?({_ELEMENTARY}|[^a-z]|$))|"
    r"(ln|det|max|min|erfc?|[Vv]ar|[Cc]ov|Corr|Pr|[Tt]r|SD|R?MSE|SS[ERT]|[ERT]SS|KL|LL)(?=[(\[]))"
)
_NEED_BRACES = v.commands("over choose")


def with_names_joined(tokens: list[Token]) -> list[Token]:
    """Var(X) as if it were \\operatorname{Var}(X)."""
    joined = list(tokens)
    letters = "".join(text if len(text) == 1 else " " for text in texts_of(tokens))
    for found in reversed(list(_UNSLASHED.finditer(letters))):
        joined[found.start() : found.end()] = [tokens[found.start()].saying(v.upright(found[0]))]
    return joined


def without_inner_braces(tokens: list[Token]) -> list[Token]:
    """P(A | B) for P({A | B}), as a macro with an argument often leaves it."""
    texts, opened, idle = ["", *texts_of(tokens), ""], [], set()
    for end, text in enumerate(texts):
        if text == "{":
            opened.append(end)
        elif text == "}" and opened:
            start = opened.pop()
            fills = texts[start - 1] in ("(", "[") and texts[end + 1] in (")", "]")
            if fills and _NEED_BRACES.isdisjoint(texts[start:end]):
                idle |= {start, end}
    return [token for position, token in enumerate(tokens, start=1) if position not in idle]
