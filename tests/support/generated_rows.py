"""Generated statements as the text that `twins.stated` reads, so that any of them can be a test.

A family writes a true statement, with marks for its near misses. At most one is taken.
«true|other» gives a statement that may be true or false. ‹true|other› gives one that must not
pass: it is false somewhere, or has no value there.
"""

import re

_MARK = re.compile(r"[«‹]([^|]*)\|([^»›]*)[»›]")
TRUE_SHARE, LOOSENED_SHARE = 0.45, 0.25
_POSITIVE = (
    "Symbol('e', real=True)",
    "Symbol('e', nonnegative=True)",
    "Symbol('e', negative=True)",
)
# What may take the place of a name throughout: a symbol that is declared less, or a namesake.
_LOOSER = {
    **dict.fromkeys("abcp", (*_POSITIVE, "y", "a")),
    **dict.fromkeys("yh", ("Symbol('e')", "Symbol('e', imaginary=True)", "x", "t", "S(0)")),
    **dict.fromkeys("ij", ("i", "j", "k")),
    "B": ("A", "A.T"),
    "C": ("A", "B.inv()"),
    "v": ("u",),
    "V": ("U.T",),
    "G": ("F",),
    "T": ("R", "Z"),
    "R": ("T", "Z"),
    "r": ("s",),
    "s": ("IndexedBase('d')",),
    **dict.fromkeys("fgq", ("f", "Function('l')", "Abs")),
}
_NAME = re.compile(rf"(?<![\w.'])[{''.join(_LOOSER)}](?![\w'])")


def resolved(draft, text):
    """The row without marks, and whether it is true, if that is known."""
    marks = list(dict.fromkeys(found[0] for found in _MARK.finditer(text)))
    missed = draft.pick(*marks) if marks and not draft.chance(TRUE_SHARE) else None
    row = _MARK.sub(lambda found: found[2 if found[0] == missed else 1], text)
    if (names := _NAME.findall(row)) and draft.chance(LOOSENED_SHARE):
        old = draft.pick(*names)
        new = draft.pick(*_LOOSER[old])
        return _NAME.sub(lambda found: new if found[0] == old else found[0], row), None
    return row, True if missed is None else False if missed.startswith("‹") else None


def granted(*hypotheses):
    """Each may be dropped."""
    return "".join(f"«; {hypothesis}|»" for hypothesis in hypotheses)


def one_of(draft, *rows):
    """Only the row that is drawn is written."""
    return draft.pick(*rows)()


def factor(draft):
    """Real, and not zero."""
    return draft.pick("S(1)", "S(2)", "S(-1)", "S(-3)", "(1/2)", "a", "(-a)", "b", "(1 + y**2)")


def coefficient(draft):
    return draft.pick(factor(draft), factor(draft), "y", "(y - a)")


def smooth(draft, variable, depth=1, arbitrary=True):
    """A real function that is smooth on the whole line."""
    if depth == 0:
        return draft.pick(variable, variable, f"({factor(draft)}*{variable})", f"({variable} + 1)")
    inner = smooth(draft, variable, depth - 1, arbitrary)
    shapes = ["exp({})", "sin({})", "cos({})", "({}**2)", "({}**3)", "(1/(1 + {}**2))", "atan({})"]
    outer = draft.pick(*shapes, *["f({})", "g({})"] * arbitrary).format(inner)
    if draft.chance(0.3):
        return f"({outer} {draft.pick('+', '*', '-')} {smooth(draft, variable, 0)})"
    return outer
