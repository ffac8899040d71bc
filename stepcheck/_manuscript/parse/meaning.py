"""From the parsed run of one side to a SymPy tree: sums, products, slashes and brackets.

Print leaves some things to convention, such as how far a slash reaches in a/bc. Each time one is
relied on it is recorded, so that the side can be read again the other way. The other way can
excuse a false link; it never passes one.
"""

from decimal import Decimal

import sympy
from sympy import Expr, Rational, S

from stepcheck._manuscript.parse import (
    calculus,
    dots,
    functions,
    notation,
    series,
    vectors,
    written,
)
from stepcheck._manuscript.parse.appearance import UPRIGHT_D
from stepcheck._manuscript.parse.applications import bracketed, transposed
from stepcheck._manuscript.parse.conditions import piecewise
from stepcheck._manuscript.parse.cursor import Convention, Cursor, ambiguous, is_simple
from stepcheck._manuscript.parse.lexer import WITHHELD
from stepcheck._manuscript.parse.names import increment, named
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.syntax import Item, Run
from stepcheck._manuscript.parse.usage import is_derivative
from stepcheck._manuscript.step import Nature
from stepcheck._manuscript.tex import limits
from stepcheck._manuscript.tex.limits import Unreadable, too_deep

_FENCES = {r"\lvert": sympy.Abs, r"\lfloor": sympy.floor, r"\lceil": sympy.ceiling}
_CONSTANTS = {r"\infty": S.Infinity, r"\mathrm{e}": S.Exp1}


class SideReader(Reader):
    _depth = 0

    def run(self, run: Run) -> Expr:
        try:
            return self._terms(Cursor(run))
        except (TypeError, ValueError) as error:
            raise Unreadable("SymPy cannot build this formula") from error

    def _terms(self, cursor: Cursor) -> Expr:
        terms: list[Expr] = []
        while cursor.peek() is not None:
            signs = []
            while cursor.at("SIGN"):
                signs.append(cursor.take().text)
            twofold = [notation.PLUS_MINUS for sign in signs if sign not in "+-"]
            term = written.multiply([*twofold, *dots.in_product(self.factors(cursor))])
            minus = (signs.count("-") + signs.count(r"\mp")) % 2
            terms.append(written.negative(term) if minus else term)
        return written.add(dots.in_sum(series.extended(terms)))

    def factors(self, cursor: Cursor) -> list[Expr]:
        """The rest of the term."""
        found: list[Expr] = []
        signs: dict[int, str] = {}
        while (item := cursor.peek()) is not None and item.kind != "SIGN":
            if item.kind in ("TIMES", "SLASH", "THIN"):
                cursor.take()
                if item.kind == "TIMES" and not self.usage.has_matrices:
                    signs[len(found)] = item.text
                found += _sign(cursor)
                if item.kind == "SLASH":
                    self._divide(found, cursor)
            else:
                _refuse_adjacent_numbers(cursor)
                found += self.factor(cursor)
        return vectors.with_products(found, signs)

    def factor(self, cursor: Cursor) -> list[Expr]:
        """The next factor. An operator reads on, and also returns what it leaves outside."""
        self._depth += 1
        if self._depth > limits.DEEPEST_NESTING:
            raise too_deep()
        item = cursor.take()
        if item.kind == "OPERATOR" and item.text in (r"\sum", r"\prod"):
            found = series.series(self, item, cursor)
        elif item.kind == "OPERATOR":
            read = calculus.integral if item.text == r"\int" else calculus.limit
            found = read(self, item, cursor)
        elif item.is_plain("DIFFERENTIAL", UPRIGHT_D) and cursor.at("NAME"):
            found = [increment(self, "d", cursor)]
        elif item.kind == "DIFFERENTIAL" or is_derivative(item):
            found = calculus.derivative(self, item, cursor)
        elif item.kind == "FUNCTION":
            found = [functions.function(self, item, cursor)]
        elif item.kind == "NAME":
            found = [named(self, item, cursor)]
        elif item.kind == "fence" and (value := bracketed(self, item)) is not None:
            found = [value]
        else:
            _refuse_invisible_brackets(item, cursor)
            if item.subscript or any(s.kind in ("PRIME", "STAR") for s in item.scripts):
                raise Unreadable("a subscript, a prime or a star is read only on a letter")
            found = [self.scripted(self._atom(item), item)]
        self._depth -= 1
        return found

    def operand(self, cursor: Cursor) -> list[Expr]:
        """The rest of the term, after an operator. It may begin with a sign."""
        if cursor.at("TIMES"):
            raise Unreadable("the product of an operator with something is not read")
        sign, found = _sign(cursor), dots.in_product(self.factors(cursor))
        if not found:
            raise Unreadable("an operator has nothing to act on")
        return [*sign, *found]

    def enclosed(self, cursor: Cursor) -> Expr:
        """One factor that is a denominator or an argument, so that its end matters."""
        if cursor.at_operator():
            if any(item.kind in ("TIMES", "SLASH") for item in cursor.term()):
                raise ambiguous("it is unclear how far an operator reaches")
            cursor.strict = True
        first, *others = self.factor(cursor)
        if others:
            raise ambiguous("it is unclear how far an operator reaches")
        return first

    def scripted(self, value: Expr, item: Item) -> Expr:
        """`value` with the powers and factorials of `item`."""
        kinds = [script.kind for script in item.scripts]
        for position, script in enumerate(item.scripts):
            if script.kind == "power":
                value = self._power(value, script.parts[0])
            elif script.kind == "TRANSPOSE":
                value = transposed(value)
            elif script.kind == "PERCENT":
                value = written.divide(value, sympy.Integer(100))
            elif kinds[position : position + 2] == ["BANG", "BANG"]:
                if kinds.count("BANG") > 2:
                    raise Unreadable("a triple factorial is not read")
                value = written.apply(sympy.factorial2, value)
            elif script.kind == "BANG" and kinds[:position][-1:] != ["BANG"]:
                value = written.apply(sympy.factorial, value)
        return value

    def _power(self, base: Expr, raised: Run) -> Expr:
        if len(raised) == 1 and raised[0].is_plain("NAME", "T") and written.free_names(base):
            capital = any(name[0].isupper() for name in written.free_names(base))
            if base is not S.Exp1 and (
                capital or notation.has_vectors(base) or self.usage.transposes
            ):
                return transposed(base)
            self.notes.doubts.append("its ^T may be a transpose")
        exponent = self.run(raised)
        is_capital = any(name[0].isupper() for name in notation.names(base))
        is_matrix = notation.has_vectors(base) or notation.has_role(base, notation.Role.MATRIX)
        is_matrix |= is_capital and (self.usage.has_matrices or self.usage.has_arrays)
        is_matrix |= any(self.knowledge.facts.is_a(n, Nature.MATRIX) for n in notation.names(base))
        if exponent is S.NegativeOne and is_matrix:
            return notation.noted(notation.Role.INVERSE, "#1^{-1}", "#1^{-1}", [base])
        odd_root = exponent.is_Rational and exponent.q % 2 and exponent.q > 1
        if odd_root and base.is_Number and base < 0:
            self.notes.doubts.append("the real root of a negative number may be meant")
        return written.power(base, exponent)

    def _divide(self, found: list[Expr], cursor: Cursor) -> None:
        below = [self.enclosed(cursor)]
        while (item := cursor.peek()) is not None and item.kind not in ("SIGN", "TIMES", "SLASH"):
            banged = item.kind == "fence" and any(s.kind == "BANG" for s in item.scripts)
            if not (is_simple(item) or banged):
                raise ambiguous("it is unclear how far a slash reaches", r"write \frac")
            if self.departs_from(Convention.SLASH):
                break
            below += self.factor(cursor)
        if len(found) == len(below) == 1:
            found[0] = written.divide(found[0], below[0])
        else:
            found.append(written.reciprocal(written.multiply(below)))

    def _atom(self, item: Item) -> Expr:
        if item.kind == "NUMBER":
            return self._number(item.text)
        if item.text == WITHHELD:
            raise Unreadable("a condition or words in a bracket are not read")
        if item.kind == "CONSTANT":
            return _CONSTANTS.get(item.text, S.ImaginaryUnit)
        if item.kind == "CASES":
            return piecewise(self, item.raw)
        if item.kind == "DOTS":
            return notation.REST
        if item.kind == "ARRAY":
            return vectors.matrix(self, item)
        with self.copying(len(item.parts) if item.kind == "root" else 1):
            parts = [self.run(part) for part in item.parts]
        if item.kind == "fraction":
            return written.divide(*parts)
        if item.kind == "binomial":
            return written.apply(sympy.binomial, *parts)
        if item.kind == "root":
            return self._root(parts[-1], parts[0] if len(parts) > 1 else sympy.Integer(2))
        if item.kind not in ("fence", "group"):
            raise Unreadable(f"{item.text} is not read where it stands")
        return written.apply(_FENCES[item.text], parts[0]) if item.text in _FENCES else parts[0]

    def _root(self, radicand: Expr, degree: Expr) -> Expr:
        exponent = written.divide(S.One, degree)
        if degree.is_Integer and degree % 2 and not (radicand.is_Number and radicand >= 0):
            # An odd root of a real number is real, which the principal power is not.
            size = written.power(written.apply(sympy.Abs, radicand), exponent)
            if radicand.has(S.ImaginaryUnit):
                raise Unreadable("an odd root of a complex number has no agreed value")
            return written.multiply([written.apply(sympy.sign, radicand), size])
        return written.power(radicand, exponent)

    def _number(self, digits: str) -> Expr:
        value = Rational(*Decimal(digits).as_integer_ratio())
        if places := len(digits.partition(".")[2]):
            self.notes.decimals[value] = Rational(1, 2 * 10**places)
            self.notes.digits[value] = digits
        return value


def _sign(cursor: Cursor) -> list[Expr]:
    """The sign of a factor, if it has one."""
    sign = cursor.take().text if cursor.at("SIGN") else "+"
    if sign not in "+-":
        raise Unreadable("± is read only before a term")
    return [S.NegativeOne] if sign == "-" else []


def _refuse_adjacent_numbers(cursor: Cursor) -> None:
    before, item = cursor.before(), cursor.peek()
    if before is None or item is None or not before.is_plain("NUMBER"):
        return
    if item.is_plain("NUMBER"):
        raise Unreadable("two numbers stand side by side")
    whole = all(len(part) == 1 and part[0].is_plain("NUMBER") for part in item.parts)
    if item.is_plain("fraction") and whole:
        raise ambiguous("a number before a fraction may be a mixed number", r"write + or \cdot")


def _refuse_invisible_brackets(item: Item, cursor: Cursor) -> None:
    """{a+b}^2 prints as a + b², so the source and the page disagree."""
    if item.kind != "group":
        return
    content = item.parts[0]
    signed = any(part.kind == "SIGN" for part in content)
    before, after = cursor.before(skip=1), cursor.peek()
    alone = (before is None or before.text == "+") and (after is None or after.kind == "SIGN")
    if (item.scripts and len(content) > 1) or (signed and not alone):
        raise ambiguous("braces group it in the source, but are not printed")
