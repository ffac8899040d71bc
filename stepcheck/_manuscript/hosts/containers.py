"""What the directives of MyST and reStructuredText, and Pandoc's divs, mean to a reader."""

import re
from collections.abc import Iterator
from textwrap import dedent

from stepcheck._manuscript.hosts.pieces import Kind, Piece, Reader

# Quarto's prefixes, and the environments that they stand for.
_PREFIXES = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
    "alg": "algorithm",
}
_OTHERS = "proof problem question answer assumption axiom criterion observation property claim"
ENVIRONMENTS = frozenset({*_PREFIXES.values(), *_OTHERS.split()})
# Any other directive may hold code, so it is passed over.
_HOLDS_PROSE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|topic"
    r"|sidebar|margin|aside|epigraph|highlights|pull-quote|compound|container|div|only|figure"
    r"|dropdown|toggle|card|grid(-item(-card)?)?|tab(s|bed|-set|-item)?|(list-)?table|glossary"
    r"|line-block|(py:)?(function|class|method|attribute)"
)
_OPTIONS = re.compile(r"---\n(?s:.*?)\n---[ \t]*\n|(?:[ \t]*:[\w-]+:(?:[ \t].*)?\n)*")
_OPTION = re.compile(r"^[ \t]*:?([\w-]+):[ \t]*(.*)", re.MULTILINE)


def environment_of(attributes: str) -> str:
    """That of a div such as `{.proof}` or `{#exm-coin}`, or "" if it stands for none."""
    for word in re.sub(r"""=(".*?"|'.*?'|\S+)""", "", attributes).lower().split():
        word = word.strip("{}:")
        name = _PREFIXES.get(word[1:].partition("-")[0]) if word[:1] == "#" else word.lstrip(".")
        if name in ENVIRONMENTS:
            return name
    return ""


def directive(name: str, argument: str, body: str, line: int, read: Reader) -> Iterator[Piece]:
    """The argument stands on `line`, and the body begins on the next."""
    name = re.sub(r"^(prf|proof):", "", name.lower())
    head = _OPTIONS.match(body := f"{dedent(body)}\n")
    assert head is not None
    options = {key: value.strip("\"' ") for key, value in _OPTION.findall(head[0])}
    body = "\n" * head[0].count("\n") + body[head.end() :]
    stem, _, gate = name.rpartition("-")
    if name == "math":
        label = options.get("label") or options.get("name", "")
        yield Piece(Kind.DISPLAY, line, _in_rows(f"{argument}\n{body}"), label)
    elif name == "include":
        if not argument.startswith("<") and options.keys().isdisjoint({"literal", "code"}):
            yield Piece(Kind.INCLUDE, line, argument)
    elif name == "stepcheck":
        yield Piece(Kind.COMMENT, line, " ".join(f"stepcheck: {argument} {body}".split()))
    elif stem in ENVIRONMENTS and gate in ("start", "end"):
        yield Piece(Kind.OPEN if gate == "start" else Kind.CLOSE, line, stem)
        yield from read(body, line + 1)
    elif name in ENVIRONMENTS or _HOLDS_PROSE.fullmatch(name):
        kind = name if name in ENVIRONMENTS else environment_of(options.get("class", ""))
        yield Piece(Kind.OPEN, line, kind)
        # Elsewhere the argument is a label, a file or a condition.
        if name in ("solution", "figure", "only", "container", "div") or not argument:
            yield from read(body, line + 1)
        else:
            yield from read(f"{argument}\n{body}", line)
        yield Piece(Kind.CLOSE, line + body.count("\n"))


def _in_rows(text: str) -> str:
    """To Sphinx a blank line parts two equations."""
    first, *others = re.split(r"(?<=\S)(?=[ \t]*\n[ \t]*\n\s*\S)", text)
    for other in others:
        is_open = first.count(r"\begin") > first.count(r"\end") or first.endswith(r"\\")
        first += other if is_open else other.replace("\n", "\n\\\\", 1)
    return first


def comments(text: str, line: int) -> Iterator[Piece]:
    """One comment may hold several directives, and a directive may take several lines."""
    for part in re.split(r"(?im)^(?=[ \t]*stepcheck\s*:)", text):
        if words := " ".join(part.lstrip("-% \t\n").split()):
            yield Piece(Kind.COMMENT, line, words)
        line += part.count("\n")
