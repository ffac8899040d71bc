"""Matrices of general size and operators: a true core, inside a random word, read in some way."""

from generated_rows import coefficient, factor, granted, one_of

SHAPES = {"A": "nn", "B": "nn", "C": "nn", "U": "nm", "V": "mn", "u": "n1", "v": "n1", "z": "m1"}
LETTERS = {
    **SHAPES,
    **{f"{name}.T": shape[::-1] for name, shape in SHAPES.items()},
    **{f"{name}.adjoint()": SHAPES[name][::-1] for name in "AUu"},
}


def _size(draft):
    return draft.pick("n", "n", "n", "m", "1")


def word(draft, rows, columns, without=""):
    fitting = [
        name
        for name, shape in LETTERS.items()
        if shape == rows + columns and name[0] not in without
    ]
    if fitting and draft.chance(0.75):
        return draft.pick(*fitting)
    inner = _size(draft) if fitting else "n"
    return f"({word(draft, rows, inner, without)}*{word(draft, inner, columns, without)})"


def matrix(draft, rows, columns, without=""):
    first = word(draft, rows, columns, without)
    scale = draft.pick(coefficient(draft), "I")
    shifted = [f"({first} + {scale}*Identity({rows}))"] * (rows == columns)
    summed = f"({first} + {word(draft, rows, columns, without)})"
    return draft.pick(first, first, first, first, f"({scale}*{first})", summed, *shifted)


def _real(text):
    """The hypothesis that every matrix in it is real."""
    bare = text.replace("adjoint", "")
    return f"real({', '.join(name for name in SHAPES if name in bare)})"


def _read(draft, left, right, shape, given=""):
    """Both sides are multiplied by words, and then taken whole, or as a number."""
    rows, columns = shape
    if draft.chance(0.35):
        outer = _size(draft)
        before, rows = word(draft, outer, rows), outer
        left, right = (f"{before}*({side})" for side in (left, right))
    if draft.chance(0.35):
        outer = draft.pick(rows, _size(draft))
        after, columns = word(draft, columns, outer), outer
        left, right = (f"({side})*{after}" for side in (left, right))
    square = ["Trace({})", "Determinant({})", f"Determinant(Identity({rows}) + {{}})"]
    entry = f"({{}})[{rows} - 1, 0]"
    shown = draft.pick(
        *["{}"] * 3, "Transpose({})", "Adjoint({})", entry, *square * (rows == columns)
    )
    return f"{shown.format(left)} == {shown.format(right)}{given}"


def rearranged(draft):
    rows, inner, columns = (_size(draft) for _ in range(3))
    p, q = matrix(draft, rows, inner), matrix(draft, inner, columns)
    s, t, w = matrix(draft, "n", "n"), matrix(draft, "n", "n"), word(draft, rows, inner)
    mirror, c = draft.pick("Transpose", "Adjoint"), draft.pick("I", "(y + I)", "exp(I*y)")
    flipped = f"«{mirror}|{draft.pick('Transpose', 'Adjoint')}»"
    return _read(
        draft,
        *draft.pick(
            (f"{mirror}({p}*{q})", f"{mirror}({q})*{flipped}({p})", columns + rows),
            (f"Adjoint({c}*{p})", f"«conjugate|»({c})*Adjoint({p})", inner + rows),
            (f"({s} + {t})*({s} - {t})", f"{s}**2 - {t}**2« + {t}*{s} - {s}*{t}|»", "nn"),
            (f"({s}*{t})**2", f"{s}*«{t}*{s}|{s}*{t}»*{t}", "nn"),
            (f"Adjoint({w})", f"Transpose({w})", inner + rows, granted(_real(w))),
            (f"u*v.T*{s}*u", f"(«v.T*{s}*u|u.T*{s}*v»)[0, 0]*u", "n1"),
            ("u*v.adjoint()*u", "(«u.T*v.adjoint().T|u.adjoint()*v»)[0, 0]*u", "n1"),
        ),
    )


def structured(draft):
    """A hypothesis is used as a rule, or is replaced by one that resembles it."""
    s, c = draft.pick("A", "A", "A", "(A + B)", "(A*B)"), factor(draft)
    one = "Identity(n)"
    cores = (
        (f"{s}.T", s, "nn", f"; Q.«symmetric|hermitian»({s})"),
        (f"{s}.adjoint()", s, "nn", f"; Q.«hermitian|symmetric»({s})"),
        (f"{s}*{s}.T", one, "nn", f"; Q.«orthogonal|unitary»({s})"),
        (f"{s}*{s}.adjoint()", one, "nn", f"; Q.«unitary|orthogonal»({s})"),
        (f"Inverse({s})", f"{s}«.T|»", "nn", f"; Q.orthogonal({s})"),
        (f"{s}**3", s, "nn", f"; Eq({s}**2, «{draft.pick(s, one)}|-{s}»)"),
        (f"{s}*C**2", f"C**2*{s}", "nn", f"; Eq({s}*C, «{draft.pick('', '-')}|2*»C*{s})"),
        (f"{s}.T*C", f"C*{s}.T", "nn", f"; Eq({s}*C, C*{s}){granted('Q.symmetric(C)')}"),
        ("A*B", "B*A", "nn", granted("Q.diagonal(A)", "Q.diagonal(B)")),
        ("«U*V|U*U.T»", f"{c}*{one}", "nn", f"; Eq(«U*V, {c}*{one}|V*U, {c}*Identity(m)»)"),
        ("B*A", f"y*{one}", "nn", f"; Eq(A*B, y*{one}){granted('Ne(y, 0)')}"),
        ("U*V*A", one, "nn", f"; Eq(«A*U*V, {one}|V*A*U, Identity(m)»)"),
        ("(U*V)**2", "U*V", "nn", "; Eq(V*U, «1|2»*Identity(m))"),
        (f"{s}**2*u", f"{c}**2*u", "n1", f"; Eq(«{s}|{s}.T»*u, {c}*u)"),
        ("B", "C", "nn", f"; Eq(«A*B, A*C|A*B, C*A»){granted('Q.invertible(A)')}"),
        ("A", "B", "nn", f"; Eq(y*A, y*B){granted('y > 0')}"),
        ("u", "v", "n1", "; Eq(A*u, A*v); Q.«positive_definite|symmetric»(A)"),
        (f"u.T*{s}*u", "ZeroMatrix(1, 1)", "11", f"; Eq({s}«.T|.adjoint()», -{s})"),
        (f"Determinant({s})*C", "0*C", "nn", f"; Q.«singular|invertible»({s})"),
        ("Determinant(A)*C", "0*C", "nn", "; Eq(A**2, «0|1»*A)"),
        ("Trace(U*V)*C", "«m|n»*C", "nn", "; Eq(V*U, Identity(m))"),
    )
    return _read(draft, *draft.pick(*cores))


def inverses(draft):
    size = draft.pick("n", "n", "m")
    s, t, one = matrix(draft, size, size), matrix(draft, size, size), f"Identity({size})"
    p, q = word(draft, size, "m"), word(draft, "m", size)
    first, both = granted(f"Q.invertible({s})"), granted(*(f"Q.invertible({x})" for x in (s, t)))
    gram = f"{p}*{p}«.T|.adjoint()» «+|-» a*{one}"
    left, right, given = draft.pick(
        (f"Inverse({s}*{t})", f"«Inverse({t})*Inverse({s})|Inverse({s})*Inverse({t})»", both),
        (f"Inverse({s}) + Inverse({t})", f"Inverse({s})*({s} + {t})*Inverse({t})", both),
        (f"Inverse({s})*({s} + {t})", f"{one} + «Inverse({s})*{t}|{t}*Inverse({s})»", first),
        (f"Transpose(Inverse({s}))", f"Inverse(«Transpose|Adjoint»({s}))", first),
        (f"Inverse(y*{s})", f"Inverse({s})/y", first + granted("Ne(y, 0)")),
        (f"Inverse({gram})*({gram} + {s})", f"{one} + Inverse({gram})*{s}", granted(_real(p))),
        (
            f"Inverse({one} + {p}*{q})",
            f"{one} «-|+» {p}*Inverse(Identity(m) + {q}*{p})*{q}",
            granted(f"Q.invertible({one} + {p}*{q})"),
        ),
    )
    return _read(draft, left, right, size * 2, given)


def numbers(draft):
    """Traces, determinants and entries."""
    rows, columns, c = draft.pick("n", "n", "m"), _size(draft), coefficient(draft)
    p, q = matrix(draft, rows, columns), matrix(draft, columns, rows)
    s, t, r = (matrix(draft, rows, rows) for _ in range(3))
    inside = granted("i >= 0", f"i < {rows}")
    return draft.pick(
        f"Trace({p}*{q}) == Trace({q}*{p})«| + n - m»",
        f"Trace({s}*{t}*{r}) == Trace(«{r}*{s}*{t}|{t}*{s}*{r}»)",
        f"Trace({s}*{t}) == Trace({s}«.T|»*{t}.T)",
        f"Trace(Adjoint({s})) == «conjugate|»(Trace({s}))",
        f"Determinant(Adjoint({s})) == «conjugate|»(Determinant({s}))",
        f"Determinant({c}*{s}*{t}) == {c}**«{rows}|n»*Determinant({t})*Determinant({s})",
        f"Determinant({p}*{q}) == Determinant({q}*{p}){granted(f'Eq({rows}, {columns})')}",
        f"Determinant({s} + {t}) == Determinant({s}.T + {t}«.T|»)",
        f"Determinant({s} - {t}) == «(-1)**{rows}*|»Determinant({t} - {s})",
        f"Determinant(a*Identity({rows}) + {c}*{p}*{q}) == «a**({rows} - {columns})*|»"
        f"Determinant(a*Identity({columns}) + {c}*{q}*{p})",
        f"Determinant(y*Identity({rows}) + {s}*{t}) == "
        f"Determinant(y*Identity({rows}) + {t}*«{s}|{r}»)",
        f"Determinant(u*v.T) == 0{granted('n > 1')}",
        f"Sum({s}[i, «i|0»], (i, «0|1», {rows} - 1)) == Trace({s})",
        f"Sum({p}[i, k]*{q}[k, 0], (k, 0, {columns} - 1)) == ({p}*{q})[«i, 0|0, i»]{inside}",
        f"Sum({s}[i, j], (i, 0, {rows} - 1), (j, 0, {rows} - 1)) == "
        f"Trace({s}*«OneMatrix({rows}, {rows})|Identity({rows})»)",
    )


def signs(draft):
    rows, columns = draft.pick("n", "m"), _size(draft)
    p, x = word(draft, rows, columns), word(draft, "n", draft.pick("1", "1", "m", "n"))
    real, definite = granted(_real(p)), "; Q.«positive_definite|invertible»(A)"
    core = draft.pick("A", "A.T", "A.inv()", "«A*A.T|A*A»", "(A + A.T)", "(A + a*Identity(n))")
    return draft.pick(
        f"Trace({p}.T*{p}) «>=|>» 0{real}",
        f"Trace({p}«.adjoint()|.T»*{p}) >= 0",
        f"Determinant({p}.T*{p}) «>=|>» 0{real}",
        f"Determinant({p}.T*{p} + «a|y**2»*Identity({columns})) > 0{real}",
        f"Trace({x}.T*{core}*{x}) «>=|>» 0{definite}; real(A){granted(_real(x))}",
        f"Determinant({core}) > 0{definite}; real(A)",
        f"Trace(A*B) > 0{definite}; Q.positive_definite(B){granted('Q.symmetric(A)')}",
        f"Trace(A*A) > 0{definite}{granted('Q.symmetric(A)')}",
        f"({core})[0, «0|n - 1»] > 0{definite}; real(A)",
        f"Determinant(A «+|-» B) > 0{definite}; Q.positive_definite(B)",
        f"u.«adjoint()|T»*A*u >= 0{definite}; Q.hermitian(A)",
        "Abs(Determinant(A)) == 1; Q.«orthogonal|invertible»(A)",
        f"sqrt(Determinant({core})**2) == Determinant({core}){definite}; real(A)",
    )


def blocks(draft):
    other = draft.pick("n", "m", "1")
    shapes = (("n", "n"), ("n", other), (other, "n"), (other, other))
    (p, q, r, s), (e, f, g, h) = ([word(draft, *shape) for shape in shapes] for _ in range(2))
    whole, zero = f"BlockMatrix([[{p}, {q}], [{r}, {s}]])", f"ZeroMatrix({other}, n)"
    return draft.pick(
        f"Determinant({whole}) == Determinant({p})*Determinant({s} «-|+» {r}*Inverse({p})*{q})"
        + granted(f"Q.invertible({p})"),
        f"Determinant({whole}) == Determinant({s})*Determinant({p} «-|+» {q}*Inverse({s})*{r})"
        + granted(f"Q.invertible({s})"),
        f"Determinant(BlockMatrix([[{p}, {q}], [«{zero}|{r}», {s}]])) == "
        f"Determinant({p})*Determinant({s})",
        f"Determinant(BlockMatrix([[{q}, {p}], [{s}, {zero}]])) == "
        f"«(-1)**(n*{other})*|»Determinant({p})*Determinant({s})",
        f"Trace({whole}*BlockMatrix([[{e}, {f}], [{g}, {h}]])) == "
        f"Trace({p}*{e} + {q}*{g}) + Trace({s}*{h}« + {r}*{f}|»)",
        f"Transpose({whole}) == BlockMatrix([[{p}«.T|», {r}.T], [{q}.T, {s}.T]])",
        f"{whole}*BlockMatrix([[{e}], [{g}]]) == "
        f"BlockMatrix([[«{p}*{e}|{e}*{p}» + {q}*{g}], [{r}*{e} + {s}*{g}]])",
        f"Inverse(BlockMatrix([[{p}, {q}], [{zero}, Identity({other})]])) == BlockMatrix("
        f"[[Inverse({p}), «-|»Inverse({p})*{q}], [{zero}, Identity({other})]])"
        + granted(f"Q.invertible({p})"),
    )


def gradients(draft):
    name = draft.pick("A", "A", "U", "u")
    (rows, columns), size = SHAPES[name], _size(draft)
    p, q = (word(draft, *shape, without=name) for shape in ((size, rows), (columns, size)))
    s, t = (word(draft, each, each, without=name) for each in (rows, columns))
    inner, slope, given = draft.pick(
        (f"Trace({p}*{name}*{q})", f"{p}«.T|.adjoint()»*{q}.T", ""),
        (f"Trace({name}.T*{s}*{name}*{t})", f"{s}*{name}*{t} + {s}«.T|»*{name}*{t}.T", ""),
        (f"Trace({name}.T*{name})", f"«2|1»*{name}", ""),
        (
            f"Determinant({t} + {name}.T*{name})",
            f"Determinant({t} + {name}.T*{name})*{name}*"
            f"(Inverse({t} + {name}.T*{name}) + Inverse({t} + {name}.T*{name})«.T|»)",
            f"; Q.invertible({t} + {name}.T*{name})",
        ),
    )
    outer, chain = draft.pick(("{}", "1"), ("{}", "1"), ("{}**2", "2*{}"), ("exp({})", "exp({})"))
    place = ["; Q.symmetric(A)", "; Q.orthogonal(A)", "; Eq(A, B)", "; Eq(u, v)", "; Eq(A*u, u)"]
    given += draft.pick("", "", "", *place)
    return f"D({outer.format(inner)}, {name}) == {chain.format(inner)}*({slope}){given}"


def rates(draft):
    """Derivatives by a number, and of a vector by a vector."""
    s, r, p = word(draft, "n", "n", "u"), word(draft, "n", "n", "u"), word(draft, "m", "n", "u")
    path, speed = draft.pick(("t", "1"), ("t**2", "2*t"), ("sin(t)", "cos(t)"), ("exp(t)",) * 2)
    moving, step = f"({s} + {path}*{r})", f"({speed}*{r})"
    exists = granted(f"Q.invertible({moving})")
    return draft.pick(
        f"D({moving}**2, t) == {step}*{moving} + «{moving}*{step}|{step}*{moving}»",
        f"D(Trace({moving}**3), t) == «3|2»*Trace({moving}**2*{step})",
        f"D(Inverse({moving}), t) == «-|»Inverse({moving})*{step}*Inverse({moving}){exists}",
        f"D(Determinant({moving}), t) == Determinant({moving})*Trace(Inverse({moving})*{step})"
        + exists,
        f"D(Trace(t*{s}), t) == «Trace({s})|0»; Eq(t, 0)",
        f"D(Abs(t)*{s}, t) == {s}{granted('t > 0')}",
        f"D({p}*u, u) == {p}«.T|.adjoint()»",
        f"D(u*u.T*{s}*v, u) == (u.T*{s}*v)[0, 0]*Identity(n) + «{s}*v*u.T|u*v.T*{s}.T»",
        f"D(u.T*{s}*u, u, 2) == {s} + {s}«.T|»",
        f"D(Trace({s}*u*u.T), u[0, 0]) == (({s} + {s}«.T|»)*u)[0, 0]",
        "D(sqrt((u.T*u)[0, 0]), u) == u/sqrt((u.T*u)[0, 0]); real(u)"
        + granted("(u.T*u)[0, 0] > 0"),
    )


def gaussians(draft):
    precision, given = draft.pick(
        ("A", granted("Q.positive_definite(A)", "Q.symmetric(A)")),
        ("(«a|y»*Identity(n))", ""),
        ("(U*U.T + «a|y**2»*Identity(n))", granted("real(U)")),
        ("A.inv()", granted("Q.positive_definite(A)", "Q.symmetric(A)")),
        ("(A «+|-» A.T)", granted("Q.positive_definite(A)")),
    )
    source, c = word(draft, "n", "1", "uA"), draft.pick("S(1)", "I", "y", "S(0)")
    value = f"sqrt((2*pi)**n/Determinant({precision}))"
    peak = f"{c}**«2|1»*({source}.T*Inverse({precision})*{source})[0, 0]/2"
    return one_of(
        draft,
        lambda: (
            f"line(exp({c}*({source}.T*u)[0, 0] - (u.T*{precision}*u)[0, 0]/2), u) == "
            f"{value}*exp({peak}){given}"
        ),
        lambda: (
            f"line(exp(-((u - v).T*{precision}*(u - v))[0, 0]/«2|1»), u) == {value}{given}; real(v)"
        ),
    )


def operators(draft):
    p, q, r = (
        draft.pick("F", "G", "H", "(F*G)", "(G + H)", "(F + y)", "(I*H)", "(G**2)") for _ in "pqr"
    )
    c, k = draft.pick("I*a", "1", "y"), draft.pick(2, 3)

    def bracket(first, second):
        return f"({first}*{second} - {second}*{first})"

    return draft.pick(
        f"({p} + {q})**2 == {p}**2 + {q}**2 + {p}*{q} + «{q}*{p}|{p}*{q}»",
        f"{bracket(p, f'{q}*{r}')} == {bracket(p, q)}*{r} + "
        f"«{q}*{bracket(p, r)}|{bracket(p, r)}*{q}»",
        f"{p}*(F*G)**{k} == {p}*F**{k}*G**{k}; Eq(F*G, «|-»G*F)",
        f"{p}*{bracket('F', f'G**{k}')} == «{k}|1»*{c}*{p}*G**{k - 1}; Eq(F*G - G*F, {c})",
        f"{p}*(F + G)**2*{q} == 2*{p}*{q}; Eq(F**2, 1); Eq(G**2, 1); Eq(F*G, «-|»G*F)",
        f"{p}*(G*F)**2 == {p}*G*F; Eq(F*G, «1|2»)",
        f"{p}*F**{k}*{q} == {p}*F*{q}; Eq(F**2, «F|1»)",
        f"D(({p} + t*{q})**2, t) == {p}*{q} + «{q}*{p}|{p}*{q}» + 2*t*{q}**2",
        f"{p}*F == {p}*G; Eq(y*F, y*G){granted('Ne(y, 0)')}",
    )


FAMILIES = {
    rearranged: 2,
    structured: 5,
    inverses: 3,
    numbers: 4,
    signs: 3,
    blocks: 2,
    gradients: 2,
    rates: 2,
    gaussians: 1,
}
OPERATORS = {operators: 1}
