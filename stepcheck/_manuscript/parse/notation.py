"""Notation that is more than a letter or a known function: 𝔼[X], p(a | b), Aᵀ, and the unknown.

Each is an undefined function that is named by its own text, with #1, #2 for the parts that are
read. So the same text has the same value. What else is known of it follows from its role.
"""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._glyphs import GREEK
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.appearance import inside, is_upright, is_words
from stepcheck._manuscript.parse.lexer import name_in
from stepcheck._manuscript.tex.tokens import spelled
from stepcheck._model.constructs import BINDERS, variables_of


class Role(StrEnum):
    FUNCTION = "function"  # of its parts, as any unknown function is
    QUOTED = "quoted"  # it is not understood. Its parts are the letters that stand in it
    ARRAY = "array"  # the same, where it need not be a number
    MEAN = "mean"
    VARIANCE = "variance"
    COVARIANCE = "covariance"
    PROBABILITY = "probability"
    NORMAL = "normal"
    TRANSPOSE = "transpose"
    INVERSE = "inverse"
    TRACE = "trace"
    DETERMINANT = "determinant"
    NORM = "norm"
    ORDER = "order"
    HELD = "held"  # a partial derivative that names what is held fixed
    COMPLEMENT = "complement"  # of an event
    UNION = "union"
    INDICATOR = "indicator"  # 1 where its two parts stand in a relation, and else 0
    MATRIX = "matrix"  # its parts are its entries, row by row
    DOT = "dot"
    CROSS = "cross"


AVERAGES = (Role.MEAN, Role.VARIANCE, Role.COVARIANCE)
UNREAD = (Role.QUOTED, Role.ARRAY)
# What "+ const" and ∝ leave open, and what trailing dots and ≈ leave out.
CONSTANT, REST = written.real("const"), written.real("⋯")
PLUS_MINUS = written.real("±")
DERIVED = re.compile(r"(.+?)((?:prime)+|d?dot)(_.*)?$")  # the name of y″ or ẏ₁, in three parts
PHYSICAL_CONSTANTS = frozenset({"k", "k_B", "hbar"})

_SIGNS = {
    **{f"\\{name}": letter for name, letter in GREEK.items()},
    **{
        f"\\{pair[:-1]}": pair[-1]
        for pair in "le≤ ge≥ ne≠ in∈ to→ mid| cap∩ cup∪ cdot· times× dots… infty∞ partial∂ pm± "  # noqa: SIM905
        "langle⟨ rangle⟩ lvert| rvert| Vert‖ nabla∇ sum∑ prod∏ int∫ otimes⊗ sim∼ top⊤ dagger† "
        "sqrt√ {{ }}".split()
    },
    "-": "−",
    v.ROW: "; ",
    "&": ", ",
}


@lru_cache(maxsize=4_096)
def _kind(text: str, latex: str, role: Role, about: str) -> type[Expr]:
    kind: type[Expr] = sympy.Function(text, real=True, latex=latex, role=role, about=about)
    return kind


def noted(role: Role, text: str, latex: str, parts: Sequence[Expr], about: str = "") -> Expr:
    """`about` tells apart the kinds of one role, such as means under different distributions."""
    return _kind(text, latex, role, about)(*parts)


def held(slope: Expr, letters: Iterable[Expr]) -> Expr:
    """(∂S/∂E)_{N,V}, in whatever order the letters were given."""
    fixed = sorted(letters, key=str)
    places = ",".join(f"#{number + 2}" for number in range(len(fixed)))
    return noted(Role.HELD, f"(#1)_{{{places}}}", rf"\left(#1\right)_{{{places}}}", [slope, *fixed])


def differential(name: str, mark: str = "d") -> Symbol:
    return written.real(mark + GREEK.get(name, name))


def bare_name(call: Basic) -> str | None:
    """Z₁ for Z₁(V, T): how a text goes on to write a function whose arguments are all letters."""
    if not isinstance(call, AppliedUndef) or role_of(call) not in (None, Role.FUNCTION):
        return None
    name, places = call.name, call.args
    if role_of(call) and places[0].is_Integer:
        name, places = f"{about(call)}_{places[0]}", places[1:]
    return name if "#" not in name and all(place.is_Symbol for place in places) else None


def role_of(term: Basic) -> Role | None:
    return getattr(type(term), "role", None)


def has_role(term: Basic, *roles: Role) -> bool:
    return not _roles_in(term).isdisjoint(roles)


def parts_in_role(term: Basic, *roles: Role) -> list[Expr]:
    calls = term.atoms(AppliedUndef) if has_role(term, *roles) else ()
    return [call for call in calls if role_of(call) in roles]


@lru_cache(maxsize=50_000)
def _roles_in(term: Basic) -> frozenset[Role | None]:
    return frozenset([role_of(term)]).union(*map(_roles_in, term.args))


def has_unread(term: Basic) -> bool:
    """Apart from the events in a probability, of which nothing need be known."""
    role = role_of(term)
    return role in UNREAD or (role is not Role.PROBABILITY and any(map(has_unread, term.args)))


def about(term: Basic) -> str:
    return str(type(term).about)


class Quotation:
    """Collects tokens as text, and gives each letter in them a place for a part."""

    def __init__(self, *parts: Expr) -> None:
        self.parts = list(parts)
        self._first = len(parts)

    def of(self, texts: Sequence[str]) -> tuple[str, str]:
        """The tokens in Unicode, and in LaTeX."""
        kept = _without_idle_braces([t for t in texts if t not in (v.THIN, v.GAP, "#")])
        marked: list[str] = []
        for text in kept:
            is_named = v.is_letter(text) and marked[-1:] != [r"\mathbb"]
            letter = [text]
            while is_named and marked and marked[-1] in v.ACCENTS:
                letter.insert(0, marked.pop())
            marked.append(self._place(name_in(letter) or text) if is_named else text)
        # A digit after a place would run into its number.
        spaced = (
            f" {text}" if v.is_digit(text) and before[:1] == "#" else _in_unicode(text)
            for before, text in zip(["", *marked], marked, strict=False)
        )
        text = "".join(spaced)
        text = re.sub(r"\\frac (\{[^{}]*\}|#\d+|\d)(\{[^{}]*\}|#\d+|\d)", _as_quotient, text)
        latex = spelled(f"{{{piece}}}" if piece[0] == "#" else piece for piece in marked)
        return re.sub(r"([_^])(#\d+)", r"\1{\2}", text), latex

    def _place(self, name: str) -> str:
        symbol = written.real(name)
        if symbol not in self.parts[self._first :]:
            self.parts.append(symbol)
        return f"#{self.parts.index(symbol, self._first) + 1}"


def quoted(texts: Sequence[str], role: Role = Role.QUOTED) -> Expr:
    """Notation that is not understood."""
    quotation = Quotation()
    text, latex = quotation.of(texts)
    return noted(role, text, latex, quotation.parts)


def _without_idle_braces(texts: list[str]) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if text == "}" and kept[-2:-1] == ["{"] and kept[-1] != "}":
            del kept[-2]
        else:
            kept.append(text)
    return kept


def _in_unicode(text: str) -> str:
    if is_upright(text) or is_words(text):
        return f"{inside(text).replace('#', '')} "
    return _SIGNS.get(text, f"{text} " if text[0] == "\\" else text)


def _as_quotient(found: re.Match[str]) -> str:
    return "/".join(f"({part[1:-1]})" if part[0] == "{" else part for part in found.groups())


def is_vector_name(name: str) -> bool:
    """Whether it is printed as vectors and matrices are."""
    return re.match(r"[A-Za-z]+?(bold|vec)|𝟏", name) is not None


def is_unit(name: str) -> bool:
    """Whether it is printed as a unit matrix is, or a vector of ones."""
    return re.fullmatch(r"𝟏.*|I(bold)?(_.*)?", name) is not None


def letter_of(name: str) -> str:
    """x, X, ẋ, x′ and xᵢ all have the same."""
    name = name.partition("_")[0].removesuffix("[]").lower()
    for accent in ("prime", "ddot", "dot", "bar", "hat", "tilde", "bold"):
        name = name.replace(accent, "") or name
    return name.removeprefix("var")


def has_vectors(term: Basic) -> bool:
    return any(map(is_vector_name, written.mentioned(term)))


def is_sealed(term: Basic) -> bool:
    """Whether it is one name as a whole, so that nothing is known of the letters in it."""
    return role_of(term) in (*UNREAD, Role.PROBABILITY, Role.HELD)


@lru_cache(maxsize=50_000)
def names(term: Basic) -> frozenset[str]:
    """The names that a reader sees in `term`: of symbols, sequences, functions and the unread."""
    if is_sealed(term):
        return frozenset([type(term).__name__ + str(term.args)])
    if term.is_Symbol and not term.args:
        return frozenset([term.name])
    if isinstance(term, sympy.IndexedBase):
        return frozenset([f"{term.name}[]"])
    inner = frozenset().union(*map(names, term.args))
    if isinstance(term, BINDERS):
        return inner - ({x.name for x in variables_of(term)} - written.free_names(term))
    is_named = isinstance(term, AppliedUndef) and role_of(term) in (None, Role.FUNCTION)
    return inner | {term.name} if is_named else inner


@lru_cache(maxsize=50_000)
def kin(term: Basic) -> frozenset[str]:
    """Its names, and those under which the text may have said something of them."""
    found, calls = set(names(term)), term.atoms(AppliedUndef)
    found |= {f"{name.partition('_')[0]}[]" for name in found if re.match(r"[^\W_]+_", name)}
    found |= {name[1:] for name in found if re.fullmatch("d[A-Z]", name)}
    found.update(filter(None, map(bare_name, calls)))
    found.update(DERIVED.sub(r"\1\3", call.name) for call in calls if not role_of(call))
    for call in calls:
        if role_of(call) is Role.HELD:
            found |= {differential(name).name for name in written.free_names(call)}
        if role_of(call) in (Role.PROBABILITY, *AVERAGES):
            found |= {f"law of {name}" for name in written.free_names(call) if name[0].isupper()}
    return frozenset(found)
