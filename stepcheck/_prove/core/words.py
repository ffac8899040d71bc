"""Polynomials in letters that do not commute, modulo known equations.

Each equation becomes a rule that replaces its greatest word by smaller ones. Where two rules
overlap, their difference is a new equation (Buchberger's method, as Mora gave it for such
algebras). That need not end, so it is cut off: a result other than zero shows nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from heapq import heappop, heappush

from sympy import Expr, MatrixSymbol, S

from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.vocabulary import Stuck

Word = tuple[Expr, ...]
Polynomial = Mapping[Word, Expr]  # no coefficient is zero

MAX_TERMS = 400
MAX_STEPS = 3_000  # of one reduction
MAX_OVERLAPS = 60  # that are resolved for each new equation
LONGER_BY = 3  # letters by which an overlap may exceed the longest equation that was given


def total(terms: Iterable[tuple[Word, Expr]]) -> Polynomial:
    sums: dict[Word, Expr] = {}
    for word, coefficient in terms:
        sums[word] = sums.get(word, S.Zero) + coefficient
    if len(sums) > MAX_TERMS:
        raise Stuck("the algebra grows too large")
    return {word: c for word, each in sums.items() if (c := tidy(each)) is not S.Zero}


def add(*polynomials: Polynomial) -> Polynomial:
    return total(term for each in polynomials for term in each.items())


def multiply(first: Polynomial, second: Polynomial) -> Polynomial:
    return total((u + v, a * b) for u, a in first.items() for v, b in second.items())


def scale(factor: Expr | int, polynomial: Polynomial) -> Polynomial:
    return total((word, factor * coefficient) for word, coefficient in polynomial.items())


@lru_cache(maxsize=20_000)
def rank(word: Word) -> tuple[object, ...]:
    """Shorter words come first, and plain letters before transposes and inverses."""
    return len(word), [
        (not isinstance(x, MatrixSymbol), x.sort_key(), type(x).__name__) for x in word
    ]


class Rules:
    def __init__(self) -> None:
        self._rules: dict[Word, Polynomial] = {}
        self._longest = 0
        self.is_complete = True  # every consequence of the equations reduces to zero

    def copy(self) -> "Rules":
        twin = Rules()
        vars(twin).update(vars(self), _rules=dict(self._rules))
        return twin

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        pending = dict(polynomial)
        done: dict[Word, Expr] = {}
        for _ in range(MAX_STEPS):
            if not pending:
                return done
            word = max(pending, key=rank)
            coefficient, found = tidy(pending.pop(word)), self._rewritten(word)
            if coefficient is S.Zero:
                continue
            if found is None:
                done[word] = coefficient
            for smaller, times in (found or {}).items():
                pending[smaller] = pending.get(smaller, S.Zero) + coefficient * times
        raise Stuck("the algebra grows too large")

    def _rewritten(self, word: Word) -> Polynomial | None:
        for length in range(1, len(word) + 1):
            for start in range(len(word) - length + 1):
                if (rule := self._rules.get(word[start : start + length])) is not None:
                    return {word[:start] + w + word[start + length :]: c for w, c in rule.items()}
        return None

    def learn(self, zeros: Iterable[Polynomial], is_nonzero: Callable[[Expr], bool]) -> None:
        queue = [(0, j, zero) for j, zero in enumerate(zeros)]
        self._longest = max([self._longest, *(len(word) for *_, zero in queue for word in zero)])
        count, most = len(queue), len(queue) + MAX_OVERLAPS
        for _ in range(most):
            if not queue:
                return
            zero = dict(self.reduced(heappop(queue)[2]))
            lead = max(zero, key=rank, default=None)
            if lead is None:
                continue
            if not lead or not is_nonzero(times := zero.pop(lead)):
                self.is_complete = False
                continue
            self._rules[lead] = scale(-1 / times, zero)
            for length, gap in self._overlaps(lead):
                count += 1
                if length <= self._longest + LONGER_BY:
                    heappush(queue, (length, count, gap))
                else:
                    self.is_complete = False
        self.is_complete &= not queue

    def _overlaps(self, new: Word) -> Iterator[tuple[int, Polynomial]]:
        """For each word that two rules can rewrite, its length and the difference of results."""
        for old in list(self._rules):
            for first, second in dict.fromkeys([(new, old), (old, new)]):
                for start in range(first == second, len(first)):
                    shared = min(len(first) - start, len(second))
                    if first[start : start + shared] == second[:shared]:
                        before, after, beyond = (
                            first[:start],
                            first[start + shared :],
                            second[shared:],
                        )
                        one = ((w + beyond, c) for w, c in self._rules[first].items())
                        other = ((before + w + after, -c) for w, c in self._rules[second].items())
                        yield len(first) + len(beyond), total([*one, *other])
