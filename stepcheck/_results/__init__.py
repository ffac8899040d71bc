"""Frozen results: what the judge hands to the reports.

Nothing here imports SymPy. All mathematics is already text, so a result can cross a process
boundary, rest in the cache as JSON, and be rendered by a process that computes nothing.
"""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from stepcheck._hooks import Displayable


class Status(StrEnum):
    """The verdict on a statement or a step."""

    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"
    BLOCKED = "blocked"
    ERROR = "error"
    DEFINED = "defined"
    ASSUMED = "assumed"
    SKIPPED = "skipped"


class Evidence(StrEnum):
    """What stands behind a pass, strongest first."""

    PROVED = "proved"
    NUMERIC = "numeric"
    STATISTICAL = "statistical"


BROKEN = frozenset({Status.FAIL, Status.UNDECIDED, Status.BLOCKED, Status.ERROR})
WRONG = frozenset({Status.FAIL, Status.ERROR})  # broken for certain, and by a fault of its own


def weakest(*kinds: Evidence) -> Evidence:
    """An argument is as strong as its weakest part."""
    return max(kinds, key=list(Evidence).index)


@dataclass(frozen=True)
class Location:
    """A line of a file. The path is absolute; reports shorten it."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Formula:
    """Mathematics on one line, for terminals with and without Unicode."""

    text: str
    ascii: str
    latex: str = field(default="", compare=False)  # empty where it is, or has, prose

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Sample:
    """Both sides of a statement at one point. All values are ASCII."""

    point: tuple[tuple[str, str], ...]  # (("k", "2"), ("psi[2]", "1/2"))
    left: str  # "3/2", "0.5195722296", "diverges"
    right: str
    counterpart: str | None = None
    note: str = ""


@dataclass(frozen=True)
class ProofLine:
    """One thing that the prover did, and the mathematics that it left."""

    depth: int
    action: str
    formula: Formula | None = None
    latex: str = ""
    drawing: str = ""  # set out in two dimensions
    lemma: str = ""  # the step that it applies, as the author named it
    # The quantities whose definitions it applies, each with the id of its step. They end `action`.
    defined: tuple[tuple[Formula, str], ...] = ()
    where: tuple[Formula, ...] = ()  # the range of a variable that runs
    grounds: tuple[Formula, ...] = ()  # the facts from which it was decided
    by_solver: bool = False  # z3 decided it, and gives no reason


@dataclass(frozen=True)
class Repair:
    """A small change under which a false statement was checked and holds."""

    change: Formula  # "with −2(k − 1)Ψ₁ in place of −2kΨ₁", "for x > 0"
    evidence: Evidence
    statement: Formula


@dataclass(frozen=True)
class Diagnosis:
    """How the sides of a false statement differ, and what would mend it, best first."""

    difference: Formula | None = None
    ratio: Formula | None = None
    repairs: tuple[Repair, ...] = ()


@dataclass(frozen=True)
class Audit:
    """How many lines a proof has, and how many of them the numeric witness could confirm."""

    lines: int
    confirmed: int


@dataclass(frozen=True)
class Taken:
    """Something that a verdict took from the text around a display."""

    statement: Formula  # "τ = 1/(1 + e⁻ʸ)", "c > 0", "A is symmetric"
    # Its place in `Outline.context`. Lines move with every edit, and verdicts are cached.
    source: int


class CodeFault(StrEnum):
    """How floating-point code fails to compute its formula."""

    FORMULA = "formula"  # it computes another
    ACCURACY = "accuracy"  # it computes the right one, and loses digits, perhaps all
    NO_VALUE = "no value"  # it raises, or returns NaN or an infinity


@dataclass(frozen=True)
class CodeResult:
    """What was seen of floating-point code. The errors are those of a pass."""

    precision: str  # "float64"
    error: float | None = None  # the largest relative one, with the conditioning allowed for
    absolute_error: float | None = None  # the largest where the author's atol governs
    fault: CodeFault | None = None
    digits_lost: int | None = None
    # A few calls with their answers, pickled, so that another process can see if it gets the same.
    calls: bytes = field(default=b"", repr=False, compare=False)


@dataclass(frozen=True)
class Result(Displayable):
    """The verdict on one statement."""

    status: Status
    statement: Formula
    evidence: Evidence | None = None
    given: tuple[Formula, ...] = ()
    method: str = ""  # "induction on k"
    points: int = 0  # at how many points the numeric witness agreed
    digits: int | None = None  # to how many digits at the least; None where it was exact
    counterexample: Sample | None = None
    example: Sample | None = None
    reason: str = ""  # why it is not a pass
    hint: str = ""  # what to try
    notes: tuple[str, ...] = ()
    diagnosis: Diagnosis | None = None
    proof: tuple[ProofLine, ...] = ()  # filled in only under Settings.detail
    is_bound: bool = False  # it is no equation, so its digits are those of the arithmetic
    counterpart_points: int = 0  # at how many points its counterpart was called, and agreed
    searched: str = ""  # where roots of its hypotheses were sought, if there may be others
    audit: Audit | None = None
    vacuous: bool = False  # it is an error because no point meets its hypotheses
    supporting: bool = False  # it is a supporting check, and no part of the step's statement
    code: CodeResult | None = None
    taken: tuple[Taken, ...] = ()
    suspicion: float = 0.0  # from 0 to 1: how likely a link that does not fail is a mistake

    def __bool__(self) -> bool:
        """True only for a pass, or for a definition that agreed with its counterpart."""
        is_confirmed = self.status is Status.DEFINED and self.counterpart_points > 0
        return self.status is Status.PASS or is_confirmed


@dataclass(frozen=True)
class ErratumResult:
    """A misprint in the source, and the point at which the printed form is false."""

    note: str
    printed: Formula
    corrected: Formula
    maybe_extraction: bool
    counterexample: Sample | None
    consequence: Formula | None = None  # what was refuted, where the slip is in words


@dataclass(frozen=True)
class ValueResult:
    """A number that a step shows, from its formula and from its counterpart."""

    name: Formula
    point: tuple[tuple[str, str], ...]  # as in a Sample
    in_name: bool = False  # the name shows the point, as α_c(1) does
    formula: str | None = None
    counterpart: str | None = None
    digits: int | None = None  # how many of them agree
    reason: str = ""  # why a number is missing


@dataclass(frozen=True)
class Section:
    """Where in which text a step stands."""

    derivation: str
    derivation_title: str = ""
    source: str = ""
    number: str = ""
    title: str = ""


@dataclass(frozen=True)
class Outline:
    """What is known of a step before it is checked."""

    id: str  # "separability.eq55"
    label: str  # "(55)"
    section: Section
    location: Location
    why: str = ""
    notes: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()  # the ids of every step that it rests on directly
    lemmas: tuple[str, ...] = ()  # those among them that its proof quotes
    uses: tuple[str, ...] = ()  # the steps whose definitions it reaches, and the lemmas
    covers: str = ""  # how much of the source's statement this one is
    is_premise: bool = False  # it is an equation to work from
    is_formal: bool = False  # it has integrals or extrema that are compared, and never evaluated
    follows_from: tuple[str, ...] = ()  # the lemmas that stand among its hypotheses
    is_link: bool = False  # it was read from a manuscript
    context: tuple[Location, ...] = ()  # where the text says what a link may draw on

    @property
    def cites(self) -> tuple[str, ...]:
        """The steps that it rests on although no formula of theirs enters its check."""
        return tuple(name for name in self.depends if name not in self.uses)


@dataclass(frozen=True)
class Outcome:
    """The verdict on a step by itself, taking the steps that it rests on for granted.

    `verdict` speaks for the whole step: its statement is the step's, and the rest is that of
    the first broken link or, where none is broken, a summary of all of them.
    """

    verdict: Result
    links: tuple[Result, ...] = ()  # one for each relation, and then each supporting check
    erratum: ErratumResult | None = None
    values: tuple[ValueResult, ...] = ()


@dataclass(frozen=True)
class StepResult:
    """The verdict on a step in the light of the whole argument."""

    outline: Outline
    outcome: Outcome
    status: Status
    evidence: Evidence | None = None
    assumes: tuple[str, ...] = ()  # the ids of the assumptions that it inherits
    caused_by: str | None = None  # the id of the broken root, if it is blocked
    limited_by: str | None = None  # the lemma whose weaker evidence it inherits
    cached: bool = False

    @property
    def result(self) -> Result:
        """Its verdict, with all that qualifies it."""
        verdict = self.outcome.verdict
        limits = {
            f"it assumes {', '.join(self.assumes)}": self.assumes,
            f"it is no stronger than {self.limited_by}, which it quotes": self.limited_by,
            f"it covers {self.outline.covers}": self.outline.covers,
        }
        notes = (*verdict.notes, *(words for words, applies in limits.items() if applies))
        return replace(verdict, status=self.status, evidence=self.evidence, notes=notes)

    @property
    def suspicion(self) -> float:
        """How likely it is a mistake that could not be shown; 0 unless it is a suspect."""
        is_open = self.status in (Status.SKIPPED, Status.DEFINED, Status.UNDECIDED)
        return self.outcome.verdict.suspicion if is_open else 0.0

    @property
    def context(self) -> tuple[tuple[Formula, Location], ...]:
        """What its verdict took from the text, and where the text says it."""
        taken = dict.fromkeys(self.outcome.verdict.taken)
        return tuple((each.statement, self.outline.context[each.source]) for each in taken)

    @property
    def stated_links(self) -> tuple[Result, ...]:
        """The results that were each proved or evaluated by themselves, supporting checks aside."""
        links = tuple(link for link in self.outcome.links if not link.supporting)
        return links or (self.outcome.verdict,)

    @property
    def first_by_solver(self) -> ProofLine | None:
        """The line beside which the author's reason is shown, since z3 gives none."""
        lines = (line for result in self.stated_links for line in result.proof)
        return next((line for line in lines if line.by_solver), None)

    @property
    def supporting_links(self) -> tuple[Result, ...]:
        return tuple(link for link in self.outcome.links if link.supporting)


@dataclass(frozen=True)
class Settings:
    """How to check. Every field can change a result, so every field is in the cache's key."""

    digits: int = 50
    timeout: float = 30.0  # seconds for one step
    seed: int = 0
    options: tuple[tuple[str, str], ...] = ()  # from --with NAME[=VALUE]
    detail: bool = False  # keep the proof's trace, for teaching
    audit: bool = False  # put each line of each proof to the numeric witness
