"""Numerical routines for linear separability, independent of SymPy and of the checker.

`cover`, `multiplets` and `gardner` evaluate the theory: exactly where the answer is rational,
otherwise to the digits asked for. `empirical` measures separability on data. Importing a module
is cheap: NumPy, SciPy and FLINT are loaded by the first call that needs them.
"""

from numerics._errors import InputError, NumericsError, PrecisionError

__all__ = ["InputError", "NumericsError", "PrecisionError"]
