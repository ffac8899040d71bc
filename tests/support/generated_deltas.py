"""δ under an integral, with its peaks planted inside, outside or at the ends of the range."""

from generated_rows import factor, granted, smooth

PLACES = ("S(0)", "S(1)", "S(-2)", "h", "c", "(-c)")


def _at(body, place, order=0):
    return f"Subs({f'D({body}, x, {order})' if order else body}, x, {place})"


def linear(draft):
    body, place, c = smooth(draft, "x"), draft.pick(*PLACES), factor(draft)
    k = draft.pick(0, 0, 1, 1, 2)
    whole = f"{body}*DiracDelta({c}*(x - {place}), {k})"
    value = f"«(-1)**{k}*|»{_at(body, place, k)}/(«Abs|»({c})*{c}**«{k}|0»)"
    return draft.pick(
        f"line({whole}, x) == {value}",
        f"Integral({whole}, (x, {place} - «1|0», {place} + p)) == {value}",
        f"Integral({whole}, (x, {place} + p, {place} - 1)) == «-|»{value}",
        f"Integral({whole}, (x, t, oo)) == {value}; t «<|<=» {place}",
        f"Integral({whole}, (x, t, oo)) == 0; t «>|>=» {place}",
        f"Integral({whole}, (x, t, {place} + 1)) == 0; t > {place}«| - 1»",
        f"Integral({whole}, (x, {place} + 1, t)) == 0{granted(f't > {place}')}",
        f"line({body}*DiracDelta(t*(x - {place})), x) == {_at(body, place)}/Abs(t)‹; Ne(t, 0)|›",
    )


def curved(draft):
    body, place, c = smooth(draft, "x"), draft.pick(*PLACES), factor(draft)
    first, second = _at(body, place), _at(body, "t")
    pair = f"{body}*DiracDelta({c}*(x - {place})*(x - t))"
    return draft.pick(
        f"line({pair}, x) == ({first} «+|-» {second})/Abs({c}*(t - {place}))‹; Ne(t, {place})|›",
        f"Integral({pair}, (x, {place} + 1, oo)) == {second}/Abs({c}*(t - {place}))"
        f"; t «>|>=» {place} + 1",
        f"line({body}*DiracDelta({c}*(x**2 + t)), x) == 0; t «>|>=» 0",
        f"line({body}*DiracDelta((x - {place})*(x**2 + t)), x) == {first}/({place}**2 + t)"
        + granted("t > 0"),
        f"line({body}*DiracDelta((x - {place})**‹1|3›), x) == {first}",
        f"line({body}*DiracDelta(exp(x) - exp({place})), x) == {first}*exp(«-|»{place})",
        f"line({body}*DiracDelta(1/x - p), x) == {_at(body, '1/p')}/p**«2|1»",
        f"line(x**3*DiracDelta({c}*(x**2 - p**2), 1), x) + line(x**2*DiracDelta(x**2 - p**2, 1), x)"
        " == «-|»1/(2*p)",
        "line(DiracDelta(t*x**2 + x), x) == 2‹; Ne(t, 0)|›",
    )


def rough(draft):
    """The other factor is not smooth at one place, where the peak may be."""
    body, value, slope = draft.pick(
        ("sign(x)", "1", "0"),
        ("Heaviside(x)", "1", "0"),
        ("Abs(x)", "t", "1"),
        ("Max(x, 0)", "t", "1"),
        ("sqrt(Abs(x))", "sqrt(t)", "1/(2*sqrt(t))"),
        ("Piecewise((x, x >= 0), (1, True))", "t", "1"),
    )
    c, k = factor(draft), draft.pick(0, 1)
    found = f"-{slope}" if k else value
    return f"line({c}*{body}*DiracDelta(x - t, {k}), x) == {c}*{found}; t «>|>=» 0"


def nested(draft):
    """Bare δ, its Fourier form, and δ under two integrals or a derivative."""
    body, place, c = smooth(draft, "x"), draft.pick("S(0)", "S(1)", "c"), factor(draft)
    k, peak = draft.pick(0, 1, 2), f"DiracDelta(x - {place})"
    return draft.pick(
        f"{body}*{peak} == {_at(body, place)}*«{peak}|DiracDelta(x + {place})»",
        f"{body}*DiracDelta(x, 1) == {_at(body, 0)}*DiracDelta(x, 1)"
        f"« - {_at(body, 0, 1)}*DiracDelta(x)|»",
        f"DiracDelta(-a*x, {k}) == «(-1)**{k}*|»DiracDelta(x, {k})/a**«{k + 1}|1»",
        f"line(line(t**{k}*exp(I*t*{c}*(x - {place})), t)*{body}, x) == "
        f"2*pi*(«I|-I»/{c})**{k}*{_at(body, place, k)}/«Abs|»({c})",
        "line(Integral(exp(I*t*x), (t, ‹-oo|0›, oo))*exp(x - x**2), x) == 2*pi",
        "Integral(x*DiracDelta(x - p*t), (x, 0, 1), (t, 0, 1)) == p/2‹; p < 1|›",
        f"line(line({body}*DiracDelta(x - t)*DiracDelta(t - {place}), x), t) == "
        + _at(body, f"«|-»{place}"),
        f"D(line({body}*DiracDelta(x - t), x), t) == «|-»{_at(body, 't', 1)}",
        f"line({body}*D(DiracDelta({c}*x), x), x) == «-|»{_at(body, 0, 1)}/Abs({c})",
        "Integral(Sum(DiracDelta(x - k), (k, 1, n)), (x, ‹1/2|3/2›, oo)) == n",
    )


FAMILIES = {linear: 4, curved: 3, rough: 1, nested: 3}
