"""Data that meet an equation as a whole: scaled to a unit sum or length, or centred."""

from collections.abc import Callable, Collection, Iterator, Mapping
from operator import add, mul

from stepcheck._evaluate.calculus.roots import coefficients, polynomial_roots
from stepcheck._evaluate.numbers.exact import Value, is_exact
from stepcheck._evaluate.numbers.failures import NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.sampling.styles import Key

Entries = Mapping[Key, Value]


def normalisations(
    gap: Callable[[Entries], Value], read: Entries, frozen: Collection[object]
) -> Iterator[Entries]:
    """New values for the entries of one sequence, at which `gap` is exactly zero."""
    if gap(read) == 0:
        return
    for owner in dict.fromkeys(key[0] for key in reversed(list(read))):
        own = {key: value for key, value in read.items() if key[0] == owner and key not in frozen}
        for move in (mul, add):

            def moved(
                amount: Value, own: Entries = own, move: Callable[..., Value] = move
            ) -> Entries:
                return {key: move(value, amount) for key, value in own.items()}

            try:
                amounts = polynomial_roots(coefficients(lambda x: gap(moved(x)), 2))
            except NoValue:
                meter.spend(0)
                continue
            for amount in (each for each in amounts if is_exact(each) and each != 0):
                try:
                    if gap(moved(amount)) == 0:
                        yield moved(amount)
                except NoValue:
                    meter.spend(0)
