"""Averages over named and arbitrary random variables, and over independent copies of them."""

from collections import Counter

from generated_rows import coefficient, factor, granted, one_of

# A variable, its first three moments, and what its parameters must meet.
LAWS = (
    ("Normal('{}', h, a)", "h", "h**2 + a**2", "h**3 + 3*h*a**2", ""),
    ("Normal('{}', 0, 1)", "0", "1", "0", ""),
    ("Normal('{}', 1, t)", "1", "1 + t**2", "1 + 3*t**2", "«; t > 0|»"),
    ("Exponential('{}', b)", "1/b", "2/b**2", "6/b**3", ""),
    ("Uniform('{}', 0, c)", "c/2", "c**2/3", "c**3/4", ""),
    ("Uniform('{}', t, 0)", "t/2", "t**2/3", "t**3/4", "«; t < 0|»"),
    ("Gamma('{}', 2, b)", "2*b", "6*b**2", "24*b**3", ""),
    ("Poisson('{}', c)", "c", "c + c**2", "c + 3*c**2 + c**3", ""),
    ("Bernoulli('{}', p)", "p", "p", "p", "«; p < 1|»"),
    ("Bernoulli('{}', 1/3, 2, -1)", "0", "2", "2", ""),
    ("Rademacher('{}')", "0", "1", "0", ""),
    ("Die('{}', 3)", "2", "14/3", "12", ""),
    ("Binomial('{}', 2, 1/2)", "1", "3/2", "5/2", ""),
    ("FiniteRV('{}', {{0: 1/2, 2: 1/2}})", "1", "2", "4", ""),
    ("DiscreteUniform('{}', [-1, 0, 1])", "0", "2/3", "0", ""),
)
ANY = ("R", "E(R)", "E(R**2)", "E(R**3)", "")
BOUNDED = ("R", "T", "R", "T", "Rademacher('K')", "Die('L', 3)", "Rs[1]", "Rs[2]", "Ts[1]")


def _law(draft, name, *others):
    variable, *moments, needs = draft.pick(*LAWS, *others)
    return variable.format(name), ["S(1)", *(f"S({moment})" for moment in moments)], needs


def _term(draft, *variables):
    first, second = (draft.pick(*variables) for _ in range(2))
    shape = draft.pick("{}", "{}", "{}**2", "{}*{}", "{} + {}", "{} - {}", "Abs({})", "{} + 1")
    return f"({coefficient(draft)}*({shape.format(first, second)}))"


def moments(draft):
    """A polynomial in two independent variables."""
    (first, of_first, needs), (second, of_second, more) = _law(draft, "J"), _law(draft, "K", ANY)
    terms = [
        (coefficient(draft), draft.pick(1, 1, 2, 3), draft.pick(0, 0, 1, 2))
        for _ in range(draft.pick(1, 2))
    ]
    body = " + ".join(f"{c}*{first}**{i}*{second}**{j}" for c, i, j in terms)
    value = " + ".join(f"{c}*{of_first[i]}*{of_second[j]}" for c, i, j in terms)
    return f"E({body}) == {value}‹| + S(10)**-9›{needs}{more}"


def bilinear(draft):
    pool = draft.pick(BOUNDED, ("R", "T"), ("X", "Z", "R"))
    u, v, w = (_term(draft, *pool) for _ in range(3))
    c = coefficient(draft)
    return draft.pick(
        f"E({c}*{u} + {v}) == {c}*E({u}) «+|-» E({v})",
        f"Variance({u} + {v}) == Variance({u}) + Variance({v})« + 2*Covariance({u}, {v})|»",
        f"Variance({c}*{u} + y) == {c}**«2|1»*Variance({u})",
        f"Covariance({u}, {v} + {w}) == Covariance({v}, {u}) + Covariance({u}, «{w}|{v}»)",
        f"E({u}*{v}) == E({u})*E({v})« + Covariance({u}, {v})|»",
        f"E({u}*E({v})) == «E({u})*E({v})|E({u}*{v})»",
        f"E(({u} - E({v}))**2) == Variance({u})« + (E({u}) - E({v}))**2|»",
        f"E({u})**2 «<=|<» E({u}**2)",
        f"Variance(«1|I»*{u}) «>=|>» 0",
        f"E(Abs({u})) «>=|<=» E({u})",
        f"CentralMoment({u}, 2) == Moment({u}, 2, y)« - (E({u}) - y)**2|»",
    )


def constrained(draft):
    """Hypotheses on every outcome, and on averages."""
    u, c = draft.pick("R", "(R*T)", "(R - T)", "(R + 1)"), factor(draft)
    return draft.pick(
        f"E({u}*T**2) «>=|>» 0; «{u} >= 0|E({u}) >= 0»",
        f"E({u}**3) == E({u}); «Eq({u}**2, 1)|Eq(E({u}**2), 1)»",
        f"Variance({c}*{u}) == {c}**2*E({u}**2){granted(f'Eq(E({u}), 0)')}",
        f"E(R*T) == {c}*E(R**2); «Eq(T, {c}*R)|Eq(E(T), {c}*E(R))»",
        f"E(Abs({u})) == E({u}); «{u} > 0|E({u}) > 0»",
        "E(Rs[i]*Rs[j]**2) >= 0; «R >= 0|T >= 0»",
        "E(Rs[1]*Rs[«1|2»]) == 1; Eq(R**2, 1)",
        f"Probability({u} > 0) == 1; {u} «>|>=» 0",
    )


def copies(draft):
    """A product of copies, at indices that hypotheses tie or keep apart."""
    variable, of, needs = _law(draft, "K", ANY, ANY, ANY)
    places, given, labels = draft.pick(
        (("i", "j"), granted("Ne(i, j)"), "01"),
        (("i", "j"), granted("Eq(i, j)"), "00"),
        (("i", "i + 1", "i"), "", "010"),
        (("i", "«i + n|i + k»"), "", "01"),
        (("i", "-i"), granted("i > 0"), "01"),
        (("2*i", "2*j + «1|2»"), "", "01"),
        (("i", "j", "k"), granted("i < j", "j < k"), "012"),
        (("i", "j", "k"), granted("Eq(i, k)", "Ne(i, j)"), "010"),
        (("i, j", "j, i"), granted("Ne(i, j)"), "01"),
        (("1, i", "«2|1», j"), "", "01"),
        (("n", "«0|1»", "n"), "", "010"),
        (("i**2", "i"), granted("i > 1"), "01"),
    )
    body = "*".join(f"iid({variable})[{place}]" for place in places)
    value = "*".join(of[count] for count in Counter(labels).values())
    if draft.chance(0.25):
        body, value = f"{body}*{variable}", f"{value}*{of[1]}"
    return f"E({body}) == {value}{given}{needs}"


def totals(draft):
    variable, (_, mean, square, _), needs = _law(draft, "K", ANY, ANY, ANY)
    low, count = draft.pick(("1", "n"), ("0", "(n + 1)"), ("2", "(n - 1)"))
    x, spread = f"iid({variable})", f"({square} - {mean}**2)"
    weight, over = draft.pick("S(1)", "s[i]", "i", "(-1)**i"), f"(i, {low}, n)"
    total = f"Sum({x}[i], {over})"
    row = draft.pick(
        f"Variance(Sum({weight}*{x}[i], {over})) == {spread}*Sum(({weight})**«2|1», {over})",
        f"Variance(Sum({x}[«i|1»], {over})) == {count}*{spread}",
        f"E({total}**2) == {count}*{square} + {count}*({count}« - 1|»)*{mean}**2",
        f"Covariance({total}, {x}[j]) == {spread}{granted(f'j >= {low}', 'j <= n')}",
        f"E(Product({x}[«i|1»] + y, {over})) == ({mean} + y)**{count}",
        f"E(Product({x}[i]*{x}[«i|i + 1»], {over})) == {square}**{count}; n > 1",
        f"E(Product({x}[i, «1|i»]*{x}[i, 2], {over})) == ({mean}**2)**{count}; n > 1",
        f"E(Product({x}[i]*«{mean}|{variable}», {over})) == ({mean}**2)**{count}; n > 1",
        f"E({x}[«n + 1|n»]*Product({x}[i], {over})) == {mean}**({count} + 1)",
        f"E(Sum({x}[i]*{x}[«i + 1|n - i»], {over})) == {count}*{mean}**2",
        f"E(Sum({x}[i]*E({x}[i]), {over})) == {count}*«{mean}**2|{square}»",
        f"E(Sum({x}[i] - {total}, {over})) == {count}*(1 - «{count}|1»)*{mean}",
    )
    return row + needs


def conditional(draft):
    variable = draft.pick("Z", "X", "Die('K', 4)", "Exponential('K', b)", "Uniform('K', 0, 3)")
    u, v = _term(draft, variable), _term(draft, "Rademacher('L')", "R")
    cut = draft.pick("1", "2", "3/2")
    above, below = f"{variable} > {cut}", f"{variable} «<=|<» {cut}"
    return draft.pick(
        f"E({u}, {above})*Probability({above}) + E({u}, {below})*Probability({below}) == E({u})",
        f"Probability({above}) + Probability({below}) == 1",
        f"E({u}*{v}, {above}) == E({u}«, {above}|»)*E({v})",
        f"E({variable}*{v}, Eq({variable}, «2|1»)) == 2*E({v})",
        f"Variance({u} + {v}, Eq({variable}, 1)) == Variance({v})«| + Variance({u})»",
        f"E({variable}, {above}) «>|<» {cut}",
        f"Probability({variable} > 1, {variable} > «2|1/2») == 1",
        "E(Uniform('K', 0, 3)**2, Eq(Uniform('K', 0, 3), a)) == a**2‹; a < 3|›",
        f"E({v}, Die('K', 4) > ‹3|4›) == E({v})",
        "E(Xs[1]*Xs[«2|1»], Xs[1] > h) == h*E(X, X > h)",
        f"E(Zs[i] + y, Eq(Zs[j], 1)) == y{granted('Ne(i, j)')}",
        f"E(Z*Zs[1], Eq(Z, {cut})) == «0|{cut}*{cut}»",
    )


def dependent(draft):
    """A variable is a parameter of another."""
    inner, (_, mean, square, _), needs = _law(draft, "K", ANY)
    c = factor(draft)
    outer, twin = (f"Normal('{name}', {c}*{inner}, 2)" for name in "YW")
    spread = f"({square} - {mean}**2)"
    row = one_of(
        draft,
        lambda: f"E({outer}*{inner}) == {c}*«{square}|{mean}**2»",
        lambda: f"Variance({outer}) == 4« + {c}**2*{spread}|»",
        lambda: f"Covariance({outer}, {twin}) == «{c}**2*{spread}|0»",
        lambda: f"Variance({outer} - {c}*{inner}) == «4|4 + 2*{c}**2*{spread}»",
        lambda: f"E(Normal('Y', 0, {inner}**2 + 1)) == 0«| + {mean}»",
        lambda: f"E(iid({outer})[1]*{inner}) == «E({outer}*{inner})|{c}*{mean}**2»",
    )
    return row + needs


def divergent(draft):
    """A factor with mean zero hides that the other has no mean. Names decide which is first."""
    first, second = draft.pick("JK", "KJ")
    centred = draft.pick(f"Normal('{first}', 0, a)", f"Rademacher('{first}')")
    wild = draft.pick(
        f"‹Normal|Cauchy›('{second}', 0, 1)",
        f"1/Uniform('{second}', ‹1|0›, 2)",
        f"exp(Normal('{second}', 0, 1)**2/‹4|2›)",
        f"exp(Exponential('{second}', ‹2|1›))",
        f"1/(Die('{second}', 3) ‹+|-› 1)",
    )
    return f"E({factor(draft)}*{centred}*{wild} + y) == y"


FAMILIES = {
    divergent: 1,
    moments: 2,
    bilinear: 3,
    constrained: 2,
    copies: 4,
    totals: 4,
    conditional: 3,
    dependent: 2,
}
