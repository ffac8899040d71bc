"""Roots and extreme values, which the family knows because it has planted them."""

from generated_rows import coefficient, factor, granted, smooth

RISING = ("{}", "{}", "({}**3)", "exp({})", "atan({})", "sinh({})", "({0}**3 + {0})", "tanh({})")
PLACES = ("S(0)", "S(1)", "S(-2)", "(1/3)", "y", "a", "(-a)")


def planted(draft):
    rising, place, c = draft.pick(*RISING), draft.pick(*PLACES), factor(draft)
    gap = f"({rising.format('x')} - {rising.format(place)})"
    other, width = draft.pick("1", "2", "b", "1/100"), draft.pick("1", "b")
    second = f"(x - {place} - {other})"
    span = draft.pick(f"{place} - {width}", "-oo")
    return draft.pick(
        f"root({c}*{gap}, x, (‹{span}|{place}›, oo)) == {place}",
        f"root({gap}*{second}, x, ({span}, ‹{place} + {other}|oo›)) == {place}",
        f"root({gap}*({second}**2‹ + 1|›), x) == {place}",
        f"root({gap}**2‹| + 1›, x) == {place}",
        f"root({gap}‹*|/›{gap}**2, x) == {place}",
        f"root({gap}/{second}, x) == {place}«| + {other}»",
        f"root(h*{gap}, x) == {place}‹; Ne(h, 0)|›",
        f"root({gap} + «0|1»*sign(x - {place} - 1/2)*h, x) == {place}",
        f"root({gap}, x, ({place} - 1, h)) == {place}; h ‹>|>=› {place}",
    )


def implicit(draft):
    """The root is used through its equation."""
    body, slope, span, needs = draft.pick(
        ("({0}**3 + {0})", "(3*{0}**2 + 1)", "", ""),
        ("({0} + exp({0}))", "(1 + exp({0}))", "", ""),
        ("({0} + log({0}))", "(1 + 1/{0})", ", (0, oo)", ""),
        ("({0}*exp({0}))", "((1 + {0})*exp({0}))", ", (0, oo)", "‹; y > 0|›"),
        ("({0}**2)", "(2*{0})", "‹, (0, oo)|›", "‹; y > 0|; y >= 0›"),
        ("({0}**3)", "(3*{0}**2)", "", "«; y > 0|»"),
        ("tanh({0})", "(1 - tanh({0})**2)", "", "; y > 0‹; y < 1|›"),
        ("({0} - 1/{0})", "(1 + {0}**-2)", "‹, (0, oo)|›", ""),
        ("({0}**3 + h*{0})", "(3*{0}**2 + h)", "", "‹; h > 0|›"),
        ("({0} + Abs({0})/2)", "(1 + sign({0})/2)", "", "«; y < 0|»"),
    )
    at = f"root({factor(draft)}*({body.format('x')} - y), x{span})"
    outer = smooth(draft, "t", arbitrary=False)
    row = draft.pick(
        f"{body.format(at)} == y«| + 1»",
        f"D({at}, y) == «|-»1/{slope.format(at)}",
        f"D({at}, y)*{slope.format(at)} == «1|0»",
        f"D({at}**2, y) == «2|1»*{at}*D({at}, y)",
        f"D({body.format(at)}, y, 2) == «0|1»",
        f"D({at}, y) «>|<» 0",
        f"Subs({outer}*{body.format('t')}, t, {at}) == «y|1»*Subs({outer}, t, {at})",
    )
    return row + needs


def several(draft):
    """Roots that are alike but for their range, their place in a system, or a bound name."""
    place, c = draft.pick("a", "S(2)", "(1 + y**2)"), factor(draft)
    up, down = (f"root(x**2 - {place}, x, {span})" for span in ("(0, oo)", "(-oo, 0)"))
    system = f"root([x + t - {place}, x - t - {c}], [x, t])"
    return draft.pick(
        f"{up} == «-|»{down}",
        f"{up}*{down} == «-|»{place}",
        f"{system}[«0|1»] == ({place} + {c})/2",
        f"{system}[0] - {system}[1] == «|-»{c}",
        f"root(t - {c}*root(x**3 - t**3, x) + {c}*t - {place}, t) == «|-»{place}",
        "Sum(root(x**3 + x - k**3 - k, x), (k, 1, 3)) == «6|3»",
        f"D(root([x + t - y, x - {place}*t], [x, t])[0] + root([x + t - y, x - {place}*t], "
        "[x, t])[«1|0»], y) == 1",
    )


def extremes(draft):
    place, level = draft.pick(*PLACES), coefficient(draft)
    kind, other, sign = draft.pick(("minimum", "maximum", "+"), ("maximum", "minimum", "-"))
    bowl = draft.pick("{}**2", "{}**2", "{}**4", "Abs({})", "(cosh({}) - 1)", "{0}**2/(1 + {0}**2)")
    body = f"{level} {sign} b*{bowl.format(f'(x - {place})')}"
    rising = draft.pick(*RISING)
    return draft.pick(
        f"‹{kind}|{other}›({body}, x) == {level}",
        f"{kind}({body}, x, (h, oo)) == {level}‹; h <= {place}|›",
        f"{kind}({body}, x, ({place} + 1, {place} + 2)) == {level} {sign} b*"
        + bowl.format("S(‹1|2›)"),
        f"{other}({body}, x, ({place} - 1, {place} + 2)) == {level} {sign} b*"
        + bowl.format("S(‹2|1›)"),
        f"maximum(h*{rising.format('x')}, x, (0, a)) == h*{rising.format('a')}‹; h >= 0|›",
        f"minimum({rising.format('x')}, x, (y, h)) == {rising.format('y')}‹; y < h|›",
        f"minimum(h*(x - {place})**2, x) == 0‹; h >= 0|›",
        "minimum(x**2 + ‹x**4|x**3›, x) == 0",
        "minimum(x + a**2/x, x, (‹0|-1›, oo)) == 2*a",
        "minimum(x**2 + Piecewise((‹0|1›, Eq(x, 0)), (0, True)), x, (-1, a)) == 0",
        "maximum(‹Min(x, 1)|x - floor(x)›, x, (0, 1 + a)) == 1",
        f"D({kind}({body} + h*{level}, x), h) == «|2*»{level}",
        f"D(maximum(h*x, x, (-1, a)), h) == a{granted('h > 0')}",
        f"maximum(minimum((x - t)**2 - t**2 + 2*t*{place}, x), t) == «|-»{place}**2",
    )


FAMILIES = {planted: 3, implicit: 4, several: 1, extremes: 4}
