"""Why a statement cannot be put to the witnesses."""


class Unsupported(Exception):
    """It has a meaning, which stepcheck cannot take: the verdict is `undecided`."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason, remedy)
        self.reason = reason
        self.remedy = remedy


class Meaningless(Unsupported):
    """The verdict is `error`."""
