"""Find the chains of relations in a display, across its rows and columns.

The display is first cut wherever a formula might end: at rows, columns, wide spaces, commas and
words. Each piece then either carries on a chain or begins a new one. Where the page does not show
which, the side in question is marked UNCLEAR, so that it is refused and never cut short.
"""

import re
from dataclasses import dataclass, field

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.appearance import inside, is_label, is_upright, is_words
from stepcheck._manuscript.tex.tokens import Token, texts_of

UNCLEAR = r"\unclear"
_BINARY = v.SIGNS | v.PRODUCTS
_PUNCTUATION = (",", ";", ".")
_TAG = re.compile(
    r"\((\d+[a-z]?|[ivx]+|(\\cdot|\\dagger|\\ddagger|\\star)+)\)|\\(square|Box|blacksquare|qed)"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(if|iff|for|when|whenever|where|with|as|at|since|because|provided|given|unless|"
    r"using|assuming|subject|s\.t)\b"
)


@dataclass
class Clause:
    """One formula of a display: a chain, or something said beside one."""

    tokens: list[Token]
    row: int
    column: int
    remarks: list[str] = field(default_factory=list)  # words that follow one of its lines
    asides: list["Clause"] = field(default_factory=list)  # conditions stated beside it
    rows: dict[int, int] = field(default_factory=dict)  # the row of each token, by position
    implication: bool = False  # it is one end of an arrow
    units: bool = False  # words follow a side with no space between
    listed: bool = False  # more values follow after a comma


@dataclass
class _Piece:
    row: int
    column: int = 0
    before: set[str] = field(default_factory=set)  # what parts it from the piece before
    words: str = ""
    tokens: list[Token] = field(default_factory=list)


def split_chain(tokens: list[Token]) -> tuple[list[list[Token]], list[int]]:
    """The sides of a chain, and the positions of the relations between them."""
    cuts = [i for i in outermost(texts_of(tokens)) if tokens[i].text in v.RELATIONS]
    ends = zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
    return [_trimmed(tokens[start + 1 : end]) for start, end in ends], cuts


def outermost(texts: list[str]) -> list[int]:
    """The positions that are outside all brackets."""
    nesting = _Nesting()
    return [position for position, text in enumerate(texts) if nesting.outside(text)]


def clauses_of(tokens: list[Token], environment: str) -> tuple[list[Clause], dict[int, str]]:
    """The formulas of a tidied display, and the label of each row that has one."""
    pieces, labels = _cut(_unwrapped(tokens, environment), environment)
    joiner = _Joiner(environment)
    for piece in pieces:
        joiner.add(piece)
    return joiner.clauses, labels


class _Nesting:
    """Forgiving of brackets that do not match, so that a slip spoils one side only."""

    def __init__(self) -> None:
        self.open: list[str] = []
        self.hard = 0  # groups and environments, which TeX itself makes sure are closed

    def outside(self, text: str) -> bool:
        if v.opens(text):
            self.open.append(text)
            self.hard += _is_hard(text)
        elif text == "}" or text.startswith(r"\end{"):
            while self.open and not _is_hard(self.open.pop()):
                pass
            self.hard = max(self.hard - 1, 0)
        elif v.closes(text):
            if self.open and not _is_hard(self.open[-1]):
                self.open.pop()
        else:
            if text == UNCLEAR and not self.hard:
                self.open.clear()
            return not self.open
        return False


def _is_hard(text: str) -> bool:
    return text == "{" or text.startswith(r"\begin{")


def _trimmed(tokens: list[Token]) -> list[Token]:
    kept = [i for i, token in enumerate(tokens) if token.text != v.THIN]
    return tokens[kept[0] : kept[-1] + 1] if kept else []


def _unwrapped(tokens: list[Token], environment: str) -> list[Token]:
    """Without the column layout of the environment, or of an array that fills it."""
    texts = texts_of(tokens)
    if texts[:2] == [r"\begin{array}", "{"] and texts.count(r"\end{array}") == 1:
        tokens = [token for token in tokens[1:] if token.text != r"\end{array}"]
    elif environment not in ("alignat", "IEEEeqnarray") or texts[:1] != ["{"]:
        return tokens
    texts = texts_of(tokens)
    return tokens[texts.index("}") + 1 :] if "}" in texts else tokens


def _cut(tokens: list[Token], environment: str) -> tuple[list[_Piece], dict[int, str]]:
    pieces, labels, nesting = [_Piece(0, before={v.ROW})], {}, _Nesting()
    texts, row, tabs = texts_of(tokens), 0, 0
    following = _following(texts)
    for position, token in enumerate(tokens):
        text, piece = token.text, pieces[-1]
        if is_label(text):
            labels[row] = inside(text)
            continue
        if text == v.ROW and not nesting.hard:
            row, tabs = row + 1, 0
            if nesting.open and following[position] in v.RELATIONS:
                piece.tokens.append(token.saying(UNCLEAR))
                nesting.open.clear()
        if not nesting.outside(text):
            if nesting.hard or text not in ("&", v.ROW, v.GAP):
                piece.tokens.append(token)
            continue
        if text == "&":
            tabs += 1
            if tabs % 2 or environment.endswith("eqnarray"):
                if not piece.tokens:
                    piece.before.add("indent")
                continue
        if not _separates(texts, position, piece, following[position]):
            if text != v.THIN or piece.tokens:
                piece.tokens.append(token)
            continue
        if piece.tokens or (text == v.ROW and (piece.words or "," in piece.before)):
            pieces.append(piece := _Piece(row))
        piece.row, piece.column = row, 0 if environment.endswith("eqnarray") else tabs // 2
        if is_words(text):
            piece.words += f" {inside(text)}"
            if piece.before.isdisjoint({v.GAP, v.ROW, "&", ","}):
                piece.before.add("touching")
        piece.before.add("arrow" if text in v.CONNECTIVES else "," if text in ",;." else text)
    return pieces, labels


def _following(texts: list[str]) -> list[str]:
    """For each position, the next token that is no kind of space."""
    found, upcoming = [], ""
    for text in reversed(texts):
        found.append(upcoming)
        if text not in ("&", v.THIN, v.GAP) and not is_label(text):
            upcoming = text
    return found[::-1]


def _separates(texts: list[str], position: int, piece: _Piece, following: str) -> bool:
    text = texts[position]
    if text in _PUNCTUATION:
        # A comma between digits may be a decimal mark: the side is refused as a whole.
        before = texts[position - 1] if position else ""
        after = "".join(texts[position + 1 : position + 2])
        return not (v.is_digit(after) and (text == "." or v.is_digit(before)))
    if is_words(text):
        last = next((t.text for t in reversed(piece.tokens) if t.text != v.THIN), "")
        stands_for_a_value = last in v.RELATIONS or last in _BINARY or last in ("^", "_")
        opens_a_chain = following in v.RELATIONS and (last or piece.words or v.ROW in piece.before)
        is_amid = last and following in _BINARY and texts[position + 1] != v.GAP
        return not (stands_for_a_value or opens_a_chain or is_amid)
    return text in (v.ROW, v.GAP, "&", r"\intertext", r"\forall") or text in v.CONNECTIVES


class _Joiner:
    def __init__(self, environment: str) -> None:
        self.clauses: list[Clause] = []
        self._one_formula = environment in ("multline", "dmath")
        self._latest: dict[int, Clause] = {}  # by column
        self._related: dict[int, int] = {}  # the column of each clause's first relation, by its id
        self._last: Clause | None = None
        self._last_row = -1

    def add(self, piece: _Piece) -> None:
        piece.tokens = _trimmed(piece.tokens)
        main = self.clauses[-1] if self.clauses else None
        if main is not None and v.ROW not in piece.before:
            main.units |= "touching" in piece.before and self._last is main
            main.remarks += [piece.words] if piece.words else []
        if not piece.tokens or self._is_remark(piece, main):
            return
        related = bool(split_chain(piece.tokens)[1])
        if target := self._continued(piece, related):
            self._extend(target, piece, related)
            self._demote_a_list(target)
        elif main is not None and self._is_aside(piece, related):
            main.asides.append(self._begin(piece, related))
        else:
            clause = self._latest[piece.column] = self._begin(piece, related)
            clause.implication = "arrow" in piece.before
            if main is not None and v.ROW not in piece.before:
                main.implication |= clause.implication
            self.clauses.append(clause)

    def _demote_a_list(self, clause: Clause) -> None:
        """n = 1 looks like a formula of its own until ", 2, ..." follows."""
        if len(self.clauses) < 2 or clause is not self.clauses[-1] or not clause.listed:
            return
        main = self.clauses[-2]
        if clause.row == main.rows[len(main.tokens) - 1] and _is_simple(clause.tokens[:1]):
            main.asides.append(self.clauses.pop())
            self._latest[main.column] = self._latest[clause.column] = main

    def _is_remark(self, piece: _Piece, main: Clause | None) -> bool:
        """Take a tag or a comment aside. A condition in brackets only loses the brackets."""
        texts = texts_of(piece.tokens)
        last = self._last.tokens[-1].text if self._last else ""
        if last in v.RELATIONS or last in _BINARY or piece.before.isdisjoint({v.GAP, "&", ","}):
            return False
        if _TAG.fullmatch("".join(texts)) and "," not in piece.before:
            return True
        wrapped = texts[0] in "([" and v.closes(texts[-1]) and not outermost(texts)
        content = piece.tokens[1:-1] if wrapped else piece.tokens
        if main is None or not content:
            return False
        first = content[0].text
        if is_words(first) or (is_upright(first) and (wrapped or len(content) == 1)):
            main.remarks.append(inside(first))
            main.units |= is_upright(first) and not wrapped
            piece.words, piece.tokens = f"{piece.words} {inside(first)}", _trimmed(content[1:])
            piece.before.add("aside")
            return not piece.tokens
        if wrapped and split_chain(content)[1]:
            piece.tokens = content
            piece.before.add("aside")
        return False

    def _continued(self, piece: _Piece, related: bool) -> Clause | None:
        """The clause that `piece` carries on, if any."""
        if self._last is None or "aside" in piece.before:
            return None
        first, new_row = piece.tokens[0].text, v.ROW in piece.before
        earlier = self._latest.get(piece.column, self.clauses[-1])
        target = earlier if new_row else self._last
        unfinished = target.tokens[-1].text in v.RELATIONS | _BINARY
        if first in v.RELATIONS:
            if "arrow" in piece.before:
                return None
            other_column = "&" in piece.before and id(target) in self._related
            return self._latest.get(piece.column, target) if other_column else target
        if unfinished and "arrow" not in piece.before:
            return target
        if "," in piece.before and not related and not new_row:
            target.listed = True
            piece.tokens.insert(0, piece.tokens[0].saying(","))
            return target
        if piece.words or not piece.before.isdisjoint({",", "arrow", r"\forall"}):
            return None
        both_related = related and id(target) in self._related
        if first in _BINARY:
            column = self._related.get(id(target), 0)
            if new_row and column and (related or piece.column < column):
                return None  # the next equation of a system, whose first terms are missing
            hanging = new_row and ("indent" in piece.before or self._one_formula)
            return None if first == "-" and both_related and not hanging else target
        if both_related or (new_row and related and "indent" not in piece.before):
            return target if self._one_formula and not both_related else None
        if not (self._one_formula and new_row):
            piece.tokens.insert(0, piece.tokens[0].saying(UNCLEAR))
        return target

    def _is_aside(self, piece: _Piece, related: bool) -> bool:
        if not piece.before.isdisjoint({"aside", r"\forall"}):
            return True
        if "arrow" in piece.before:
            return False
        if _CONDITIONAL.search(piece.words) and v.ROW not in piece.before:
            return True
        sides, cuts = split_chain(piece.tokens)
        relations = {piece.tokens[cut].text for cut in cuts}
        if piece.row != self._last_row and not _CONDITIONAL.search(piece.words):
            return False
        bounds = relations <= v.INEQUALITIES | {r"\ne", r"\in", r"\to"}
        simple = any(_is_simple(side) for side in sides)
        return not related or (bounds and simple) or r"\dots" in texts_of(piece.tokens)

    def _begin(self, piece: _Piece, related: bool) -> Clause:
        clause = Clause([], piece.row, piece.column)
        self._extend(clause, piece, related)
        return clause

    def _extend(self, clause: Clause, piece: _Piece, related: bool) -> None:
        tokens = piece.tokens
        if clause.tokens and clause.tokens[-1].text == tokens[0].text:
            # A sign that is repeated at a line break counts once; two minus signs might not.
            if tokens[0].text == "-":
                tokens = [tokens[0].saying(UNCLEAR), *tokens]
            elif tokens[0].text in v.RELATIONS | _BINARY:
                clause.tokens.pop()
        start = len(clause.tokens)
        clause.tokens += tokens
        clause.rows |= dict.fromkeys(range(start, len(clause.tokens)), piece.row)
        if related:
            self._related.setdefault(id(clause), piece.column)
        self._last, self._last_row = clause, piece.row


def _is_simple(side: list[Token]) -> bool:
    """One letter, perhaps with a subscript or between bars."""
    texts = [text for text in texts_of(side) if text not in ("|", r"\lvert", r"\rvert")]
    return bool(texts) and v.is_letter(texts[0]) and texts[1:2] in ([], ["_"]) and len(texts) < 7
