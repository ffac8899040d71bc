"""stepcheck: check each step of a derivation, by exact proof and by high-precision numerics.

The names in `__all__` are the whole public interface. They load on first use, so that the
command line and the pytest plugin start without SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stepcheck._hooks import Checker, Displayable

if TYPE_CHECKING:
    from stepcheck._evaluate.floats.function import function
    from stepcheck._model.chain import that
    from stepcheck._model.derivation import Derivation
    from stepcheck._model.handle import Step
    from stepcheck._model.moves import (
        algebra,
        antiderivative,
        cases,
        change_variable,
        closed_form,
        exchange,
        induction,
        keep,
        same_derivative,
        use,
    )
    from stepcheck._model.notation import Dz, extremum, formal_integral, iid, maximum, minimum, root
    from stepcheck._model.quantity import quantity
    from stepcheck._model.steps import misprint
    from stepcheck._model.terms import every
    from stepcheck._model.writing_out import write_out
    from stepcheck._results import Evidence, Result, Status
    from stepcheck._results.errors import StepcheckError
    from stepcheck._run.check import check

__version__ = "0.1.0"

__all__ = [
    "Derivation",
    "Dz",
    "Evidence",
    "Result",
    "Status",
    "Step",
    "StepcheckError",
    "algebra",
    "antiderivative",
    "cases",
    "change_variable",
    "check",
    "closed_form",
    "every",
    "exchange",
    "extremum",
    "formal_integral",
    "function",
    "iid",
    "induction",
    "keep",
    "maximum",
    "minimum",
    "misprint",
    "quantity",
    "root",
    "same_derivative",
    "that",
    "use",
    "write_out",
]

_HOMES = {
    "_results.errors": "StepcheckError",
    "_results": "Evidence Result Status",
    "_run.check": "check",
    "_model.chain": "that",
    "_model.derivation": "Derivation",
    "_model.moves": (
        "algebra antiderivative cases change_variable closed_form exchange induction keep "
        "same_derivative use"
    ),
    "_model.notation": "Dz extremum formal_integral iid maximum minimum root",
    "_model.quantity": "quantity",
    "_model.steps": "misprint",
    "_model.handle": "Step",
    "_model.terms": "every",
    "_model.writing_out": "write_out",
    "_evaluate.floats.function": "function",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"stepcheck.{module}"), name)
        raise AttributeError(f"module 'stepcheck' has no attribute {name!r}")


def _to_html(shown: Displayable) -> str:
    from stepcheck._lesson.notebook import to_html

    return to_html(shown)


def _check_derivation(*arguments: Any) -> object:
    from stepcheck._interactive import check_derivation

    return check_derivation(*arguments)


Displayable.to_html = _to_html
Checker.check_derivation = _check_derivation


def __dir__() -> list[str]:
    return list(__all__)
