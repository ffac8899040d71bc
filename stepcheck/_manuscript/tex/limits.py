"""How much the reader takes on, and how it declines. docs/manuscripts.md states these limits."""

# Each is far beyond what people write, and small enough for a refusal to come at once.
MOST_BYTES = 10_000_000  # of all files together
MOST_NOTEBOOK_BYTES = 100_000_000  # of one notebook, which is mostly pictures
MOST_FILES = 1_000  # a file counts each time it is read
DEEPEST_INPUT = 20
DEEPEST_MACRO = 50
MOST_EXPANDED = 3_000_000  # tokens that macros produce in the whole manuscript
LONGEST_DISPLAY = 20_000  # tokens, after macros are expanded
LONGEST_SIDE = 2_000  # tokens
DEEPEST_NESTING = 30  # brackets, functions and operators inside one another
MOST_COPIES = 32  # of a term that is written out for each value, as in a sum over s = ±1
MOST_DIGITS = 100_000  # of a number that exact arithmetic would have to write out
LONGEST_NUMBER = 1_000  # digits as printed


class Unreadable(Exception):
    """Notation that is unknown, ambiguous or too large. It costs one step, never the file."""

    def __init__(self, reason: str, hint: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.hint = hint


class Unbounded(Unreadable):
    """It is too large, or has no clear end. So it cannot even be taken for an unknown value."""


class Slip(Unbounded):
    """It has no meaning as it stands, whatever its letters mean."""


def too_deep() -> Unreadable:
    return Unbounded(f"it nests deeper than the limit of {DEEPEST_NESTING} levels")
