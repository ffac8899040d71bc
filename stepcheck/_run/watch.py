"""Wait for a save. Polling a few dozen files is cheap, and works on every file system."""

import time
from collections.abc import Sequence
from contextlib import suppress

from stepcheck._errors import StepcheckError
from stepcheck._run.inputs import changed, signature
from stepcheck._run.session import Session, files_for

# Below what a person notices, at about a hundredth of a core.
_POLL_SECONDS = 0.1
# An editor may empty a file and then fill it, or move it aside first.
_SETTLE_SECONDS = 0.02


class Saved(Exception):
    """What is being checked is already out of date."""


class Watcher:
    """Make one before each load. It knows the files as they were then."""

    def __init__(self, session: Session, selectors: Sequence[str]) -> None:
        self._session, self._selectors = session, selectors
        self._files = self._listing()
        # A load that hangs or crashes reports no inputs, so go by those of the one before too.
        self._before = {path: signature(path) for path in (*self._files, *self._sources())}

    def interrupt_if_saved(self) -> None:
        if self._saved():
            raise Saved

    def wait(self) -> None:
        while not self._saved():
            time.sleep(_POLL_SECONDS)
        time.sleep(_SETTLE_SECONDS)

    def _saved(self) -> bool:
        inputs = self._session.inputs | self._before
        return changed(inputs.items()) is not None or self._listing() != self._files

    def _sources(self) -> list[str]:
        return [path for path in self._session.inputs if path.endswith((".py", ".tex"))]

    def _listing(self) -> list[str]:
        with suppress(StepcheckError, OSError):
            return list(map(str, files_for(self._selectors)))
        return []
