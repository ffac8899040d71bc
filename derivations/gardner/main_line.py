"""What a lecture on the slides would show."""

from .capacity import capacity_zero
from .notation import slides

slides.main_line(
    "From the version space to α_c(0) = 2",
    *("margin", "version-space", "entropy-definition", "random-data", "field-integrals"),
    *("replication", "spheres", "margins", "replica-weight", "data-average", "gaussian-data"),
    *("patient-integral", "factorise-patients", "gene-integral", "action", "steepest-descent"),
    *("conjugate", "field-integral", "reorganise", "unit-diagonal"),
    *("rs-overlaps", "rs-conjugates", "rs-ansatz", "u", "inner-integral", "rs-decoupling"),
    *("rs-action", "continuation", "rs-functional", "rs-saddle", "erf-functional"),
    *("saddle-q", "load", "transition", "transition-rescaled", "tail-limit", "capacity"),
    capacity_zero,
)
