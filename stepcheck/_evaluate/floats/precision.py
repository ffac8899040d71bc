"""What can be asked of code that works in floats of one size."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Precision:
    name: str
    digits: int
    rtol: float  # good libraries stay a hundred times below it
    wobble: float  # the relative change of the inputs that rounding inside the code may amount to
    # Sound code overflows or underflows on the way when inputs or values lie further from 1.
    largest_input: float
    largest_value: float

    @property
    def limits(self) -> Any:
        return np.finfo(self.name)

    def rounded(self, value: Any) -> Any:
        """To a number of this size, which is held in 64 bits."""
        array = np.asarray(value)
        with np.errstate(all="ignore"):
            real, imaginary = (p.astype(self.name).astype(float) for p in (array.real, array.imag))
            held = real + 1j * imaginary if array.dtype.kind == "c" else real
        return held if array.ndim else held.item()


DOUBLE = Precision("float64", 16, 1e-11, 1e-13, 1e30, 1e200)
SINGLE = Precision("float32", 7, 1e-4, 4e-6, 1e8, 1e25)
# Beyond this even good libraries go through logarithms of factorials, and lose digits.
LARGEST_INTEGER = 1_200
