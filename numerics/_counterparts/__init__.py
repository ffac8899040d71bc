"""Quantities computed from their meaning, for the checker to hold against formulas.

Nothing here retypes a closed form: it enumerates, iterates, integrates, solves or samples. Every
function takes keywords, and returns an int, a Fraction, an mpf or an `Estimate`. A sequence such
as `psi` is indexed as in the source, so that `psi[m]` is ψ_m for m = 2..k.
"""
