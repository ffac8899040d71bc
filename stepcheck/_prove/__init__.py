"""Proving: the symbolic witness. It finds an exact argument for the whole domain, or gives up.

It never says that a statement is false. docs/verdicts.md lists what a proof relies on.
"""

from stepcheck._prove.attempt import Attempt, Domain, TraceLine
from stepcheck._prove.closed_forms import sympy_value
from stepcheck._prove.domain import survey
from stepcheck._prove.search import prove
from stepcheck._prove.vocabulary import readable

__all__ = ["Attempt", "Domain", "TraceLine", "prove", "readable", "survey", "sympy_value"]
