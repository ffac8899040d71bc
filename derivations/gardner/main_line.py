"""What a lecture on the slides would show."""

from .capacity import capacity_zero
from .notation import slides

slides.main_line(
    "From the version space to α_c(0) = 2",
    *("version-space", "entropy-definition", "replica-identity", "replication"),
    *("data-average", "cosine-expansion", "factorise-patients", "overlap-delta"),
    *("factorise-genes", "action", "steepest-descent", "gaussian-theta", "gaussian-fields"),
    *("unit-diagonal", "rs-ansatz", "rs-determinants", "rs-action", "rs-functional"),
    *("rs-saddle", "u", "erf-functional", "saddle-q", "load"),
    *("transition", "transition-rescaled", "tail-limit", "capacity"),
    capacity_zero,
)
