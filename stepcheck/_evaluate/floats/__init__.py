"""Formulas at the numbers that programs use: as NumPy functions, and against an author's code."""
