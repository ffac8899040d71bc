"""What a formula does not show of its random variables: their laws, and their independence."""

from collections.abc import Iterable, Iterator
from typing import Any

from sympy import Basic, Dict, Lambda, Symbol, default_sort_key

from stepcheck._model.inert import is_random_symbol, parts_of
from stepcheck._model.meanings.averages import randoms
from stepcheck._model.nodes import Draw
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import RELATIONS, Box, Call, Fenced, Phrase, listed, words
from stepcheck._typeset.names import upright
from stepcheck._typeset.subjects.averages import NORMAL

# Books differ on what the parameters of these are.
_ROLES = {
    "Exponential": ("rate",),
    "Gamma": ("shape", "scale"),
    "GammaInverse": ("shape", "scale"),
    "Weibull": ("scale", "shape"),
    "Pareto": ("scale", "shape"),
}
_INDICES = "ijklmn"


def law_boxes(terms: Iterable[Basic], layout: Layout) -> list[Box]:
    found = list(dict.fromkeys(each for term in terms for each in _random_parts(term)))
    shown: list[Box] = []
    apart: dict[Basic, Box] = {}
    tied: dict[Basic, Box] = {}
    are_families = len(found) > 1 and all(n and _law(v, layout) is not None for v, n in found)
    for variable, count in sorted(found, key=lambda each: (each[0].symbol.name, each[1])):
        law = _law(variable, layout)
        name = layout(_copy(variable, count) if count else variable)
        if law is not None:
            tail = [words(", independent")] if count and not are_families else []
            shown.append(Phrase((name, RELATIONS["~"], law, *tail)))
        elif count:
            shown.append(Phrase((name, words(" independent copies of "), layout(variable))))
        if not randoms(variable.pspace):
            (tied if law is None else apart).setdefault(variable, name)
    groups = list(apart.values())
    if tied:  # variables without a law may depend on one another
        names = tuple(tied.values())
        groups.append(Fenced("()", names) if names[1:] else names[0])
    if are_families:
        shown.append(words("all independent"))
    elif groups[1:]:
        shown.append(Phrase((listed(groups), words(" independent"))))
    return shown


def _random_parts(term: Basic) -> Iterator[tuple[Any, int]]:
    """Each random variable with its number of indices, and those in its parameters."""
    variable, *indices = term.args if isinstance(term, Draw) else [term]
    if is_random_symbol(variable):
        yield variable, len(indices)
        yield from _random_parts(variable.pspace)
    else:
        for part in parts_of(term):
            yield from _random_parts(part)


def _copy(variable: Any, count: int) -> Basic:
    taken = {symbol.name for symbol in variable.atoms(Symbol)}
    letters = [letter for letter in _INDICES if letter not in taken]
    if count > len(letters):
        letters = [f"i_{number + 1}" for number in range(count)]
    return Draw(variable, *map(Symbol, letters[:count]))


def _law(variable: Any, layout: Layout) -> Box | None:
    distribution: Any = getattr(variable.pspace, "distribution", None)
    if type(distribution).__name__ == "CompoundDistribution":
        distribution = distribution.args[0]
    if distribution is None:
        return None
    name = type(distribution).__name__.removesuffix("Handmade").removesuffix("Distribution")
    match name, distribution.args:
        case "Normal" | "LogNormal", (mean, deviation):
            letter = NORMAL if name == "Normal" else upright(name)
            return Call(letter, (layout(mean), layout(deviation**2)))
        case "MultivariateNormal", parameters:
            return Call(NORMAL, tuple(map(layout, parameters)))
        case "Bernoulli" | "Binomial", (*parameters, 1, 0):
            return Call(upright(name), tuple(map(layout, parameters)))
        case _, (Dict() as chances,):
            cases = (
                Phrase((layout(value), words(" with probability "), layout(chances[value])))
                for value in sorted(chances, key=default_sort_key)
            )
            return Fenced("{}", tuple(cases))
        case _, (Lambda() as weight, support):
            return Phrase((Fenced("()", (layout(weight),)), words(" on "), layout(support)))
    arguments = list(map(layout, distribution.args))
    for position, role in enumerate(_ROLES.get(name, ())):
        arguments[position] = Phrase((words(f"{role} "), arguments[position]))
    return Call(upright(name), tuple(arguments)) if arguments else upright(name)
