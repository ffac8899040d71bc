"""Ridge regression, from the loss to its dual form."""

from sympy import Derivative, Identity, MatrixSymbol, Q, Symbol, ZeroMatrix, symbols

from stepcheck import Derivation, quantity

notes = Derivation("ridge", title="Ridge regression")
n, d = symbols("n d", integer=True, positive=True)
lam = Symbol("lambda", positive=True)
X, y, w = MatrixSymbol("X", n, d), MatrixSymbol("y", n, 1), MatrixSymbol("w", d, 1)
real = [Q.real_elements(each) for each in (X, y, w)]
I_n, I_d = Identity(n), Identity(d)

L = quantity("L")
notes.define("loss", L(w, lam), (y - X * w).T * (y - X * w) + lam * w.T * w)

notes.claim("gradient", Derivative(L(w, lam), w), "==", 2 * X.T * (X * w - y) + 2 * lam * w)

stationary = notes.given("stationary", Derivative(L(w, lam), w), "==", ZeroMatrix(d, 1), given=real)
normal = notes.claim(
    "normal-equations", (X.T * X + lam * I_d) * w, "==", X.T * y, follows_from=stationary
)

w_hat = quantity("w_hat", text="ŵ", latex=r"\hat w")
notes.define("estimate", w_hat(lam), (X.T * X + lam * I_d).inv() * X.T * y)
notes.claim(
    "solution",
    w,
    "==",
    w_hat(lam),
    follows_from=normal,
    why="XᵀX + λI is positive definite, and so has an inverse.",
)

step = w - w_hat(lam)
notes.claim(
    "minimum",
    L(w, lam) - L(w_hat(lam), lam),
    "==",
    step.T * (X.T * X + lam * I_d) * step,
    ">=",
    0,
    given=real,
    why="Complete the square.",
)

notes.claim(
    "woodbury",
    (X.T * X + lam * I_d).inv(),
    "==",
    (I_d - X.T * (X * X.T + lam * I_n).inv() * X) / lam,
    given=Q.real_elements(X),
    why="Woodbury's identity trades an inverse of size d for one of size n.",
)
notes.claim(
    "dual", w_hat(lam), "==", X.T * (X * X.T + lam * I_n).inv() * y, given=Q.real_elements(X)
)
