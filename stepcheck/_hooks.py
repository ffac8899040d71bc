"""What the lower layers offer to users and cannot do themselves. The package fills these in."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    """Jupyter shows it as typeset mathematics."""

    to_html: ClassVar[Callable[["Displayable"], str]]

    def _repr_html_(self) -> str:
        return Displayable.to_html(self)


class Checker:
    check_derivation: ClassVar[Callable[..., Any]]
