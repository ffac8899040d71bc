"""The steps that this process has stated, and which of them a cell that runs again replaces."""

import inspect
from dataclasses import dataclass
from itertools import islice
from types import CodeType

from stepcheck._model.steps import StepRecord


@dataclass(frozen=True, eq=False)
class Origin:
    """The top-level code that was running: a script, a module, or a statement of a cell."""

    namespace: int
    code: CodeType
    position: object  # its line and column

    def is_rerun_of(self, earlier: "Origin") -> bool:
        """A script, a loop or a single cell that uses a name twice has made a mistake instead."""
        name = self.code.co_filename
        is_named = name[:1] != "<" or name.startswith("<ipython-input")
        same_cell = (
            is_named and name == earlier.code.co_filename and self.position != earlier.position
        )
        is_new = self.namespace == earlier.namespace and self.code is not earlier.code
        return is_new and not same_cell


def origin() -> Origin:
    frame = inspect.currentframe()
    assert frame is not None
    while frame.f_back and frame.f_locals is not frame.f_globals:
        frame = frame.f_back
    return Origin(
        id(frame.f_globals),
        frame.f_code,
        next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)),
    )


# By id. A step names another by its id alone, also in another derivation.
latest: dict[str, tuple[StepRecord, Origin]] = {}


def is_restating(identifier: str) -> bool:
    return identifier in latest and origin().is_rerun_of(latest[identifier][1])
