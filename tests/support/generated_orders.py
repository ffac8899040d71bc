"""Expansions with O(·), built from known Taylor series so that the true order is known too."""

from generated_rows import coefficient, factor, granted, smooth

# The first coefficients of each series. The last of them is not zero.
SERIES = {
    "exp({})": ("1", "1", "1/2", "1/6"),
    "sin({})": ("0", "1", "0", "-1/6"),
    "cos({})": ("1", "0", "-1/2", "0", "1/24"),
    "log(1 + {})": ("0", "1", "-1/2", "1/3"),
    "sqrt(1 + {})": ("1", "1/2", "-1/8"),
    "1/(1 - {})": ("1", "1", "1", "1"),
    "atan({})": ("0", "1", "0", "-1/3"),
    "tan({})": ("0", "1", "0", "1/3"),
}
# What tends to zero, and how O(·) says so.
SMALL = (
    *[("x", "x")] * 3,
    ("c", "c"),
    ("(x - 1)", "(x, 1)"),
    ("(x + 2)", "(x, -2)"),
    ("(1/c)", "(c, oo)"),
    ("(1/n)", "(n, oo)"),
    ("(1/x)", "(x, -oo)"),
    ("sqrt(c)", "c"),
    ("exp(-c)", "(c, oo)"),
    ("(1/log(c))", "(c, oo)"),
)


def taylor(draft):
    (function, terms), (small, where) = draft.pick(*SERIES.items()), draft.pick(*SMALL)
    order = draft.pick(*(k for k, term in enumerate(terms) if k and term != "0"))
    argument = f"({factor(draft)}*{small})"
    known = " + ".join(f"({term})*{argument}**{k}" for k, term in enumerate(terms[:order]))
    left, right = function.format(argument), f"{known} + O({small}**‹{order}|{order + 1}›, {where})"
    scale = draft.pick("1", "1", "1", small, f"(1/{small})", f"exp({small})")
    return f"{scale}*{left}«| + h*{small}**{order - 1}» == {scale}*({right})"


def sides(draft):
    """A kink at the point, from the side on which it is not seen."""
    place, where = draft.pick(("0", "x"), ("0", "x"), ("1", "(x, 1)"), ("-2", "(x, -2)"))
    u, k = f"(x - ({place}))", draft.pick(1, 2, 3)
    rough, above, below = draft.pick(
        (f"Abs({u})", u, f"-{u}"),
        (f"sign({u})", "1", "-1"),
        (f"Max({u}, 0)", u, "0"),
        (f"sqrt({u}**2 + {u}**6)", u, f"-{u}"),
        (f"floor({u})", "0", "-1"),
        (f"atan(1/{u}) + atan({u})", "pi/2", "-pi/2"),
        (f"1/(1 + exp(-1/{u}))", "1", "0"),
        (f"log({u}) - log(Abs({u}))", "0", "I*pi"),
    )
    value, sign = draft.pick((above, ">"), (below, "<"))
    given = draft.pick(f"x {sign} {place}", f"x {sign}= {place}", f"{u}**3 {sign} 0")
    return f"{rough} == {value} + O({u}**{k + 1}, {where})‹; {given}|›"


def scales(draft):
    """Parameters, logarithms and oscillation."""
    k, c = draft.pick(1, 2, 3), factor(draft)
    return draft.pick(
        f"{c}*p**h == O(p**{k}, p); h ‹>=|<=› {k}",
        f"{c}*p**h == O(p**{k}, (p, oo)); h ‹<=|>=› {k}",
        f"p**{k}*log(p)**{k} == O(p**({k}‹ - 1/9|›), p)",
        f"{draft.pick('sin', 'atan', 'sinh')}(p)**{k}‹/|*›log(p) == O(p**{k}, p)",
        f"p**{k} == O(p**{k}‹*|/›log(p), p)",
        f"p**{k}*exp(-h*p) == O(1/p, (p, oo)); h ‹>|>=› 0",
        f"exp(‹I*|›{c}**2*p)/p**{k} == O(p**-{k}, (p, oo))",
        f"p**{k}*sin({c}/p) == O(p**‹{k}|{k + 1}›, p)",
        f"x**{k}/(h + x) == O(x**{k}, x)‹; Ne(h, 0)|›",
        "sqrt(h**2 + x) == Abs(h) + O(x, x)‹; Ne(h, 0)|›",
        f"Abs(h + x) == h + x + O(x**{k + 1}, x); h ‹>|>=› 0",
        f"x**n == O(x**{k + 1}, x)‹; n > {k}|›",
        f"(-1)**n/n**{k} == O(n**-‹{k}|{k + 1}›, (n, oo))",
        f"sin(pi*‹n|n/2›) + 1/n**{k} == O(n**-{k}, (n, oo))",
        f"exp(-‹1/x**2|1/x›) == O(x**{k}, x)",
        f"exp(x) == 1 + x + O(x**2, x) + ‹0|x*h›; x < {draft.pick('a', '1')}",
        f"Abs(x) == x + O(x**2, x); x**3 > ‹0|-x**2/10**{draft.pick(3, 30, 70)}›",
        f"(-1)**n == 1 + O(n**-{k}, (n, oo))‹; Eq(Mod(n, 2), 0)|›",
        f"Abs(sin({k}/x)) == sin({k}/x) + O(x, x)‹; sin({k}/x) > 0|›",
    )


def arithmetic(draft):
    """O(·) on the left, and arbitrary functions."""
    j, k, c = draft.pick(1, 2), draft.pick(1, 2, 3), coefficient(draft)
    body = smooth(draft, "x")
    return draft.pick(
        f"({c} + O(x**{j}))*(x + O(x**{k + 1})) == {c}*x + O(x**«{min(j, k) + 1}|{j + k + 1}»)",
        f"(x + O(x**{k + 1}))**{j + 1} == x**{j + 1} + O(x**‹{j + k + 1}|{j + k + 2}›)",
        f"exp(x)*(1 + O(x**{k})) - cos(x)*(1 + O(x**{k})) == exp(x) - cos(x) + O(x**‹{k}|{k + 1}›)",
        f"{body} == ({body}).subs(x, 0) + x*({body}).diff(x).subs(x, 0) + O(x**«2|3», x)",
        f"({body}).subs(x, x + h) - ({body}).subs(x, x - h) == "
        f"«2|1»*h*D({body}, x) + O(h**«3|4», h)",
        f"f(Abs(x)) == f(0) + x*f(x).diff(x).subs(x, 0) + O(x**2){granted('x > 0')}",
        f"Integral({smooth(draft, 't')}, (t, 0, x)) == O(x**«1|2», x)",
        f"f(x)/g(x) == O(1, x){granted('Ne(g(0), 0)')}",
    )


FAMILIES = {taylor: 4, sides: 2, scales: 4, arithmetic: 2}
