"""The layout of a formula: what stands where, before any alphabet or bracket is chosen.

One walk over a SymPy expression makes these, so the line, the drawing and the LaTeX agree on
the order of terms and on the notation.
"""

from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from typing import Literal


class Level(IntEnum):
    """How tightly a piece holds together, loosest first."""

    PHRASE = 0  # a = b
    SUM = 1  # a + b, −a
    OPEN = 2  # Σ a: takes in every factor to its right
    QUOTIENT = 3  # a/b
    PRODUCT = 4  # ab
    ROOT = 5  # √a
    POWER = 6  # a², a!
    ATOM = 7


@dataclass(frozen=True, slots=True)
class Glyph:
    """A letter, a number, a name or a sign."""

    text: str
    ascii: str
    latex: str


@dataclass(frozen=True, slots=True)
class Indexed:
    base: "Box"
    indices: tuple["Box", ...]


@dataclass(frozen=True, slots=True)
class Power:
    base: "Box"
    exponent: "Box"


@dataclass(frozen=True, slots=True)
class Postfix:
    base: "Box"
    mark: str


@dataclass(frozen=True, slots=True)
class Terms:
    """A sum. Each term comes with whether it is subtracted."""

    terms: tuple[tuple[bool, "Box"], ...]


@dataclass(frozen=True, slots=True)
class Product:
    factors: tuple["Box", ...]


@dataclass(frozen=True, slots=True)
class Fraction:
    top: "Box"
    bottom: "Box"


@dataclass(frozen=True, slots=True)
class Binomial:
    top: "Box"
    bottom: "Box"


@dataclass(frozen=True, slots=True)
class Root:
    body: "Box"


@dataclass(frozen=True, slots=True)
class Fenced:
    fences: str  # "()", "[]", "{}", "||", "⌊⌋" or "⌈⌉"
    items: tuple["Box", ...]


@dataclass(frozen=True, slots=True)
class Call:
    name: "Box"
    arguments: tuple["Box", ...]
    fences: str = "()"


@dataclass(frozen=True, slots=True)
class Operator:
    """A sum, product, integral, limit or extreme value.

    `lower` alone is a limit's target, the set that an integral is over, or what an index stays
    below. The `variable` of an extreme value comes with its range.
    """

    kind: Literal["sum", "prod", "int", "gauss", "formal", "lim", "max", "min", "extr"]
    variable: "Box"
    lower: "Box | None"
    upper: "Box | None"
    body: "Box"
    side: str = ""  # of a limit: "+" or "-"


@dataclass(frozen=True, slots=True)
class Derivative:
    body: "Box"
    order: "Box | None"  # None for the first
    variable: "Box"
    total: bool = False  # written with d, and not with ∂


@dataclass(frozen=True, slots=True)
class Cases:
    rows: tuple[tuple["Box", "Box | None"], ...]  # a value, and its condition or "otherwise"


@dataclass(frozen=True, slots=True)
class Grid:
    rows: tuple[tuple["Box", ...], ...]


@dataclass(frozen=True, slots=True)
class Notation:
    """A quantity in its author's notation, with #1, #2 for the arguments."""

    text: str
    latex: str
    arguments: tuple["Box", ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    """Formulas with relations or words between them, which carry their own spaces."""

    items: tuple["Box", ...]


Box = (
    Glyph
    | Indexed
    | Power
    | Postfix
    | Terms
    | Product
    | Fraction
    | Binomial
    | Root
    | Fenced
    | Call
    | Operator
    | Derivative
    | Cases
    | Grid
    | Notation
    | Phrase
)

ONE = Glyph("1", "1", "1")
E = Glyph("e", "E", r"\mathrm{e}")
COMMA = Glyph(", ", ", ", r",\ ")
TENDS_TO = Glyph(" → ", " -> ", r" \to ")
RELATIONS = {
    "==": Glyph(" = ", " = ", " = "),
    "!=": Glyph(" ≠ ", " != ", r" \ne "),
    "<": Glyph(" < ", " < ", " < "),
    "<=": Glyph(" ≤ ", " <= ", r" \le "),
    ">": Glyph(" > ", " > ", " > "),
    ">=": Glyph(" ≥ ", " >= ", r" \ge "),
    "~=": Glyph(" ≈ ", " ~= ", r" \approx "),
    "~": Glyph(" ∼ ", " ~ ", r" \sim "),
}


def number(value: int) -> Glyph:
    """A natural number, of any length."""
    digits = f"{Decimal(value):f}"  # str() refuses more than 4,300 digits
    return Glyph(digits, digits, digits)


def words(text: str) -> Glyph:
    """Our own words inside a formula, with their spaces."""
    return Glyph(text, text, rf"\text{{{text}}}")


def equation(left: Box, right: Box) -> Phrase:
    return Phrase((left, RELATIONS["=="], right))


def listed(items: "list[Box]") -> Box:
    """a, b and c."""
    *first, last = items
    return Phrase((joined(first, COMMA), words(" and "), last)) if first else last


def joined(items: "list[Box]", separator: Glyph) -> Box:
    if len(items) == 1:
        return items[0]
    return Phrase(tuple(box for item in items for box in (separator, item))[1:])
