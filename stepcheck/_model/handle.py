"""A step as its author holds it."""

from dataclasses import dataclass

from sympy import Basic, Expr

from stepcheck._hooks import Displayable
from stepcheck._model.chain import Premise
from stepcheck._model.steps import StepRecord, as_premise


@dataclass(frozen=True, eq=False, repr=False)
class Step(Displayable):
    """What `define`, `claim`, `assume` and `skip` return. Later steps quote it in `by=`."""

    _record: StepRecord

    @property
    def id(self) -> str:
        return self._record.id

    @property
    def lhs(self) -> Expr:
        """The first side, as a SymPy expression. `.doit()` writes out the definitions in it."""
        return self._record.shown()[0].lhs

    @property
    def rhs(self) -> Expr:
        """The last side."""
        return self._record.shown()[-1].rhs

    @property
    def given(self) -> tuple[Basic, ...]:
        """The hypotheses of the first relation."""
        return self._record.shown()[0].given

    def _as_premise(self) -> Premise:
        return as_premise(self._record)

    def __repr__(self) -> str:
        return f"<step {self.id}>"
