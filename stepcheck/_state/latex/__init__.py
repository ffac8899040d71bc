"""Read the displays of a LaTeX manuscript as steps. Nothing in it is executed or changed.

The stages, in order:

    files, tokens, macros, document   the text, as TeX would come upon it; its displays
    appearance, layout                one display, as chains of sides and relations
    lexer, syntax                     one side, parsed by a strict grammar
    meaning and its helpers           that side as an unevaluated SymPy tree
    chains, claims, displays          one step for each link, with the signs that it is a claim

At every stage, what is unknown or ambiguous is refused, and costs only the step that it is in.
"""

from dataclasses import dataclass
from pathlib import Path

from stepcheck._state.latex.displays import Displays
from stepcheck._state.latex.document import Document
from stepcheck._state.reading import Reading

__all__ = ["Manuscript", "read_manuscript"]


@dataclass(frozen=True)
class Manuscript:
    steps: tuple[Reading, ...]
    files: tuple[Path, ...]  # every file that was read, the main one first


def read_manuscript(path: Path) -> Manuscript:
    """Raises LoadError where the file as a whole is refused."""
    document = Document(path.resolve())
    document.read()
    displays = Displays(path, document.displays)
    for display in document.displays:
        displays.add(display)
    for directive in document.directives:
        if directive.verb in ("skip", "identity"):
            raise directive.error("no display follows it")
        displays.obey(directive)
    return Manuscript(tuple(displays.steps), tuple(dict.fromkeys(document.files.read)))
