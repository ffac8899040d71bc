"""Small families listed member by member."""

from itertools import combinations, product

from numerics._counterparts import geometry

# The slides' example: each patient's genes, and the true and the shuffled outcomes.
PATIENTS = (
    "100101001010010101010010001010111001001001001001001000011111",
    "010001000010101001010101010010101000111100101001001010101000",
    "001010001110101101100100100111001110010100101010101000101010",
    "101011001010110010100100111100100101100111010111010001010010",
)
OUTCOMES = ("AABB", "ABAB")


def empirical_data_sets(m: int, p: int) -> int:
    """The distinct data sets that p of m labelled points make."""
    return len(
        {frozenset(subset) for subset in product(range(m), repeat=p) if len(set(subset)) == p}
    )


def synthetic_data_sets(m: int, p: int) -> int:
    """The distinct data sets that p of m points make, with any labels."""
    subsets, labellings = combinations(range(m), p), list(product((-1, 1), repeat=p))
    return len({frozenset(zip(s, labels, strict=True)) for s in subsets for labels in labellings})


def dichotomies_on_a_curve(n: int, p: int) -> int:
    """The realisable labellings of p points (1, t, t², …), of which any n are independent."""
    return geometry.dichotomies_of([[t**power for power in range(n)] for t in range(p)])


def dichotomies_with_a_repeat() -> int:
    """The realisable labellings of e₁, e₂ and e₁ again."""
    return geometry.dichotomies_of([[1, 0], [0, 1], [1, 0]])


def predictive_genes(shuffled: int) -> int:
    """How many genes split the patients just as their outcomes do."""
    labels = OUTCOMES[shuffled]
    return sum(
        len(set(gene)) == len(set(zip(gene, labels, strict=True))) == len(set(labels))
        for gene in zip(*PATIENTS, strict=True)
    )


def realisable_outcomes() -> int:
    """The realisable labellings of the patients, read as vectors of ±1."""
    return geometry.dichotomies_of([[1 if bit == "1" else -1 for bit in row] for row in PATIENTS])
