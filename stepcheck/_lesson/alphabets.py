"""Bold, script and other letters as characters of their own. Chromium ignores `mathvariant`."""

import unicodedata
from contextlib import suppress

# Unicode's words, where they are not MathML's.
_NAMES = {"bold-sans-serif": "sans-serif bold", "bold-italic": "bold italic"}
_OLDER_NAMES = {"fraktur": "black-letter"}


def in_alphabet(text: str, variant: str) -> str:
    """x in "bold" as 𝐱. A character that the alphabet lacks stays as it is."""
    return "".join(_letter(character, variant) for character in text)


def _letter(character: str, variant: str) -> str:
    words = unicodedata.name(character, "").split()
    name = " ".join(word for word in words if word not in ("LATIN", "GREEK", "LETTER"))
    # Letters such as ℝ and ℒ were encoded before their alphabets, and have other names.
    for alphabet in (
        f"MATHEMATICAL {_NAMES.get(variant, variant)}",
        _OLDER_NAMES.get(variant, variant),
    ):
        with suppress(KeyError):
            return unicodedata.lookup(f"{alphabet.upper()} {name}")
    return character
