"""A bracket that never closes. Half-open intervals are why round and square ones count alike."""

from dataclasses import replace
from itertools import pairwise

from stepcheck._manuscript.step import ManuscriptStep
from stepcheck._manuscript.tex.tokens import Token, texts_of
from stepcheck._model.steps import Kind

# "1)" numbers a case, and \right. leaves a bracket open on purpose, so these are only suspects.
_LIKELY, _POSSIBLE = 0.8, 0.3


def open_brackets(tokens: list[Token]) -> int | None:
    """How many more open than close in a display. None if it has one that is invisible."""
    texts = [text for text in texts_of(tokens) if text != " "]
    surplus = _surplus(texts)
    pairs = set(pairwise(texts))
    invisible = not pairs.isdisjoint({(r"\left", "."), (r"\right", ".")})
    reversed_interval = not pairs.isdisjoint({(r"\in", "]"), (r"\left", "]"), (r"\right", "[")})
    return None if surplus and (invisible or reversed_interval) else surplus


def _surplus(texts: list[str]) -> int:
    opened = sum(map(texts.count, ("(", "[", r"\lbrack")))
    return opened - sum(map(texts.count, (")", "]", r"\rbrack")))


def with_bracket_slip(
    steps: list[ManuscriptStep], surpluses: list[int | None], position: int
) -> list[ManuscriptStep]:
    """The steps of one display, of which the first with such a bracket reports it."""
    surplus = surpluses[position]
    unread = (step for step in steps if not step.claims)
    faulty = [step for step in unread if _surplus(list(step.latex))]
    if not faulty or surplus == 0:
        return steps
    # A formula may go on in the next display.
    neighbour = position + (1 if surplus and surplus > 0 else -1)
    goes_on = surplus is None or surpluses[max(neighbour, 0) : neighbour + 1] == [-surplus]
    suspicion = _POSSIBLE if goes_on else 1.0 if surplus and surplus > 0 else _LIKELY
    is_open = _surplus(list(faulty[0].latex)) > 0
    reason = "a bracket is never closed" if is_open else "a bracket closes that was never opened"
    slip = replace(faulty[0], kind=Kind.SKIPPED, stated=None, suspicion=suspicion)
    slip = replace(slip, reason=reason, hint="match the brackets")
    return [slip if step is faulty[0] else step for step in steps]
