"""Evaluating: the numeric witness. It shares no code with the prover."""

from stepcheck._evaluate.witness import observe

__all__ = ["observe"]
