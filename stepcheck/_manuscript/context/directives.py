"""The comments with which an author steers: `% stepcheck: assume \\beta > 0`."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from stepcheck._manuscript.parse.appearance import tidied
from stepcheck._manuscript.parse.conditions import NOUNS
from stepcheck._manuscript.parse.knowledge import ADJECTIVES
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._manuscript.tex.macros import Macros
from stepcheck._manuscript.tex.tokens import Token, texts_of, tokenize
from stepcheck._results import Location
from stepcheck._results.comments import for_file
from stepcheck._results.errors import LoadError

EXAMPLES = {
    "assume": r"assume \beta > 0, or assume n positive integer",
    "function": "function f, g",
    "forget": "forget x, or forget all",
    "skip": "skip, or skip and a reason",
    "identity": "identity",
}
_COMMENT = re.compile(r"%+\s*(?P<name>[A-Za-z][A-Za-z_-]{5,11})\s*(?P<colon>:?)\s*(?P<verb>\w*)")
_WORD = re.compile(r"(?<![\\\w{])[A-Za-z]{3,}(?![\w}])")
_DESCRIPTION = re.compile(rf"((?:\s+(?:{'|'.join([*ADJECTIVES, *NOUNS])})s?\b)+)\s*(?:,|$)")
_LONGEST = 1_000


@dataclass(frozen=True)
class Directive:
    verb: str
    place: Location
    text: str = ""
    # Each part is mathematics, and the words that describe it, if any: ("n", "positive integer").
    parts: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...] = ()
    sentences_before: int = 0  # since the last display

    def error(self, problem: str) -> LoadError:
        return LoadError(
            f'The directive "{self.verb} {self.text[:80]}" is not understood: {problem}.',
            for_file(f"Write, for example, % stepcheck: {EXAMPLES[self.verb]}.", self.place.path),
            self.place,
        )


def directive_in(comment: Token, macros: Macros) -> Directive | None:
    """The directive that a comment is. One that is nearly a directive is an error."""
    match = _COMMENT.match(comment.text)
    if match is None:
        return None
    name, verb = match["name"], match["verb"]
    if name.lower() != "stepcheck" or not match["colon"]:
        resembles = verb in EXAMPLES and get_close_matches(name.lower(), ["stepcheck"], cutoff=0.8)
        if resembles:
            remedy = for_file(f"Write % stepcheck: {verb}.", comment.place.path)
            raise LoadError("This directive is misspelt.", remedy, comment.place)
        return None
    if verb not in EXAMPLES:
        guess = "".join(f"Did you mean {near}? " for near in get_close_matches(verb, EXAMPLES, 1))
        remedy = f"{guess}The directives are {', '.join(EXAMPLES)}."
        raise LoadError(f'There is no directive "{verb[:40]}".', remedy, comment.place)
    text = comment.text[match.end() :].strip()
    directive = Directive(verb, comment.place, text)
    if verb == "skip" or (verb, text) == ("forget", "all"):
        return directive
    text = text.partition(" %")[0].strip()
    if verb == "identity":
        if text and not text.startswith("%"):
            raise directive.error("it takes nothing more")
        return directive
    try:
        return Directive(verb, comment.place, text, _parts(text, comment.place, macros))
    except Unreadable as refusal:
        raise directive.error(refusal.reason) from None


def _parts(
    text: str, place: Location, macros: Macros
) -> tuple[tuple[tuple[str, ...], tuple[str, ...]], ...]:
    if not text or len(text) > _LONGEST:
        raise Unreadable("it is too long" if text else "it names nothing")
    text = text.replace("$", "").replace("!=", r"\ne ").replace("non-", "non").rstrip(".")
    text = re.sub(r"\s+(?:is|are)(?:\s+an?)?(?=\s)", "", re.sub(r",?\s+and\s+", ", ", text))
    *described, rest = _DESCRIPTION.split(" ".join(text.split()))
    pairs = [*zip(described[::2], described[1::2], strict=True), (rest, "")]
    parts = []
    for mathematics, words in pairs:
        if stray := _WORD.search(mathematics):
            known = ", ".join([*ADJECTIVES, *NOUNS])
            raise Unreadable(f'"{stray[0]}" is neither a command nor one of {known}')
        if mathematics.strip() or words:
            tokens = tidied(macros.expand(tokenize(mathematics, place.path, place.line)))
            parts.append(
                (tuple(texts_of(tokens)), tuple(w.removesuffix("s") for w in words.split()))
            )
    return tuple(parts)
