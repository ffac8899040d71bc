"""Tables of characters, and ASCII for terminals that have nothing else. Imports no SymPy."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items()}
# LaTeX has two shapes for these, and an author may use both for different things.
GREEK |= {"varphi": "ϕ", "vartheta": "ϑ", "varepsilon": "ϵ", "varrho": "ϱ", "ell": "ℓ", "hbar": "ℏ"}
ACCENTS = {
    "hat": "\u0302",
    "tilde": "\u0303",
    "bar": "\u0304",
    "ddot": "\u0308",
    "dot": "\u0307",
    "vec": "\u20d7",
}

SUPERSCRIPTS = dict(
    zip(
        "0123456789+−=()abcdefghijklmnoprstuvwxyzT",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ",
        strict=True,
    )
)
SUBSCRIPTS = dict(
    zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)

_LETTER_NAMES = {letter: name for name, letter in GREEK.items()}
_SIGNS = (
    "−:- –:- —:-- ·:* ⋅:* ×:x ÷:/ ≤:<= ≥:>= ≠:!= ≈:~= ≃:~= ∼:~ ≡:== ±:+/- ∓:-/+ →:-> ←:<- ⇒:=> "
    "⇔:<=> ↦:|-> ∞:oo ⟨:< ⟩:> ‖:|| ′:' ″:'' ‘:' ’:' “:\" ”:\" …:... ½:1/2 ¼:1/4 ¾:3/4 ⅓:1/3 "
    "⅔:2/3 ∂:d ∗:* ⌊:floor( ⌋:) ⌈:ceil( ⌉:) ∈:in ∉:notin ⊂:subset ⊆:subset ∑:sum ∏:prod "
    "∫:int √:sqrt ≪:<< ≫:>> ─:- │:| ⁄:/ °:deg ß:ss ø:o †:^+ ∪:union ∩:cap ∝:propto"
)
_ASCII = {pair[0]: pair[2:] for pair in _SIGNS.split()} | _LETTER_NAMES
_ASCII |= {"§": "sec. "} | {mark: f"_{name}" for name, mark in ACCENTS.items()}
_RAISED = {raised: plain for plain, raised in SUPERSCRIPTS.items()}
_LOWERED = {lowered: plain for plain, lowered in SUBSCRIPTS.items()}
_SCRIPTS = re.compile(f"([{''.join(_RAISED)}]+)|([{''.join(_LOWERED)}]+)")
# Spelt out, a letter or a sign would run into its neighbour: "2kΨ" must not become "2kPsi".
_SPELT = f"[{''.join(_LETTER_NAMES)}∑∏∫√⌊⌈½¼¾⅓⅔]"
_COLLISION = re.compile(
    f"(?<=[0-9])(?=[½¼¾⅓⅔])|(?<=[A-Za-z])(?={_SPELT})"
    f"|(?<={_SPELT})(?<![⌊⌈])(?=[A-Za-z0-9]|{_SPELT})"
)


def in_bold(name: str) -> str:
    """qbold as 𝐪."""

    def bold(found: re.Match[str]) -> str:
        case = "CAPITAL" if found[1][0].isupper() else "SMALL"
        letter = unicodedata.name(GREEK.get(found[1], found[1])).removesuffix(" SYMBOL").split()[-1]
        return unicodedata.lookup(f"MATHEMATICAL BOLD {case} {letter}")

    return re.sub(rf"^([A-Za-z]|(?i:(?:var)?(?:{_GREEK_NAMES.replace(' ', '|')})))bold", bold, name)


def explicit_scripts(text: str) -> str:
    """Write raised and lowered characters as ^{...} and _{...}."""

    def written(run: re.Match[str]) -> str:
        mark, table = ("^", _RAISED) if run[1] else ("_", _LOWERED)
        return f"{mark}{{{''.join(table[character] for character in run[0])}}}"

    return _SCRIPTS.sub(written, text)


def to_ascii(text: str) -> str:
    """Spell out any text, prose or mathematics, in ASCII."""
    if text.isascii():
        return text
    text = _SCRIPTS.sub(lambda run: re.sub(r"\{(\w)\}", r"\1", explicit_scripts(run[0])), text)
    return "".join(map(_spelt, _COLLISION.sub(" ", text)))


def _spelt(character: str) -> str:
    if character.isascii():
        return character
    if character in _ASCII:
        return _ASCII[character]
    parts = unicodedata.normalize("NFKD", character)
    if parts == character:
        return "" if unicodedata.combining(character) else ascii(character)[1:-1]
    return "".join(map(_spelt, parts))
