"""Which steps a selector names, when it is not a path."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase

from stepcheck._results.errors import UsageError
from stepcheck._run.load.formats import format_of


def matching(selector: str, ids: Collection[str]) -> list[str]:
    """The ids that `selector` means, by the first reading under which it means any."""
    if selector in ids:
        return [selector]
    whole = [name for name in ids if name.partition(".")[0] == selector]
    if whole:
        return whole
    exact = [name for name in ids if _short(name) == selector]
    if len(exact) > 1:
        raise UsageError(
            f"The selector {selector} is ambiguous: it could be {' or '.join(exact)}.",
            f"Give the whole id, or '*.{selector}' for all of them.",
        )
    if exact or not selector:
        return exact
    if re.search(r"[*?\[]", selector):
        return [n for n in ids if fnmatchcase(n, selector) or fnmatchcase(_short(n), selector)]
    prefixed = [name for name in ids if name.startswith(selector)]
    return prefixed or [name for name in ids if _short(name).startswith(selector)]


def unmatched(selector: str, ids: Collection[str]) -> UsageError:
    if format_of(selector):
        problem = f"There is no file or folder {selector}, and no such step."
        return UsageError(problem, "Check the path and the spelling.")
    derivations = list(dict.fromkeys(name.partition(".")[0] for name in ids))
    known = [*derivations, *(ids if "." in selector else map(_short, ids))]
    near = get_close_matches(selector, list(dict.fromkeys(known)))
    remedy = (
        f"Did you mean {' or '.join(near)}?"
        if near
        else f"Give a step's id, a file, a folder, or a derivation: {', '.join(derivations)}."
    )
    return UsageError(f"The selector {selector!r} matches no step.", remedy)


def _short(name: str) -> str:
    return name.partition(".")[2]
