"""Special functions, enclosed by Arb, with SymPy's conventions.

A call into Arb cannot be interrupted, so arguments at which it would run for long are refused.
"""

from collections.abc import Callable

from flint import acb, arb, ctx, fmpq, fmpz

from stepcheck._evaluate.arithmetic import (
    FUNCTIONS,
    Function,
    Rule,
    call,
    divide,
    formula,
    imaginary_unit,
    integer_power,
    pi,
    power,
    reciprocal,
    square_root,
    wide,
)
from stepcheck._evaluate.exact import Value, narrow
from stepcheck._evaluate.failures import OutOfReach, Undefined, Unsettled
from stepcheck._evaluate.identities import RULES
from stepcheck._evaluate.jets import Jet, innermost
from stepcheck._evaluate.meter import meter
from stepcheck._evaluate.values import (
    HALF,
    ONE,
    ZERO,
    Infinity,
    ball,
    magnitude,
    plain_integer,
    real,
    sign,
)

ASYMPTOTIC_ERFC = 1 << 20
ORDER_BITS = 11  # orders and parameters stay below 2¹¹: Arb's series grow with them
ARGUMENT_BITS = 1 << 14  # Arb reduces huge arguments at a precision as large as their exponent


def modest(*values: Value, bits: int = ORDER_BITS) -> None:
    size = max(map(magnitude, values), default=0)
    if size > bits:
        raise OutOfReach("an argument of a special function is too large")
    if bits <= ORDER_BITS and size > 5:
        meter.spend(2**size * meter.heavy)


def is_pole(x: Value) -> bool:
    """Whether x is visibly 0, −1, −2, ..."""
    if type(x) is fmpq:
        return bool(x.q == 1 and x <= 0)
    x = narrow(innermost(x))
    if type(x) is fmpq:
        return is_pole(x)
    return type(x) is arb and bool(x.is_exact() and x.is_integer() and x <= 0)


def refuse(condition: bool, name: str) -> None:
    if condition:
        raise Undefined(f"{name} is infinite there")


def define(name: str, cost: float, rule: Rule, slope: Rule | None = None, at: int = -1) -> None:
    FUNCTIONS[name] = Function(rule, cost, slope=slope, position=at)


def _unary(
    name: str,
    method: str,
    cost: float,
    slope: Rule | None,
    ends: Callable[[int], Value] | None = None,
    pole: int | None = None,
) -> None:
    def rule(x: Value) -> Value:
        z = acb(x)
        refuse(pole is not None and z == pole, name)
        modest(z, bits=ARGUMENT_BITS)
        return getattr(z, method)()

    FUNCTIONS[name] = Function(rule, cost, slope=slope, ends=ends)


# The gamma family.


def _gamma(x: Value) -> Value:
    refuse(is_pole(x), "gamma")
    whole = plain_integer(x)
    if whole is not None and whole * whole.bit_length() <= meter.exact_bits:
        meter.spend(whole / 20)
        return fmpq(fmpz.fac_ui(whole - 1))
    modest(x, bits=ARGUMENT_BITS)
    return acb(x).gamma()


def inverse_gamma(x: Value) -> Value:
    """1/Γ, which is zero at the poles of Γ."""
    if type(x) is Jet and is_pole(x):
        return x * inverse_gamma(x + 1)
    if is_pole(x):
        return ZERO
    try:
        return reciprocal(call("gamma", x))
    except Unsettled:
        return narrow(wide(x).rgamma())


def _loggamma(x: Value) -> Value:
    refuse(is_pole(x), "loggamma")
    return acb(x).lgamma()


def _polygamma(order: Value, x: Value) -> Value:
    refuse(is_pole(x), "polygamma")
    whole = plain_integer(order)
    if whole == 0:
        return acb(x).digamma()
    if whole is not None and whole < 0 and whole != -1:
        raise OutOfReach("polygamma of a negative order")
    if whole == -1:
        return acb(x).lgamma() - (2 * arb.pi()).log() / 2
    _hurwitz_is_affordable(order, x)
    return acb(x).polygamma(acb(order))


def _beta(a: Value, b: Value) -> Value:
    if is_pole(a) or is_pole(b):
        if is_pole(a + b):
            raise OutOfReach("beta at a pole of its denominator")
        raise Undefined("beta is infinite there")
    return call("gamma", a) * call("gamma", b) * inverse_gamma(a + b)


def _lower_gamma(s: Value, x: Value) -> Value:
    refuse(is_pole(s), "lowergamma")
    modest(s)
    return acb(x).gamma_lower(acb(s))


def _upper_gamma(s: Value, x: Value) -> Value:
    refuse(acb(x).is_zero() and acb(s).real <= 0, "uppergamma")
    modest(s)
    return acb(x).gamma_upper(acb(s))


def _incomplete_beta(a: Value, b: Value, low: Value, high: Value) -> Value:
    modest(a, b)
    return acb(high).beta_lower(acb(a), acb(b)) - acb(low).beta_lower(acb(a), acb(b))


def _multigamma(x: Value, dimension: Value) -> Value:
    size = plain_integer(dimension)
    if size is None or size < 1:
        raise Undefined("multigamma needs a positive integer dimension")
    result = power(pi(), fmpq(size * (size - 1), 4))
    for j in range(size):
        result = result * call("gamma", x - fmpq(j, 2))
    return result


def _gamma_density(s: Value, x: Value) -> Value:
    return power(x, s - 1) * call("exp", -x)


FUNCTIONS["gamma"] = Function(
    _gamma,
    8,
    slope=lambda x: call("gamma", x) * call("digamma", x),
    ends=lambda s: Infinity(1) if s > 0 else None,
)
define("loggamma", 12, _loggamma, lambda x: call("digamma", x))
define("polygamma", 30, _polygamma, lambda n, x: call("polygamma", n + 1, x))
define("lowergamma", 50, _lower_gamma, _gamma_density)
define("uppergamma", 80, _upper_gamma, lambda s, x: -_gamma_density(s, x))
define("betainc", 200, _incomplete_beta)
formula("digamma", lambda x: call("polygamma", ZERO, x))
formula("trigamma", lambda x: call("polygamma", ONE, x))
formula("factorial", lambda x: call("gamma", x + 1))
formula("beta", lambda a, b=None: _beta(a, a if b is None else b))
formula("betainc_regularized", lambda a, b, x, y: divide(call("betainc", a, b, x, y), _beta(a, b)))
formula("multigamma", _multigamma)

# Error functions and exponential integrals.


def _bell_curve(x: Value) -> Value:
    return call("exp", -(x * x)) * power(pi(), -HALF) * 2


def _erfc(x: Value) -> Value:
    x = ball(x)
    if type(x) is not arb or not x > ASYMPTOTIC_ERFC:
        modest(x, bits=ARGUMENT_BITS)
        return x.erfc()
    # Arb only bounds it out here. The series alternates, so its error is below its next term.
    square = x * x
    term, total, k = arb(1), arb(0), 0
    while magnitude(term) > -ctx.prec:
        k += 1
        total, term = total + term, -term * (2 * k - 1) / (2 * square)
        meter.spend(2 * meter.light)
    return (total + arb(0, term.abs_upper())) * (-square).exp() / (x * arb.const_sqrt_pi())


def _erf_by_complement(x: Value) -> Value:
    """So that exact arithmetic sees how far from ±1 it is, however near."""
    return sign(x) * (1 - call("erfc", x * sign(x))) if type(ball(x)) is arb else None


def _inverse_erf(name: str, centre: int) -> None:
    def rule(x: Value) -> Value:
        x = real(x)
        refuse(sign(abs(x - centre) - 1) == 0, name)
        if sign(abs(x - centre) - 1) > 0:
            raise OutOfReach(f"{name} outside the real range of its inverse")
        return getattr(ball(x), name)()

    define(name, 150, rule, lambda x: reciprocal(_bell_curve(call(name, x))) * (1 - 2 * centre))


def _expint(order: Value, x: Value) -> Value:
    modest(order)
    if acb(x).is_zero():
        refuse(acb(order).real <= 1, "expint")
        return reciprocal(order - 1)
    return acb(x).expint(acb(order))


def _over_x(name: str) -> Rule:
    return lambda x: divide(call(name, x), x)


def _fresnel_slope(name: str) -> Rule:
    return lambda x: call(name, x * x * pi() * HALF)


_unary("erf", "erf", 20, _bell_curve, fmpq)
FUNCTIONS["erfc"] = Function(_erfc, 18, slope=lambda x: -_bell_curve(x), ends=lambda s: fmpq(1 - s))
RULES["erf"] = _erf_by_complement
_unary("erfi", "erfi", 25, lambda x: _bell_curve(x * imaginary_unit()), Infinity)
_unary("Ei", "ei", 40, _over_x("exp"), pole=0)
_unary("li", "li", 40, lambda x: reciprocal(call("log", x)), pole=1)
_unary("Si", "si", 30, lambda x: call("sinc", x), lambda s: pi() * HALF * s)
_unary("Ci", "ci", 40, _over_x("cos"), pole=0)
_unary("Shi", "shi", 30, _over_x("sinh"))
_unary("Chi", "chi", 40, _over_x("cosh"), pole=0)
_unary("fresnels", "fresnel_s", 50, _fresnel_slope("sin"), lambda s: HALF * s)
_unary("fresnelc", "fresnel_c", 50, _fresnel_slope("cos"), lambda s: HALF * s)
_inverse_erf("erfinv", 0)
_inverse_erf("erfcinv", 1)
define("expint", 80, _expint, lambda order, x: -call("expint", order - 1, x))
formula("erf2", lambda x, y: call("erf", y) - call("erf", x))
formula("Li", lambda x: call("li", x) - call("li", fmpq(2)))

# Bessel and Airy functions.


def _bessel(letter: str, cost: float, below: int, above: int) -> None:
    name = f"bessel{letter}"

    def rule(order: Value, x: Value) -> Value:
        modest(order)
        modest(x, bits=ARGUMENT_BITS)
        if acb(x).is_zero():
            refuse(letter in "yk", name)
            if acb(order).is_zero():
                return ONE
            refuse(not is_pole(order) and sign(acb(order).real) <= 0, name)
            return ZERO
        return getattr(acb(x), f"bessel_{letter}")(acb(order))

    def slope(order: Value, x: Value) -> Value:
        return (call(name, order - 1, x) * below + call(name, order + 1, x) * above) * HALF

    define(name, cost, rule, slope)


def _spherical(name: str) -> Rule:
    def rule(order: Value, x: Value) -> Value:
        whole = plain_integer(order)
        if name == "besselj" and whole is not None and whole >= 0 and type(x) is fmpq and x == 0:
            return ZERO if whole else ONE
        return square_root(pi() * HALF) * power(x, -HALF) * call(name, order + HALF, x)

    return rule


def _hankel(direction: int) -> Rule:
    return lambda n, x: call("besselj", n, x) + imaginary_unit() * direction * call("bessely", n, x)


def _airy(name: str, method: str) -> None:
    def rule(derivative: int) -> Rule:
        def value(x: Value) -> Value:
            modest(x, bits=ARGUMENT_BITS)
            return getattr(acb(x), method)(derivative)

        return value

    define(name, 30, rule(0), lambda x: call(f"{name}prime", x))
    define(f"{name}prime", 30, rule(1), lambda x: x * call(name, x))


_bessel("j", 45, 1, -1)
_bessel("y", 200, 1, -1)
_bessel("i", 45, 1, 1)
_bessel("k", 200, -1, -1)
_airy("airyai", "airy_ai")
_airy("airybi", "airy_bi")
formula("jn", _spherical("besselj"))
formula("yn", _spherical("bessely"))
formula("hankel1", _hankel(1))
formula("hankel2", _hankel(-1))

# Zeta and its relatives.


def _hurwitz_is_affordable(s: Value, a: Value) -> None:
    s, a = acb(s), acb(a)
    modest(s.imag, s.real.min(0), a.real.min(0))
    if not a == 1:  # noqa: SIM201 (for balls, != means "certainly different")
        modest(s)
    modest(s, a, bits=ARGUMENT_BITS)
    meter.spend(250 * meter.heavy)


def _zeta(s: Value, a: Value = ONE) -> Value:
    refuse(acb(s) == 1, "zeta")
    whole = plain_integer(s)
    if whole is not None and whole <= 0:
        return call("bernoulli", 1 - s, a) * (1 / (s - 1))
    if is_pole(a):
        refuse(acb(s).real > 0, "zeta")
        raise OutOfReach("the Hurwitz zeta function at a pole of its terms")
    if whole is not None and type(a) is fmpq and a == 1:
        return arb(s).zeta()
    _hurwitz_is_affordable(s, a)
    return acb(s).zeta(acb(a))


def _eta(s: Value, a: Value = None) -> Value:
    if a is not None:
        return call("lerchphi", -ONE, s, a)
    _hurwitz_is_affordable(s, ONE)
    return acb(s).dirichlet_eta()


def _polylog(s: Value, z: Value) -> Value:
    if acb(z).is_zero():
        return ZERO
    if acb(z) == 1:
        if not acb(s).real > 1:
            refuse(acb(s) == 1, "polylog")
            raise OutOfReach("polylog at 1, where SymPy continues a divergent series")
        return _zeta(s)
    modest(s, bits=8)
    modest(z, bits=200)
    return acb(z).polylog(acb(s))


def _lerch(z: Value, s: Value, a: Value) -> Value:
    if is_pole(a):
        raise OutOfReach("lerchphi at a pole of its terms")
    if acb(z) == 1:
        return _zeta(s, a)
    modest(z, s, a, bits=6)
    if not abs(acb(z)) < 0.75:  # Arb then integrates numerically
        meter.spend(20_000 * meter.heavy)
    return acb(z).lerch_phi(acb(s), acb(a))


def _stieltjes(order: Value, a: Value = ONE) -> Value:
    whole = plain_integer(order)
    refuse(whole is None or whole < 0 or is_pole(a), "stieltjes")
    modest(order, a)
    return acb.stieltjes(whole, acb(a))


def _xi(s: Value) -> Value:
    if type(s) is fmpq and (s == 1 or s < 0):
        s = 1 - s
    return (s - 1) * power(pi(), -s * HALF) * call("gamma", s * HALF + 1) * call("zeta", s)


def _lambert(x: Value, branch: Value = ZERO) -> Value:
    whole = plain_integer(branch)
    if whole is None:
        raise Undefined("the branch of LambertW is not an integer")
    refuse(whole != 0 and acb(x).is_zero(), "LambertW")
    return acb(x).lambertw(whole)


def _lambert_slope(x: Value, *branch: Value) -> Value:
    w = call("LambertW", x, *branch)
    return divide(call("exp", -w), w + 1)


define("zeta", 10, _zeta)
define("dirichlet_eta", 10, _eta)
define("polylog", 500, _polylog, lambda s, z: divide(call("polylog", s - 1, z), z))
define("lerchphi", 800, _lerch)
define("stieltjes", 3000, _stieltjes)
define("LambertW", 15, _lambert, _lambert_slope, at=0)
formula("riemann_xi", _xi)

# Hypergeometric functions and elliptic integrals.


def hypergeometric(upper: list[Value], lower: list[Value], z: Value) -> Value:
    ends = [-whole for a in upper if (whole := plain_integer(a)) is not None and whole <= 0]
    if ends:
        meter.spend(min(ends) * 3 * (len(upper) + len(lower)) * meter.light)
        term = total = ONE
        for k in range(min(ends)):
            for a in upper:
                term = term * (a + k)
            for b in (*lower, ONE):
                term = divide(term, b + k)
            term = term * z
            total = total + term
        return total
    if type(z) is fmpq and z == 0:
        return ONE
    refuse(any(map(is_pole, lower)), "hyper")
    return call("hyper", fmpq(len(upper)), *upper, *lower, z)


def _hyper(count: Value, *rest: Value) -> Value:
    *parameters, z = map(acb, rest)
    upper, lower = parameters[: int(count)], parameters[int(count) :]
    modest(*parameters, bits=9)
    modest(z, bits=ORDER_BITS if len(lower) > 1 else 200)
    if (len(upper), len(lower)) == (2, 1):
        a, b, c = rest[:3]
        refuse(z == 1 and acb(c - a - b).real <= 0, "hyper")
        whole = [plain_integer(x) is not None for x in (a - b, a - c, b - c, a + b - c)]
        meter.spend(400 * meter.heavy)
        return z.hypgeom_2f1(*parameters, False, *whole)
    if (len(upper), len(lower)) == (1, 1):
        return z.hypgeom_1f1(*parameters)
    if (len(upper), len(lower)) == (0, 1):
        return z.hypgeom_0f1(*parameters)
    if (len(upper), len(lower)) == (1, 0):
        return power(1 - rest[1], -rest[0])
    if len(upper) > len(lower) and not (len(upper) == len(lower) + 1 and abs(z) < 0.95):
        return call("hyper continued", count, *rest)
    return z.hypgeom(upper, lower)


def _hyper_slope(count: Value, *rest: Value) -> Value:
    *parameters, z = rest
    factor = ONE
    for position, parameter in enumerate(parameters):
        factor = factor * integer_power(parameter, 1 if position < count else -1)
    return factor * call("hyper", count, *(parameter + 1 for parameter in parameters), z)


def _elliptic_k(m: Value) -> Value:
    refuse(acb(m) == 1, "elliptic_k")
    return acb(m).elliptic_k()


def _elliptic_e(*arguments: Value) -> Value:
    if len(arguments) == 2:
        meter.spend(400 * meter.heavy)
        return acb.elliptic_e_inc(*map(acb, arguments))
    return ONE if acb(arguments[0]) == 1 else acb(arguments[0]).elliptic_e()


def _elliptic_pi(n: Value, *rest: Value) -> Value:
    refuse(len(rest) == 1 and (acb(n) == 1 or acb(rest[0]) == 1), "elliptic_pi")
    if not all(acb(x).real < 1 for x in (n, rest[-1])):  # Arb then integrates numerically
        meter.spend(20_000 * meter.heavy)
    return (acb.elliptic_pi if len(rest) == 1 else acb.elliptic_pi_inc)(*map(acb, (n, *rest)))


define("hyper", 100, _hyper, _hyper_slope)
define("elliptic_k", 20, _elliptic_k)
define("elliptic_e", 40, _elliptic_e)
define("elliptic_f", 200, lambda angle, m: acb.elliptic_f(acb(angle), acb(m)))
define("elliptic_pi", 800, _elliptic_pi)
