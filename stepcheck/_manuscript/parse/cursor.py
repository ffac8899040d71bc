"""A place in a run of items, and the conventions by which a run is divided up."""

from enum import Enum
from itertools import islice, takewhile

from stepcheck._manuscript.parse.syntax import Item, Run
from stepcheck._manuscript.parse.usage import is_derivative
from stepcheck._manuscript.tex.limits import Unreadable


class Convention(Enum):
    """Each value says what the less usual reading is, and how to rule it out."""

    SLASH = "a/bc means (a/b)c", r"write \frac"
    SHORT_ARGUMENT = "a function takes only the factor after it", "bracket its argument"
    LONG_ARGUMENT = "a function takes the whole product after it", "bracket its argument"
    POWER = "the power in f(x)^n is taken in the other order", "add brackets"
    MEAN_OF_POWER = "the power in E(X)^2 is taken in the other order", "add brackets"
    PRODUCT = "a product sign covers only what has its index", "add brackets"
    DERIVATIVE = "a derivative acts only on the factor after it", "add brackets"
    FROM_ABOVE = "the limit is taken from above", "write 0^+"
    FROM_BELOW = "the limit is taken from below", "write 1^-"
    BINARY_LOG = "log has base 2", r"write \log_2"
    DECIMAL_LOG = "log has base 10", r"write \log_{10}"
    REAL_I = "i is a real variable", "add % stepcheck: assume i real"
    FACTOR = "a letter before a bracket is a factor", r"write \cdot"
    RECIPROCAL = "f^{-1} means 1/f", r"write \frac"


class Cursor:
    def __init__(self, run: Run) -> None:
        self.items = list(run)
        self.position = 0
        self.strict = False  # what follows a closing differential may not join the integrand

    def peek(self, ahead: int = 0) -> Item | None:
        position = self.position + ahead
        return self.items[position] if position < len(self.items) else None

    def before(self, skip: int = 0) -> Item | None:
        """The item last taken, or an earlier one. Thin spaces do not count."""
        taken = (self.items[i] for i in range(self.position - 1 - skip, -1, -1))
        return next((item for item in taken if item.kind != "THIN"), None)

    def at(self, kind: str) -> bool:
        return (item := self.peek()) is not None and item.kind == kind

    def at_operator(self) -> bool:
        return (item := self.peek()) is not None and is_operator(item)

    def take(self) -> Item:
        if (item := self.peek()) is None:
            raise Unreadable("a side is unfinished")
        self.position += 1
        return item

    def term(self) -> Run:
        """What is left of the term."""
        rest = islice(self.items, self.position, None)
        return tuple(takewhile(lambda item: item.kind != "SIGN", rest))


def is_operator(item: Item) -> bool:
    return item.kind in ("OPERATOR", "DIFFERENTIAL") or is_derivative(item)


def is_simple(item: Item) -> bool:
    """A letter, a number or a root: what continues the 2 of sin 2x. An exponential does not."""
    exponential = item.text in ("e", r"\mathrm{e}") and item.power is not None
    return item.kind in ("NAME", "NUMBER", "CONSTANT", "root") and not exponential


def ambiguous(reason: str, hint: str = "add brackets") -> Unreadable:
    return Unreadable(reason, hint)
