"""A step that was read from a manuscript: one link of one chain, with what the text says of it.

Its formulas are unevaluated SymPy trees, in the order in which they were written. All their
symbols are real, and are told apart by name. The judge gives them their kinds.
"""

from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto

from sympy import Expr, S, Symbol
from sympy.core.relational import Relational

from stepcheck._model.statement import Statement
from stepcheck._model.steps import StepRecord

CUSTOM = -1  # the source of what no text needs to say


class Standing(IntEnum):
    """How much may be made to rest on a fact."""

    FIRM = 0  # a link may pass by it, or fail against it
    LOOSE = 1  # it may be meant for another case, so a link may only pass by it
    LAPSED = 2  # it has been replaced, and can only explain why a link does not hold


@dataclass(frozen=True)
class Fact:
    """An equation or a bound of the text."""

    condition: Relational
    head: str = ""  # the name that it defines. A sequence's name ends in "[]"
    parameters: tuple[Symbol, ...] = ()  # of the head, for which any value may be put
    approximate: bool = False
    where: tuple[Relational, ...] = ()  # the values of its parameters for which it is stated
    standing: Standing = Standing.FIRM
    distance: int = 0  # 0 in the same display, 1 in the one before, 2 in the section, else 3
    source: int = CUSTOM  # its place in the step's `context`

    @property
    def left(self) -> Expr:
        return self.condition.lhs

    @property
    def right(self) -> Expr:
        return self.condition.rhs

    @property
    def is_equation(self) -> bool:
        return bool(self.condition.rel_op == "==")

    @property
    def is_a_value(self) -> bool:
        """As η = 1 and T = T_c are, which seldom hold for long."""
        right, renames = self.right, self.right.is_Symbol and self.left.is_Symbol
        is_number = right.is_Rational or right in (S.Infinity, S.NegativeInfinity)
        return self.is_equation and bool(is_number or renames)


class Nature(StrEnum):
    """What a name stands for, as it is said of it."""

    INTEGER = "is an integer"
    COMPLEX = "is complex"
    VECTOR = "is a vector"
    MATRIX = "is a matrix"
    SYMMETRIC = "is symmetric"
    RANDOM = "is random"
    INDEPENDENT = "is independent"
    CONSTANT = "is a constant"
    IDENTICAL = "has terms with one distribution"
    DISTRIBUTED = "has the distribution"
    MEAN = "is the mean"
    FUNCTION = "is a function of"
    VARYING = "varies"
    VARIABLE = "is the variable"
    SMALL = "is small"
    LARGE = "is large"
    SPECIAL = "has a property that is not understood"


# These let a link pass that would not otherwise.
NARROWING = (
    *(Nature.INTEGER, Nature.SYMMETRIC, Nature.INDEPENDENT),
    *(Nature.CONSTANT, Nature.IDENTICAL, Nature.DISTRIBUTED, Nature.MEAN),
)

KINDS = {"integer": Nature.INTEGER, "complex": Nature.COMPLEX}  # by the words of a directive


@dataclass(frozen=True)
class Trait:
    name: str
    nature: Nature
    details: tuple[Expr, ...] = ()  # what the words of its nature go on with
    source: int = CUSTOM


class Mood(Enum):
    """How the sentence before a display brings it in."""

    PLAIN = auto()
    INFERRED = auto()  # "hence", "which gives"
    SOLVED = auto()  # "the solution is"
    POSED = auto()  # as a definition, a condition, or an equation to be solved


@dataclass(frozen=True)
class Rival:
    """What the link says if its notation is taken in a less usual way."""

    statement: Statement
    how: str  # "a/bc means (a/b)c"
    hint: str


@dataclass(frozen=True, eq=False, repr=False)
class ManuscriptStep(StepRecord):
    """A manuscript does not say which of its relations are claims, so the judge weighs that.

    One of kind CLAIM has exactly one claim. The others have `words`, or `stated`.
    """

    as_written = True

    stated: Statement | None = None  # as it was read, for display: its decimals are names
    reason: str = ""  # why it is not checked
    hint: str = ""  # what would get it checked
    suspicion: float = 0.0  # that the reason is a slip of the pen. At 1, the link fails
    stray: str = ""  # what is odd about one of its symbols
    insisted: bool = False  # a directive says that it is an identity
    chained: bool = False  # it continues a chain
    defines: bool = False  # if it does not follow, it gives its left side a meaning
    mood: Mood = Mood.PLAIN
    doubts: tuple[str, ...] = ()  # if it is false as it stands, each is a reason not to fail it
    guarded: bool = False  # nothing short of a repair shows that it was meant as an identity
    facts: tuple[Fact, ...] = ()  # the latest first
    traits: tuple[Trait, ...] = ()
    rivals: tuple[Rival, ...] = ()
    declared: tuple[str, ...] = ()  # the names whose domain the author has stated
    varying: tuple[str, ...] = ()  # the names that have derivatives of their own nearby
    previous: "ManuscriptStep | None" = None  # the link before, where both are equalities

    @property
    def statement(self) -> Statement:
        return self.claims[0].statement

    def having(self, *natures: Nature) -> dict[str, Trait]:
        return {trait.name: trait for trait in self.traits if trait.nature in natures}
