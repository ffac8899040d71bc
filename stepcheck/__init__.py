"""stepcheck: check each step of a derivation, by exact proof and by high-precision numerics.

The names in `__all__` are the whole public interface. They load on first use, so that the
command line and the pytest plugin start without SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepcheck._errors import StepcheckError
    from stepcheck._results import Evidence, Result, Status
    from stepcheck._run.check import check
    from stepcheck._state.chain import that
    from stepcheck._state.derivation import Derivation
    from stepcheck._state.moves import (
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
    from stepcheck._state.quantity import quantity
    from stepcheck._state.steps import Step, misprint
    from stepcheck._state.terms import every

__version__ = "0.1.0"

__all__ = [
    "Derivation",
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
    "induction",
    "keep",
    "misprint",
    "quantity",
    "same_derivative",
    "that",
    "use",
]

_HOMES = {
    "_errors": "StepcheckError",
    "_results": "Evidence Result Status",
    "_run.check": "check",
    "_state.chain": "that",
    "_state.derivation": "Derivation",
    "_state.moves": (
        "algebra antiderivative cases change_variable closed_form exchange induction keep "
        "same_derivative use"
    ),
    "_state.quantity": "quantity",
    "_state.steps": "Step misprint",
    "_state.terms": "every",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"stepcheck.{module}"), name)
        raise AttributeError(f"module 'stepcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
