"""The notation that the reader knows."""

from stepcheck._model import constructs


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda "
    "mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega hbar ell"
)
# A decorated letter is another symbol. The suffixes are those that SymPy prints as decorations.
ACCENTS = {
    r"\hat": "hat",
    r"\bar": "bar",
    r"\tilde": "tilde",
    r"\dot": "dot",
    r"\ddot": "ddot",
    r"\check": "check",
    r"\breve": "breve",
    r"\mathcal": "cal",
    r"\mathscr": "scr",
    r"\mathfrak": "frak",
    r"\mathbf": "bold",
    r"\vec": "vec",
}
_NAMED = [
    (name, kind, row) for kind, row in constructs.FUNCTIONS.items() for name in row.names.split()
]
FUNCTIONS = {name: kind for name, kind, row in _NAMED if not row.letter}
INVERSES = {name: row.inverse for name, _, row in _NAMED if row.inverse}
# Letters that are these functions when they are applied, and symbols when they are not.
LETTER_FUNCTIONS = {name: kind for name, kind, row in _NAMED if row.letter}
# Upright and double-struck names with a meaning of their own, each in one spelling.
MEAN, PROBABILITY, VARIANCE, COVARIANCE, TRACE, DETERMINANT = "𝔼", "ℙ", "Var", "Cov", "tr", "det"
UPRIGHT_NAMES = {
    spelling: name
    for name, spellings in {
        MEAN: "E",
        PROBABILITY: "P Pr Prob",
        VARIANCE: "V var",
        COVARIANCE: "cov",
        TRACE: "Tr trace",
        "const": "const. constant Const",
    }.items()
    for spelling in spellings.split()
}
OPERATORS = commands("sum prod int lim")
RANDOM_LETTERS = "UWXYZ"
INDEX_LETTERS = frozenset([*"ijklmnr", "ell"])
# Before a bracket, these are taken for factors even if they stand nowhere else.
FACTOR_LETTERS = frozenset([*"abcijkmnN", "alpha", "beta", "lambda", "pi", "hbar", "k_B"])

PAIRS = {
    "(": ")",
    "[": "]",
    "{": "}",
    r"\{": r"\}",
    r"\lvert": r"\rvert",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\langle": r"\rangle",
    r"\lVert": r"\rVert",
}
ARRAYS = frozenset(rf"\begin{{{kind}matrix}}" for kind in ("", "p", "b", "v", "small"))
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
PRODUCTS = frozenset({r"\cdot", r"\times", "/"})
THIN, GAP, ROW = r"\,", r"\quad", "\\\\"
DEFINES, DEFINES_RIGHT = ":=", "=:"
ANNOTATED = r"\equiv"  # an equality with a rider: it may pass, and cannot fail
INEQUALITIES = frozenset({"<", ">", r"\le", r"\ge"})
RELATIONS = INEQUALITIES.union(
    {"=", DEFINES, DEFINES_RIGHT, ANNOTATED},
    commands(
        "approx ne sim propto to mapsto in notin ll gg lesssim gtrsim cong asymp subset subseteq "
        "supset supseteq leftarrow not xrightarrow"
    ),
)
CONNECTIVES = commands("implies iff impliedby therefore")

_SYNONYMS = {
    r"\le": r"\leq \leqslant \leqq ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
    "<": r"\lt",
    ">": r"\gt",
    r"\ne": r"\neq ≠",
    r"\approx": r"\simeq \approxeq \thickapprox ≈",
    DEFINES: r"\coloneqq \coloneq \triangleq \defeq ≔",
    DEFINES_RIGHT: r"\eqqcolon",
    ANNOTATED: r"\doteq ≡",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\implies": r"\Rightarrow \Longrightarrow ⇒",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔",
    r"\impliedby": r"\Leftarrow \Longleftarrow",
    r"\cdot": r"\ast * · ⋅",
    r"\times": "×",
    "/": r"\div \slash \divisionsymbol ÷",
    "-": "− –",
    r"\pm": "±",
    r"\in": "∈",
    r"\infty": "∞",
    r"\partial": "∂",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\int": r"\intop ∫",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\mathbf": r"\boldsymbol \bm \pmb \vb \symbf \mathbold",
    r"\mathbb": r"\mathds \mathbbm \Bbb",
    r"\Vert": r"\| ‖",
    r"\top": r"\intercal",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm …",
    r"\hbar": r"\hslash ħ ℏ",
    "|": r"\vert",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "'": "’ ′",
    ",": "，",
    ";": "；",
    ".": "。",
    ROW: r"\cr \newline",
    THIN: r"\; \: \> ~ \thinspace \medspace \thickspace \enspace",
    GAP: r"\qquad \hfill",
}
_GREEK_LETTERS = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩµ",
        "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "  # noqa: SIM905
        "tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega "
        "mu".split(),
        strict=True,
    )
)
SYNONYMS = {
    **{other: usual for usual, others in _SYNONYMS.items() for other in others.split()},
    **{letter: f"\\{name}" for letter, name in _GREEK_LETTERS.items()},
    "\\ ": THIN,
}


def upright(name: str) -> str:
    """The one token for a name of several letters."""
    return rf"\mathrm{{{UPRIGHT_NAMES.get(name, name)}}}"


def is_letter(text: str) -> bool:
    return text in GREEK or (len(text) == 1 and text.isascii() and text.isalpha())


def is_digit(text: str) -> bool:
    return len(text) == 1 and "0" <= text <= "9"


def opens(text: str) -> bool:
    return text in PAIRS or text.startswith(r"\begin{")


def closes(text: str) -> bool:
    return text in _CLOSERS or text.startswith(r"\end{")


_CLOSERS = frozenset(PAIRS.values())
