"""The two ways in which a routine declines to answer."""


class NumericsError(Exception):
    """Base of every error that `numerics` raises on purpose."""


class InputError(NumericsError, ValueError):
    """An argument or a file cannot be used. The message names it and the remedy."""


class PrecisionError(NumericsError, ArithmeticError):
    """The input is valid, but the answer could not be confirmed and so is withheld."""
