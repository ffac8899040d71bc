"""A directive is a comment, and each kind of manuscript writes those in its own way."""

import re
from pathlib import PurePath

_FORMS = {
    ".rst": r".. \1",
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd", ".ipynb"), r"<!-- \1 -->"),
}


def for_file(advice: str, path: str) -> str:
    """`advice` may end with a directive, as LaTeX has it."""
    form = _FORMS.get(PurePath(path).suffix.lower(), r"% \1")
    return re.sub(r"% (stepcheck: .*?)(?=\.?$)", form, advice)
