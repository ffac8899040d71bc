"""The English by which a text brings in a display, and says what its letters are.

In these patterns, a $ stands for an inline formula.
"""

import re

from stepcheck._manuscript.step import Mood, Nature

_MOODS = {
    Mood.SOLVED: r"\b(solutions? (\w+ ){0,4}(is|are)|solving|solved|solves? to|unroll\w+|"
    r"repeat\w+|iterat\w+)\b",
    Mood.POSED: r"\b(solve|solutions? (of|to)|roots?|satisf\w+|such that|conditions?|"
    r"constraints?|requir\w+|subject to|suppos\w+|provided|only if|iff|intersect\w*|equating|"
    r"fixed points?|system of|simultaneous)\b|"
    r"\b(if|when|whenever|assume|assuming|need|want|demand|impose|unless|"
    r"equation|let|set|put|define|defined (by|as)|where|^with|consider|take|choose|pick|try)"
    r"( that)?[\s:,]*$|\b(define|defined|instead|similarly|likewise|whereas|while)\b",
    Mood.INFERRED: r"\b(hence|so|thus|therefore|then|gives?|giving|gets?|obtain\w*|finds?|yields?|"
    r"becomes?|follows|implies|reads|means|turns|rearrang\w+|divid\w+|substitut\w+|plug\w*|"
    r"collect\w+|simplif\w+|tells|leads|reduces|rewrit\w+|equivalently|i\.e)\b",
}
# Before a display, or beside a line, these say that it is not meant exactly.
INEXACT = re.compile(
    r"(?i)\b(approx\w*|stirling\w*|neglect\w*|ignor\w+|(leading|first|second|lowest|zeroth|linear)"
    r"[- ]order|to order|up to|asymptotic\w*|modulo|mod|large|small|roughly|naively|"
    r"contradiction|wrong\w*|incorrect\w*|erroneous\w*)\b"
)
# ... and these that it is meant in a sense of its own.
QUALIFIED = re.compile(
    r"(?i)\b(principal value|regulari[sz]\w+|analytic continuation|(flat|uniform|constant) prior|"
    r"in degrees|formally|otherwise|outside)\b"
)
ONE_CASE = re.compile(r"(?i)\b(if|when|whenever|case|either|or|at|as|near|until|only|limit)\b")
OPENS_A_CASE = re.compile(r"(?i)(if|when|whenever|otherwise|in the case)\b")
OTHER_CASE = re.compile(r"(?i)\b(otherwise|on the other hand|outside|(other|opposite) case)\b")
CHANGES_THE_SETTING = re.compile(
    r"(?i)\b(instead|another|corresponding|dropping|absorb\w+|"
    r"(now|next),? (suppose|consider|assume))\b"
)
NEW_PROBLEM = re.compile(r"\W*(Example|Exercise|Problem|Question|In general|Restoring)\b")
# Which part of such a sentence is denied is hard to tell, so none of it is relied on.
DENIAL = re.compile(
    r"(?i)n't\b|(?<![\w-])(not|cannot|never|no longer|neither|nor|unless|whether|exclud\w+|except|"
    r"trivial|dependent)\b"
)
INTRODUCED = re.compile(r"(?i)\b(let|now|put|define|general|arbitrary) $")
ARBITRARY = re.compile(r"(?i)\b(general|arbitrary) (\w+ )?(\$,? (and )?)*$")
SUPPOSED = re.compile(r"(?i)\b(let|now|suppose|assume)\b")

# Not as in skew-symmetric, or half integer.
_ALONE = r"(?<![\w-])(?<!non )(?<!anti )(?<!skew )(?<!half )"
_DEFINITE = r"positive[- ](semi-?)?definite"
NATURES = {
    Nature.SYMMETRIC: rf"{_ALONE}(symmetric|{_DEFINITE}|covariance matri)",
    Nature.MATRIX: rf"matri(x|ces)|operators?\b|linear (map|transformation)|hermitian|{_DEFINITE}",
    Nature.VECTOR: r"\bvectors?\b(?! (space|field))",
    Nature.RANDOM: r"\brandom\b",
    Nature.CONSTANT: rf"{_ALONE}(constants?|fixed|scalars?)\b",
    Nature.INTEGER: rf"{_ALONE}(integers?|natural numbers?|whole numbers?)\b",
    Nature.COMPLEX: r"\bcomplex\b(?! conjugate)",
    Nature.MEAN: r"\b(means?|averages?)\b",
    Nature.VARYING: r"-dependent|\bvarying\b",
    Nature.SMALL: r"\bsmall\b",
    Nature.LARGE: r"\blarge\b",
    Nature.SPECIAL: r"\b(even|odd|prime|binary|indicator|unit(ary| vectors?)|ortho\w+|project\w+|"
    r"\w+potent|normali[sz]ed|rotation|permutation|"
    r"stochastic|diagonal|anti\w*|skew\w*|half|uniform\w*)\b",
}
POSITIVE = re.compile(rf"{_ALONE}positive\b(?![- ](semi|definite))")
NEGATIVE = re.compile(rf"{_ALONE}negative\b(?![- ](semi|definite|log|binomial))")

_AND = r"\s*(?:,|,?\s*and)\s*"
# What is said of a name ends where the sentence turns to something else.
_PHRASE = r"(?:(?!\b(?:of|for|with|in|on|that|which|whose|to|from|by|as|at|if|then|let)\b)[\w -])*"
DESCRIBED_AFTER = re.compile(
    rf"(?i)(?:{_AND}\$)*\s*(?P<verb>is|are|be|denotes?|for|(?=an? |the ))\s*"
    rf"(?P<phrase>(?:(?:an? |two )?\$)?{_PHRASE})"
)
OF_SOMETHING = re.compile(rf"\bof (?:\${_AND})*$")
CONDITIONAL = re.compile(r"(?i)\b(given(?! by)|condition(al|ed|ing)\w*)\b")
DESCRIBED_BEFORE = re.compile(rf"(?i)(?P<phrase>(?:[\w-]+ ){{1,3}})(?:\${_AND})*$")
DEPENDS = re.compile(
    rf"(?:{_AND}\$)*,?\s*(which |may |can )?"
    rf"((is|are|be|an?|the)\b[\w -]* functions? of|depends? (only )?on|var(y|ies) with) \$"
)
GOES_ON = {
    Nature.VARYING: re.compile(r" ?(varies|((de|in)creases|changes|falls|grows|rises) with)\b"),
    Nature.COMPLEX: re.compile(r"[\w ]{0,20}\b(complex plane|be complex|the unit circle)\b"),
}
FOR = re.compile(r",? ?(for|if|when|on) \$")
# The number before these is not the value in the units of a formula.
SCALED = re.compile(
    r" ?(([mb]illion|thousand|per ?cent|degrees|minutes|hours)\b|\\?%|"
    r"(?!kg)[kcmMGnμ](m|g|s|V|A|W|J|N|Hz|eV|Pa|L|\$)(?!\w))"
)
NOT_INDEPENDENT = re.compile(r"(?<![\w-])(correlated|dependent|not independent)\b")
INDEPENDENT = re.compile(
    rf"(?:{_AND}\$)*\s*(are|be) (two |statistically |mutually )?(independent\b(?! of)|(?=i))"
    r"(?P<identical>,? (and )?identically|i\.? ?i\.? ?d\b)?(?<! )"
)
MOMENTS = re.compile(
    r"[\w ,.-]{0,60}\b(has|have|with) (mean|expectation) (?P<mean>\$)"
    r"(,? and (finite )?variance (?P<variance>\$))?"
)


def mood_of(lead_in: str) -> Mood:
    return next((m for m, words in _MOODS.items() if re.search(words, lead_in.lower())), Mood.PLAIN)


def clause_before(words: str) -> str:
    return re.split(r"[;:]|, (?!\$)|\bthen\b", words)[-1].lower()


def description(before: str, after: str) -> str:
    """What is said of the name that stands between these words."""
    ahead, behind = DESCRIBED_AFTER.match(after), DESCRIBED_BEFORE.search(before)
    noun = re.split(r"\b(?:of|for|with|in|on|and|to|by|is|the)\b", behind[1])[-1] if behind else ""
    return f"{noun} {ahead['phrase'] if ahead else ''}".lower()
