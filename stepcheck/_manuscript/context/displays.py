"""Turn displays into steps, one after another, in the light of the directives and the prose."""

import re
from bisect import bisect_left
from collections import Counter, deque
from dataclasses import replace
from pathlib import Path

import sympy

from stepcheck._manuscript.context import wording
from stepcheck._manuscript.context.brackets import open_brackets, with_bracket_slip
from stepcheck._manuscript.context.chains import Surroundings, WrittenChain, skipped
from stepcheck._manuscript.context.directives import Directive
from stepcheck._manuscript.context.document import Display, Sentence
from stepcheck._manuscript.context.equations import equation
from stepcheck._manuscript.context.prose import Prose, limits_in
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.appearance import tidied
from stepcheck._manuscript.parse.conditions import split_at
from stepcheck._manuscript.parse.facts import Whereabouts
from stepcheck._manuscript.parse.knowledge import Conditions, Knowledge
from stepcheck._manuscript.parse.layout import Clause, clauses_of, split_chain
from stepcheck._manuscript.parse.sides import conditions_in, reader_for
from stepcheck._manuscript.parse.syntax import parse
from stepcheck._manuscript.parse.usage import full_name
from stepcheck._manuscript.step import Fact, ManuscriptStep, Mood
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._manuscript.tex.tokens import Token, spelled, texts_of
from stepcheck._model.steps import Kind
from stepcheck._results import Location, Section

_CONDITIONAL = re.compile(r"(?i)\b(if|iff|for|when|whenever|as|at|provided|unless|given)\b")
_IF = re.compile(r"(?i)\b(if|when)\b")
_EXCLUDES = re.compile(r"(?i)\b(unless|except|not|or|otherwise|else)\b")
_GENERAL = re.compile(r"(?i)\b(all|every|any|each)\b")
_TRAILS = re.compile(r"(where|with|for|if|when|whenever|provided|since|because|as|in which)\b")
_LABEL = re.compile(r"\\label ?\{([^{}]*)\}")
_NUMBERED_BY_ROW = ("align", "flalign", "alignat", "gather", "eqnarray", "IEEEeqnarray")
_MISSING_INPUT = 0.2  # enough to be listed with the suspects, after the others
_MODULAR = v.commands("pmod bmod mod")


class Displays:
    """Collects the steps of the displays that it is given, in reading order."""

    def __init__(self, main: Path, displays: list[Display]) -> None:
        self.steps: list[ManuscriptStep] = []
        self._main = str(main.resolve())
        self._stem = re.sub(r"[^\w-]", "-", main.stem)
        self._knowledge = Knowledge()
        self._names: Counter[str] = Counter()
        self._count = 0
        self._trailing: Sentence | None = None
        self._surplus = [open_brackets(display.tokens) for display in displays]
        self._taken: set[str] = set()
        # Made-up names keep clear of the author's labels.
        sources = ("".join(texts_of(display.tokens)) for display in displays)
        self._reserved = {label for source in sources for label in _LABEL.findall(source)}

    def add(self, display: Display) -> None:
        self._count += 1
        self._read_prose(display)
        self._knowledge.move_to(Whereabouts(self._count, display.heading, display.region))
        verbs = {directive.verb: directive for directive in display.directives}
        if "skip" in verbs and "identity" in verbs:
            raise verbs["identity"].error("the same display is also to be skipped")
        source = spelled(texts_of(display.tokens))
        try:
            if display.refusal:
                raise display.refusal
            if "skip" in verbs:
                reason = verbs["skip"].text.lstrip(":,- ")
                raise Unreadable(reason or "a directive says to skip it")
            clauses, labels = clauses_of(tidied(display.tokens), display.environment)
        except Unreadable as refusal:
            label = _LABEL.search(source)
            blank = self._blank(display, Token("", display.place), label[1] if label else "")
            quoted = _LABEL.sub("", source).strip()
            suspicion = _MISSING_INPUT * display.missing
            self.steps.append(replace(skipped(blank, quoted, refusal), suspicion=suspicion))
            return
        steps = self._chains(display, clauses, labels, insisted="identity" in verbs)
        self.steps += with_bracket_slip(steps, self._surplus, self._count - 1)

    def obey(self, directive: Directive) -> None:
        knowledge = self._knowledge
        try:
            for texts, words in directive.parts:
                if directive.verb == "assume":
                    self._assume(self._assumed(list(texts), words), directive.place)
                    continue
                names = [_name(piece) for piece in split_at(texts, {","})[0]]
                if words:
                    raise Unreadable("it takes names only")
                knowledge.forget(names)
                if directive.verb == "function":
                    knowledge.functions.update(names)
        except Unreadable as refusal:
            raise directive.error(refusal.reason) from None
        if directive.verb == "forget" and not directive.parts:
            knowledge.forget_all()

    def _assume(self, conditions: Conditions, place: Location) -> None:
        """`assume q = 1 - p` is a definition: sampling would never hit upon such a point."""
        knowledge, bounds = self._knowledge, []
        for relation in conditions.relations:
            if isinstance(relation, sympy.Eq) and (fact := equation(*relation.args)).head:
                knowledge.facts.state(fact, place, lasting=True)
            else:
                bounds.append(relation)
        knowledge.assume(Conditions(bounds, conditions.kinds))

    def _assumed(self, texts: list[str], words: tuple[str, ...]) -> Conditions:
        """`x > 0, m, n integer`: the words describe the names after the last relation."""
        pieces = split_at(texts, {","})[0]
        subjects: list[list[str]] = []
        while words and pieces and not split_at(pieces[-1], v.RELATIONS)[1]:
            subjects.append(pieces.pop())
        related = [text for piece in pieces for text in (",", *piece)][1:]
        found = conditions_in(related, self._knowledge, literal=True) if related else Conditions()
        if words and not subjects:
            subjects = [split_at(pieces[-1], v.RELATIONS)[0][0]]
        for subject in reversed(subjects):
            found.describe(reader_for(subject, self._knowledge, literal=True).text(subject), words)
        if not all(map(written.free_names, found.relations)):
            raise Unreadable("a condition in it has no variable")
        return found

    def _read_prose(self, display: Display) -> None:
        """What stands before it, and a clause after it that says what its letters are."""
        trailing = display.after if display.after and _TRAILS.match(display.after.words) else None
        waiting = deque(display.directives)
        for position, sentence in enumerate([*display.before, *filter(None, [trailing])]):
            while waiting and waiting[0].sentences_before <= position:
                self.obey(waiting.popleft())
            if sentence is not self._trailing:
                number = self._count - (sentence is not trailing)
                now = Whereabouts(
                    number, sentence.heading, sentence.region, sentence is not trailing
                )
                self._knowledge.move_to(now)
                Prose(self._knowledge).read(sentence)
        self._trailing = trailing
        for directive in waiting:
            self.obey(directive)

    def _chains(
        self, display: Display, clauses: list[Clause], labels: dict[int, str], insisted: bool
    ) -> list[ManuscriptStep]:
        doubts = []
        if not _MODULAR.isdisjoint(texts_of(display.tokens)):
            doubts.append("it holds modulo something")
        if re.search(r"\{ *or *\}", "".join(texts_of(display.tokens))):
            doubts.append("it is one of several alternatives")
        if found := wording.QUALIFIED.search(display.lead_in):
            doubts.append(f'the text says "{found[0]}"')
        inexact, mood = (
            wording.INEXACT.search(display.lead_in) is not None,
            wording.mood_of(display.lead_in),
        )
        if any(wording.CHANGES_THE_SETTING.search(sentence.words) for sentence in display.before):
            mood = Mood.POSED
        surroundings = [self._surroundings(clause, doubts, insisted) for clause in clauses]
        for around in surroundings:
            around.one_case = wording.OPENS_A_CASE.match(display.lead_in) is not None
            around.words = f"{display.lead_in} {display.after.words if display.after else ''}"
        # A row without a label goes by the next label, as the rows of a split do.
        rows = sorted(labels)
        related = {c.rows[cut] for c in clauses for cut in split_chain(c.tokens)[1]}

        def blank(token: Token, row: int) -> ManuscriptStep:
            labelled = rows[min(bisect_left(rows, row), len(rows) - 1)] if rows else None
            own = (
                labelled == row
                or labelled not in related
                or display.environment not in _NUMBERED_BY_ROW
            )
            step = self._blank(display, token, "" if labelled is None else labels[labelled], own)
            return replace(step, guarded=inexact, mood=mood)

        pairs = zip(clauses, surroundings, strict=True)
        chains = (WrittenChain(clause, around, self._knowledge, blank) for clause, around in pairs)
        return [step for chain in chains for step in chain.steps()]

    def _surroundings(self, clause: Clause, doubts: list[str], insisted: bool) -> Surroundings:
        around = Surroundings(Conditions(), list(doubts), insisted)
        remarks = " ".join(clause.remarks)
        if clause.units:
            around.doubts.append("words or units follow it")
        if clause.listed:
            around.doubts.append("it lists several values")
        if wording.INEXACT.search(remarks):
            around.doubts.append("a remark beside it says that it is not exact")
        is_conditional = bool(_CONDITIONAL.search(remarks)) and not _GENERAL.search(remarks)
        if is_conditional and not clause.asides:
            around.doubts.append("a condition beside it is in words")
        rows = {aside.row for aside in clause.asides}
        if _EXCLUDES.search(remarks) or (len(rows) > 1 and len(_IF.findall(remarks)) > 1):
            around.doubts.append("the cases beside it are not read")
            return around
        for aside in clause.asides:
            texts = texts_of(aside.tokens)
            if limits := limits_in(texts):
                around.doubts.append("it is meant in a limit")
                for trait in limits:
                    self._knowledge.facts.state(trait, aside.tokens[0].place, one_case=True)
                continue
            try:
                found = conditions_in(texts, self._knowledge)
            except Unreadable:
                if len(texts) > 1 or aside.remarks:
                    around.doubts.append(f"the condition {spelled(texts)} beside it is not read")
                continue
            around.beside.kinds |= found.kinds
            for relation in found.relations:
                if isinstance(relation, sympy.Eq):
                    one_case = not re.search(r"(?i)\b(where|with)\b", remarks)
                    fact = equation(*relation.args)
                    self._knowledge.facts.state(fact, aside.tokens[0].place, one_case)
                elif written.free_names(relation):
                    around.beside.relations.append(relation)
                    if not _IF.search(remarks):  # or else the next row may be another case
                        self._knowledge.facts.state(Fact(relation), aside.tokens[0].place)
        around.is_partial = is_conditional and not around.beside.names
        return around

    def _origin(self, file: str) -> str:
        return "line " if file == self._main else f"{Path(file).stem}:"

    def _blank(
        self, display: Display, token: Token, label: str, own: bool = True
    ) -> ManuscriptStep:
        """A named step. Only a link on the label's own row has the label as its whole name."""
        label = "-".join(label.split())
        base = label or f"display{self._count}"
        name = base
        while name in self._taken or (name in self._reserved and not (own and name == label)):
            self._names[base] += 1
            name = f"{base}-{self._names[base] + 1}"
        self._taken.add(name)
        section = Section(self._stem, number=display.heading[0], title=display.heading[1])
        shown = name if label else f"{self._origin(token.place.path)}{token.place.line}"
        return ManuscriptStep(
            f"{self._stem}.{name}", Kind.SKIPPED, section, token.place, label=shown
        )


def _name(texts: list[str]) -> str:
    letter, *rest = parse(texts)
    if letter.kind != "NAME" or letter.power is not None or any(i.kind != "fence" for i in rest):
        raise Unreadable(f"{spelled(texts)} is not a name")
    return full_name(letter)
