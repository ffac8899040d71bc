"""Equations as hypotheses: on numbers, on data, on arbitrary functions, and as recurrences."""

from generated_rows import coefficient, factor, granted, smooth


def _polynomial(draft, *variables):
    terms = (
        f"{coefficient(draft)}*{draft.pick(*variables)}*{draft.pick(*variables, '1', '1')}"
        for _ in range(draft.pick(1, 2))
    )
    return f"({' + '.join(terms)})"


def combined(draft):
    """A combination of two equations, or one that is divided, squared or put in a function."""
    u, v, w = (_polynomial(draft, "x", "t", "h") for _ in range(3))
    c, outer = coefficient(draft), draft.pick("exp", "f", "Abs", "sin", "floor")
    return draft.pick(
        f"{u}*{w} + {c}*{v} == {w} «+|-» 2*{c}{granted(f'Eq({u}, 1)', f'Eq({v}, 2)')}",
        f"x == {c}; Eq(x*t, {c}*t){granted('Ne(t, 0)')}",
        f"x == {c}/t; Eq(x*t, {c}){granted('Ne(t, 0)')}",
        f"{u} == p; Eq({u}**2, p**2){granted(f'{u} >= 0')}",
        f"{outer}({u}) == {outer}({v}); Eq({u}, «|-»{v})",
        f"{u} == {v}; Eq(«exp|cosh»({u}), «exp|cosh»({v}))",
        f"x == (p - h)/(1 - t); Eq(x + h, p + t*x){granted('Ne(t, 1)')}",
        f"D({u}*x, x) == ({u}*x).diff(x)«|*0»; Eq({u}, 0)",
        f"Integral(x*t, (x, 0, 1)) == «t/2|t*{c}»; Eq(x, {c})",
        "x**2 + t**2 «>=|>» 2*p; Eq(x*t, p)",
    )


def entries(draft):
    """A hypothesis on every entry, or on those in a range."""
    fact, near, left, right = draft.pick(
        ("Eq(s[i]**2, 1)", "Eq(s[i]**3, s[i])", "s[{0}]**4", "1"),
        ("Eq(s[i]**2, s[i])", "Eq(s[i]**2, 1)", "s[{0}]**3", "s[{0}]"),
        ("Or(Eq(s[i], 2), Eq(s[i], -1))", "Eq(s[i]**2, 4)", "s[{0}]**2", "(s[{0}] + 2)"),
        ("s[i] > 0", "s[i] > -1", "Abs(s[{0}])", "s[{0}]"),
        ("Eq(s[i], a*r[i])", "Eq(s[i], a*r[i + 1])", "s[{0}]*r[{0}]", "a*r[{0}]**2"),
        ("Eq(s[i]*r[i], 1)", "Eq(s[i]*r[i], 0)", "s[{0}]**2*r[{0}]", "s[{0}]"),
        ("Eq(s[i]**2, i**2)", "Eq(s[i]**2, 1)", "s[{0}]**3", "({0})**2*s[{0}]"),
    )
    weight, loop = draft.pick("1", "r[i]", "i", "y**2"), draft.pick("Sum", "Sum", "Product")
    place, span = draft.pick(
        ("i", ""),
        ("i + 1", ""),
        ("n - i", ""),
        ("i", "; i >= «1|2»; i <= n"),
        ("«i|i + 1»", "; i >= 1; i <= n"),
        ("n + «1|0» - i", "; i >= 1; i <= n"),
    )
    left, right = (f"{loop}({weight}*{side.format(place)}, (i, 1, n))" for side in (left, right))
    return f"{left} == {right}; «{fact}|{near}»{span}"


def totals(draft):
    c, d = coefficient(draft), factor(draft)
    data = draft.pick("s[i]", "s[i]*r[i]", "i*s[i]")
    total = f"Sum({data}, (i, «1|0», «n|m»))"
    return draft.pick(
        f"Sum(({data} + {c})**2, (i, 1, n)) == Sum(({data})**2, (i, 1, n)) + n*{c}**2"
        f"; Eq({total}, 0)",
        f"Sum({d}*{data} + {c}, (i, 1, n)) == {d}*p + n*{c}; Eq({total}, p)",
        f"Sum({data}*Sum({data}, (i, 1, n)), (i, 1, n)) == p**«2|1»; Eq({total}, p)",
        f"Sum({data}, (i, 1, n + 1)) == p + ({data}).subs(i, n + 1); Eq({total}, p)",
        "D(Sum(s[i]**2, (i, 1, n)), s[1]) == «2*s[1]|0»; Eq(Sum(s[i]**2, (i, 1, n)), p)",
        f"Sum(s[i, j]*{c}, (j, 1, m), (i, 1, n)) == «n|m»*{c}; Eq(Sum(s[i, j], (j, 1, m)), 1)",
        "Sum(s[i, j]*r[i]*r[j], (i, 1, n), (j, 1, «n|m»)) == 0; Eq(s[i, j], «-|»s[j, i])",
        "w[1] «<=|<» 1; Eq(Sum(w[i], (i, «1|2», n)), 1)",
    )


def recurrences(draft):
    c, d, lag = factor(draft), coefficient(draft), draft.pick(0, 1, -1)
    step = f"Eq(s[k + {lag + 1}], {c}*s[k + {lag}] + {d})"
    start = draft.pick("j", "n", "0", "2*j")
    return draft.pick(
        f"s[{start} + 2] == {c}**2*s[{start}] + ({c}« + 1|»)*{d}; every(k, {step})",
        f"s[j + 1] == {c}*s[j] + {d}; every(«k|n», Eq(s[«k|n» + 1], {c}*s[«k|n»] + {d}))",
        f"s[n] == {c}**«n|(n - 1)»*s[0]; every(k, Eq(s[k + 1], {c}*s[k]))",
        f"s[n] == s[0] + «n|(n + 1)»*{d}; every(k, Eq(s[k + {lag + 1}], s[k + {lag}] + {d}))",
        f"s[{start} + «4|3»] == s[{start}]; every(k, Eq(s[k + 2], -s[k]))",
        f"s[{start} + 2] > s[{start}]; every(k, s[k + 1] «>|>=» s[k])",
        f"f({start} + «1|1/2») == {c}*f({start}); every(k, Eq(f(k + 1), {c}*f(k)))",
        f"s[2*j + «0|1»] == {d}; every(k, Eq(s[2*k], {d}))",
    )


def chain_rules(draft):
    u, v = (smooth(draft, "x", draft.pick(1, 1, 2)) for _ in range(2))
    path = smooth(draft, "q(t)", arbitrary=False)
    speed = "q(t).diff(t)"
    return draft.pick(
        f"D({u}*{v}, x) == D({u}, x)*{v} «+|-» {u}*({v}).diff(x)",
        f"D({u}, x, 2) == ({u}).diff(x, «2|1»)",
        f"D(f({u}), x) == Subs(D(f(t), t), t, {u})«*D({u}, x)|»",
        f"D(q(x, {u}), x) == q(x, {u}).diff(x)«| + 1»",
        f"D(Integral(x*f(t), (t, 0, {u})), x) == x*f({u})*D({u}, x)"
        f"« + Integral(f(t), (t, 0, {u}))|»",
        f"D(D({path}, t), {speed}) == «|2*»D({path}, q(t))",
        f"D(D({path}*{speed}**2, {speed}), t) - D({path}*{speed}**2, q(t)) == "
        f"2*{path}*q(t).diff(t, 2) + «1|2»*({path}).diff(q(t))*{speed}**2",
        f"D(D({path}, t), q(t)) == «|-»D(D({path}, q(t)), t)",
    )


def motions(draft):
    c, potential = factor(draft), smooth(draft, "q(t)", arbitrary=False)
    speed, push = "q(t).diff(t)", "q(t).diff(t, 2)"
    flow, place = f"Eq({speed}, {potential})", draft.pick("0", "h", "2*t", "t + 1")
    return draft.pick(
        f"D({speed}**2/2 «+|-» {potential}, t) == 0; Eq({push}, -({potential}).diff(q(t)))",
        f"{push} == ({potential}).diff(q(t))«*{potential}|»; {flow}",
        f"Subs({push}, t, {place}) == {c}**«2|1»*q({place}); Eq({speed}, {c}*q(t))",
        f"D(q({place}), t) == «S({place}).diff(t)*|»{c}*q({place}); Eq({speed}, {c}*q(t))",
        f"D(q(t)*exp(«-|»{c}*t), t) == 0; Eq({speed}, {c}*q(t))",
        f"D(f(t)*g(t).diff(t) «-|+» g(t)*f(t).diff(t), t) == 0; Eq(f(t).diff(t, 2), {c}*t*f(t))"
        f"; Eq(g(t).diff(t, 2), {c}*«t|1»*g(t))",
        f"{speed} == «0|1»; «every(t, Eq(q(t), {c}))|Eq(q(t), {c})»",
        f"{speed} == {c}*f(t).diff(t); «every(t, Eq(q(t), {c}*f(t)))|Eq(q(t), {c}*f(t))»",
        f"q(«p|h») == {c}; every(c, Eq(q(c), {c}))",
        f"Subs({speed}, t, «p|0») == 1; every(c, Eq(q(c), c))",
        f"D({speed}**2, {speed}) == «2*{speed}|0»; Eq({speed}, {c})",
        f"D({speed}*q(t), q(t)) == «1|2»*{c}*q(t); Eq({speed}, {c}*q(t))",
        f"f(x, t).diff(t, 2) == {c}**«2|1»*f(x, t).diff(x, 2)"
        f"; Eq(f(x, t).diff(t), {c}*f(x, t).diff(x))",
        f"f(x, «0|t»).diff(x) == {c}; every(x, Eq(f(x, 0), {c}*x))",
        f"{push} == «1|0»; Eq(t*{speed}, t**2)",
    )


EQUATIONS = {combined: 1}
DATA = {entries: 3, totals: 2, recurrences: 2}
DYNAMICS = {chain_rules: 1, motions: 2}
