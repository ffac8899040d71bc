"""What a lecture on the paper would show: the transition's place and width, and the range of Ψ₂."""

from . import scaling  # noqa: F401 - with its imports, it states the steps named below
from .notation import paper

paper.main_line(
    "Where multiplets stop being separable",
    *("mean-field", "eq27", "eq28"),
    *("eq32", "eq33", "eq36", "eq37", "eq39", "eq41"),
    *("moment", "eq43", "eq44", "eq45", "eq48", "eq31"),
    *("eq51", "eq52", "eq17", "eq53", "eq56"),
)

paper.main_line(
    "How wide the transition is",
    *("eq44", "eq46", "eq47", "eq49", "eq50", "eq31-width"),
    *("eq53", "eq54", "eq18", "eq55", "variance-form", "eq57"),
)

paper.main_line("The greatest Ψ₂ at a given Ψ₁", "eq17", "eq18", "eq58", "eq61", "eq59", "eq62")

paper.main_line("The least Ψ₂ at a given Ψ₁", "eq61", "eq60", "eq63")
