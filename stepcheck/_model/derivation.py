"""The author's pen: a derivation, its sections, and the kinds of step."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from sympy import Basic, MatrixSymbol, Symbol

from stepcheck._hooks import Checker, Displayable
from stepcheck._model import terms
from stepcheck._model.binding import free_variables
from stepcheck._model.caller import caller, malformed
from stepcheck._model.chain import Chain, Claim, LinkOptions, checked_counterpart, that
from stepcheck._model.figures import Panel, checked_figure
from stepcheck._model.general import generalised
from stepcheck._model.handle import Step
from stepcheck._model.implementation import checked_implementation
from stepcheck._model.main_lines import checked_main_line
from stepcheck._model.moves import step_id
from stepcheck._model.quantity import Counterpart, Definition, MatrixQuantity, Quantity
from stepcheck._model.restating import Origin, is_restating, latest, origin
from stepcheck._model.steps import Kind, Misprint, StepRecord
from stepcheck._results import Result, Section, Settings

_NAME = re.compile(r"\w[\w-]*")
_collector: ContextVar[list[StepRecord] | None] = ContextVar("collector", default=None)


@contextmanager
def collecting() -> Iterator[list[StepRecord]]:
    """Gather every step that is stated inside the block, whatever becomes of its derivation."""
    steps: list[StepRecord] = []
    token = _collector.set(steps)
    try:
        yield steps
    finally:
        _collector.reset(token)


class PlainOptions(TypedDict, total=False):
    """The keywords that every kind of step takes."""

    why: str
    note: str | Iterable[str]
    rests_on: Iterable[Step | str]
    needs: tuple[str, str]
    covers: str


class StepOptions(PlainOptions, total=False):
    erratum: Misprint
    checks: Chain | Iterable[Chain]


class ClaimOptions(StepOptions, LinkOptions, total=False):
    pass


class Derivation(Displayable):
    """A named series of steps. A step's id is the derivation's name, a dot, and its own name."""

    def __init__(
        self, name: str, *, title: str = "", source: str = "", pure_counterparts: bool = False
    ) -> None:
        """`pure_counterparts` lets the cache keep the verdicts of steps that have counterparts."""
        self._pure = bool(pure_counterparts)
        self._section = Section(_checked_name(name), str(title), str(source))
        self._steps: list[Step] = []
        self._origins: dict[Step, Origin] = {}
        self._is_part = False

    def section(self, number: str, title: str) -> "Derivation":
        """The same derivation, under a heading. Reports order sections by their numbers."""
        part = copy.copy(self)
        part._section = replace(self._section, number=str(number), title=str(title))
        part._is_part = True
        return part

    def __getitem__(self, name: str) -> Step:
        """The step with this name, among those stated so far."""
        for step in reversed(self._steps):
            if step.id in (name, f"{self._section.derivation}.{name}"):
                return step
        raise KeyError(f"{self._section.derivation} has no step {name!r}; import its module first")

    def define(
        self,
        name: str,
        head: Quantity | str,
        body: object = None,
        *,
        given: object = (),
        counterpart: Counterpart | None = None,
        at: object = (),
        show: object = (),
        implies: Chain | Iterable[Chain] = (),
        **options: Unpack[StepOptions],
    ) -> Step:
        """Give a quantity its meaning: a formula, a counterpart, or both. Or define in words."""
        claims = _claims_of(implies)
        if isinstance(head, str):
            if body is not None or counterpart is not None or terms.points(show):
                raise malformed(
                    "A definition by a formula needs a quantity, not a string.",
                    f'Declare f = quantity("f"), then define("{name}", f(x), ...).',
                )
            return self._add(name, Kind.DEFINITION, options, words=head, claims=claims)
        formula = None if body is None else terms.expression(body)
        head = head.args[0] if isinstance(head, MatrixQuantity) else head
        definition = Definition(
            head,
            formula,
            generalised(
                terms.hypotheses(given), [p for p in (head, formula) if isinstance(p, Basic)]
            ),
            None if counterpart is None else checked_counterpart(counterpart),
            terms.points(at),
            terms.points(show),
        )
        _check_definition(definition, f"{self._section.derivation}.{name}")
        step = self._add(name, Kind.DEFINITION, options, definition=definition, claims=claims)
        _ = definition.randoms  # now, before a later definition can lead back to this one
        type(head).definition, type(head).defined_in = definition, step.id
        return step

    def claim(self, name: str, *chain: object, **options: Unpack[ClaimOptions]) -> Step:
        """State `lhs, "==", rhs`, a longer chain, or several parts made by `that`."""
        return self._add_relations(name, Kind.CLAIM, chain, dict(options))

    def assume(self, name: str, *chain: object, **options: Unpack[ClaimOptions]) -> Step:
        """Name what is taken on trust, in words or as a relation. Later steps inherit it."""
        if len(chain) == 1 and isinstance(chain[0], str):
            return self._add(name, Kind.ASSUMPTION, options, words=chain[0])
        return self._add_relations(name, Kind.ASSUMPTION, chain, dict(options))

    def given(self, name: str, *chain: object, **options: Unpack[ClaimOptions]) -> Step:
        """State an equation to work from. Later claims name it in `follows_from=`."""
        return self._add_relations(name, Kind.ASSUMPTION, chain, dict(options), is_premise=True)

    def implements(
        self,
        name: str,
        formula: object,
        function: Callable[..., object],
        given: object = (),
        rtol: float | None = None,
        atol: float | None = None,
        *,
        at: object = (),
        **options: Unpack[PlainOptions],
    ) -> Step:
        """State that a function of floats and NumPy arrays computes `formula`.

        Its parameters are named after the symbols. `at` names points that must be tried.
        """
        for option in sorted(options.keys() - PlainOptions.__annotations__.keys()):
            known = ", ".join(["given", "rtol", "atol", "at", *PlainOptions.__annotations__])
            raise malformed(f"implements() has no option {option!r}.", f"It takes {known}.")
        code = checked_implementation(formula, function, given, rtol, atol, at)
        return self._add(name, Kind.CLAIM, options, code=code)

    def skip(self, name: str, words: str, **options: Unpack[StepOptions]) -> Step:
        """Record a statement that cannot be checked. `why` says what it would take."""
        return self._add(name, Kind.SKIPPED, options, words=str(words))

    def figure(
        self,
        step: Step | str,
        caption: str,
        *panels: Panel,
        sliders: Mapping[str, Iterable[object]] | None = None,
    ) -> None:
        """Put a figure beside a step in the lesson. Each panel draws on a Matplotlib Axes.

        With `sliders`, a panel is also given their values, and its lines and title follow them.
        """
        beside = self._stated(step, "The figure belongs to")
        beside.figures.append(checked_figure(caption, panels, sliders or {}))

    def main_line(self, title: str, *steps: Step | str) -> None:
        """Name the steps that a lecture would show, in its order. The last is the result."""

        def full_id(step: object) -> str:
            foreign = isinstance(step, str) and "." in step  # it may be stated later
            return step_id(step) if foreign else self._stated(step, "The main line names").id

        line = checked_main_line(title, steps, full_id)
        self._stated(steps[-1], "The main line ends at").main_lines.append(line)

    def check(
        self,
        *,
        strict: bool = False,
        timeout: float = Settings.timeout,
        digits: int = Settings.digits,
        seed: int = Settings.seed,
    ) -> Mapping[str, Result]:
        """Check the steps stated so far, as the command would. Of a section, only its own.

        The report has each step's result by its name, and is true only if all is well.
        """
        known = [step._record for step in self._steps]
        report: Mapping[str, Result] = Checker.check_derivation(
            self._records(), known, bool(strict), timeout, digits, seed
        )
        return report

    def _records(self) -> list[StepRecord]:
        """All its steps so far; of a section, only those under its heading."""
        records = (step._record for step in self._steps)
        return [step for step in records if not self._is_part or step.section == self._section]

    def _stated(self, step: object, opening: str) -> StepRecord:
        try:
            return (step if isinstance(step, Step) else self[step_id(step)])._record
        except KeyError:
            raise malformed(
                f"{opening} {step}, and no such step has been stated yet.",
                "Check the name, or import the module that states it first.",
            ) from None

    def _add_relations(
        self, name: str, kind: Kind, chain: tuple[Any, ...], options: dict[str, Any], **content: Any
    ) -> Step:
        shared: Any = {
            key: options.pop(key) for key in LinkOptions.__annotations__ if key in options
        }
        in_parts = any(isinstance(part, Chain) for part in chain)
        if in_parts and shared:
            raise malformed(
                f"{next(iter(shared))}= stands beside parts made by that().",
                "Move it into the parts that it belongs to.",
            )
        claims = _claims_of(chain if in_parts else [that(*chain, **shared)])
        return self._add(name, kind, options, claims=claims, **content)

    def _add(self, name: str, kind: Kind, options: Any, **content: Any) -> Step:
        checks = [
            replace(claim, supporting=True) for claim in _claims_of(options.get("checks", ()))
        ]
        claims = content["claims"] = (*content.get("claims", ()), *checks)
        if kind in (Kind.ASSUMPTION, Kind.SKIPPED) and any(c.supporting or c.show for c in claims):
            raise malformed(
                "Nothing in this step is checked, so it takes neither checks= nor show=.",
                "Move them to a claim or a definition.",
            )
        _check_options(options, has_formula=_has_formula(**content))
        notes, rests_on = options.get("note", ()), options.get("rests_on", ())
        if isinstance(rests_on, str | Step):
            rests_on = [rests_on]
        record = StepRecord(
            id=f"{self._section.derivation}.{_checked_name(name)}",
            kind=kind,
            section=self._section,
            location=caller(),
            why=str(options.get("why", "")),
            notes=(notes,) if isinstance(notes, str) else tuple(map(str, notes)),
            rests_on=tuple(map(step_id, rests_on)),
            erratum=options.get("erratum"),
            needs=options.get("needs"),
            covers=options.get("covers", ""),
            pure=self._pure,
            **content,
        )
        step, here = Step(record), origin()
        if (collector := _collector.get()) is not None:
            collector.append(record)
        else:
            latest[record.id] = record, here
        # It takes the place of the first step that it replaces.
        stale = [
            place
            for place, other in enumerate(self._steps)
            if other.id == record.id and here.is_rerun_of(self._origins[other])
        ]
        for place in reversed(stale):
            del self._origins[self._steps.pop(place)]
        self._steps.insert(stale[0] if stale else len(self._steps), step)
        self._origins[step] = here
        return step


def _checked_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise malformed(
            f"{name!r} cannot name a derivation or a step.",
            'The name comes first, and has letters, digits, "-" and "_" only: "eq12".',
        )
    return name


def _claims_of(parts: object) -> tuple[Claim, ...]:
    """Those of one chain, or of several."""
    claims: list[Claim] = []
    for part in parts if isinstance(parts, Iterable) else [parts]:
        if not isinstance(part, Chain):
            raise malformed(f"{part!r} is not a statement.", 'Write that(lhs, "==", rhs).')
        claims += part._claims
    return tuple(claims)


def _has_formula(
    definition: Definition | None = None, claims: tuple[Claim, ...] = (), **_: object
) -> bool:
    return bool(claims) or (definition is not None and definition.body is not None)


def _check_options(options: dict[str, Any], has_formula: bool) -> None:
    if unknown := sorted(options.keys() - StepOptions.__annotations__.keys()):
        known = ", ".join(ClaimOptions.__annotations__)
        raise malformed(f"This step has no option {unknown[0]!r}.", f"A claim takes {known}.")
    if not isinstance(options.get("covers", ""), str):
        raise malformed("covers= takes a few words.", 'Write covers="diagonal matrices".')
    erratum = options.get("erratum")
    if erratum is not None and not isinstance(erratum, Misprint):
        raise malformed("erratum= needs the printed form.", "Pass misprint(printed, note).")
    if erratum is not None and not has_formula:
        raise malformed("A step in words has no formula to be misprinted.", "Use note= instead.")
    match options.get("needs"):
        case None | (str(), str()):
            pass
        case _:
            raise malformed(
                "needs= takes an option's name and what it stands for.",
                'Write needs=("mnist", "the MNIST images").',
            )


def _check_definition(definition: Definition, identifier: str) -> None:
    head = definition.head
    if not isinstance(head, Quantity):
        raise malformed(
            f"{head} is not a quantity applied to its parameters.",
            'Declare f = quantity("f"), then define f(x).',
        )
    name = type(head).__name__
    is_again = type(head).defined_in == identifier and is_restating(identifier)
    if type(head).definition is not None and not is_again:
        raise malformed(
            f"{name} is already defined, in {type(head).defined_in}.",
            "Declare a new quantity, or claim that the two forms are equal.",
        )
    if len({p for p in head.args if isinstance(p, Symbol | MatrixSymbol)}) != len(head.args):
        raise malformed(
            f"The parameters of {head} are not distinct symbols.",
            "Define it at symbols; put special cases in a Piecewise.",
        )
    if definition.body is None and definition.counterpart is None:
        raise malformed(f"{head} is given no meaning.", "Give it a formula or a counterpart.")
    if definition.body is None and definition.show:
        raise malformed(
            f"{head} has no formula whose value could be shown.",
            "Put show= on a claim that equates it with one.",
        )
    # A hidden variable would make the derivative of the quantity wrongly zero.
    hidden = frozenset().union(*map(free_variables, definition.parts)) - set(head.args)
    matrices = (matrix for part in (head, *definition.parts) for matrix in part.atoms(MatrixSymbol))
    hidden = hidden.difference(*map(free_variables, matrices))
    if hidden:
        names = ", ".join(sorted(map(str, hidden)))
        raise malformed(
            f"The definition of {name} uses {names}, which is not among its parameters.",
            "Add it to the parameters.",
        )
