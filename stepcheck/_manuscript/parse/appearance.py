"""Strip from mathematics what only changes its look, and spell each thing in one way.

What comes out has no blanks and no sized brackets. A label, an upright name and a run of words
are one token each: `\\label{eq:a}`, `\\mathrm{erf}`, `\\text{ for all }`.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.habits import with_names_joined, without_inner_braces
from stepcheck._manuscript.tex.limits import DEEPEST_NESTING, Unreadable, too_deep
from stepcheck._manuscript.tex.tokens import (
    PARAGRAPH,
    Stream,
    Token,
    is_command,
    placed,
    spelled,
    texts_of,
)

_INVISIBLE = {" ", "\N{ZERO WIDTH SPACE}", PARAGRAPH, r"\!", r"\/", r"\-"} | v.commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag relax "
    "qedhere allowbreak nobreak protect xspace negthinspace negmedspace negthickspace mathstrut "
    "strut middle bgroup egroup aftergroup small footnotesize scriptsize normalsize mathopen "
    "mathclose displaylimits mathpunct tiny large Large displaybreak"
)
_DROPS_ARGUMENT = v.commands(
    "phantom hphantom vphantom vspace color index footnote noalign marginnote marginpar textcircled"
)
_KEEPS_ARGUMENT = v.commands(
    "ensuremath mathop mathrel mathbin mathord lefteqn shoveleft shoveright mathclap mathllap "
    "mathrlap mathnormal rlap llap substack num"
)
_BOXES = v.commands("raisebox scalebox colorbox")  # a setting, and then text with $ in it
_FRAMES = v.commands("boxed smash cancel bcancel xcancel underbrace overbrace textcolor cancelto")
_TEXT = v.commands("text textrm textnormal textup textit textbf textsf emph mbox hbox")
_UPRIGHT = v.commands("mathrm operatorname mathit mathsf mathup mathtt texttt")
_SIZE = re.compile(r"\\[bB]igg?([lrm]?)")
_INNER = re.compile(r"\\(begin|end)\{(split|aligned|alignedat|gathered|multlined)\}")
_LINKING_WORDS = {
    "and",
    "or",
    "if",
    "for",
    "where",
    "with",
    "when",
    "as",
    "so",
    "otherwise",
    "else",
}
_OPERATORS = {
    *v.FUNCTIONS,
    *v.UPRIGHT_NAMES.keys() - {"V"},
    *(v.VARIANCE, v.COVARIANCE, v.TRACE, v.DETERMINANT),
    *("ln", "sign", "rank", "diag", "dim", "vec", "arg", "Res", "div", "grad", "curl"),
}
_PHYSICS_FENCES = {
    r"\pqty": ("(", ")"),
    r"\bqty": ("[", "]"),
    r"\Bqty": (r"\{", r"\}"),
    r"\vqty": (r"\lvert", r"\rvert"),
    r"\abs": (r"\lvert", r"\rvert"),
    r"\absolutevalue": (r"\lvert", r"\rvert"),
    r"\norm": (r"\lVert", r"\rVert"),
    r"\eval": ("[", "]"),
    r"\evaluated": ("[", "]"),
    r"\expval": (r"\langle", r"\rangle"),
    r"\ev": (r"\langle", r"\rangle"),
}
_NAMED_OPERATORS = v.commands("Pr det tr Tr")
_NEARLY_A_GAP = [v.THIN] * 2
UPRIGHT_D = r"\mathrm{d}"


def is_words(text: str) -> bool:
    return text.startswith(r"\text{")


def is_upright(text: str) -> bool:
    return text.startswith(r"\mathrm{")


def is_label(text: str) -> bool:
    return text.startswith(r"\label{")


def inside(text: str) -> str:
    """What stands between the braces of a token such as `\\label{eq:a}`."""
    return text[text.index("{") + 1 : -1]


def tidied(tokens: Sequence[Token]) -> list[Token]:
    return with_names_joined(without_inner_braces(_Tidier(tokens).run()))


class _Tidier:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._stream = Stream(tokens)
        self._most_taken = DEEPEST_NESTING * len(tokens)  # each level takes its content again
        self._out: list[Token] = []
        self._lefts: list[tuple[int, str]] = []  # each open \left: where, and which delimiter

    def run(self) -> list[Token]:
        for token in self._stream:
            text = v.SYNONYMS.get(token.text, token.text)
            if text == " " and self._ends_a_script():
                self._emit(token, v.THIN)
            elif token.text in ("*", r"\ast") and self._begins_a_script():
                self._emit(token, "*")
            elif text == v.THIN and texts_of(self._out[-2:]) == _NEARLY_A_GAP:
                self._out[-2:] = [token.saying(v.GAP)]
            elif text not in _INVISIBLE:
                self._handler(text)(token.saying(text))
            if self._stream.taken > self._most_taken:
                raise too_deep()
        return [token for token in self._out if token.text]

    def _ends_a_script(self) -> bool:
        """The blank of x_1 2^k shows that the 2 is not meant to be lowered too."""
        marks = texts_of(self._out[-2:])
        is_digit = len(marks) == 2 and marks[0] in "^_" and v.is_digit(marks[1])
        return is_digit and v.is_digit(self._stream.peek())

    def _handler(self, text: str) -> Callable[[Token], None]:
        if len(text) == 1:
            return self._character
        if _SIZE.fullmatch(text) or text in (r"\left", r"\right"):
            return self._delimiter
        if text in _TEXT or text in (r"\qq", r"\intertext", r"\shortintertext"):
            return self._words
        if text in _UPRIGHT:
            return self._upright
        if text in (r"\mathbf", r"\mathbb"):
            return self._bold if text == r"\mathbf" else self._double_struck
        if text in (r"\dv", r"\odv", r"\pdv", r"\derivative", r"\partialderivative"):
            return self._derivative
        if text in (r"\overset", r"\stackrel", r"\underset"):
            return self._annotated
        return self._command

    def _emit(self, at: Token, *texts: str) -> None:
        self._out += placed(texts, at)

    def _again(self, at: Token, *pieces: str | list[Token]) -> None:
        """Put these back, to be tidied in their turn."""
        parts = ([at.saying(piece)] if isinstance(piece, str) else piece for piece in pieces)
        self._stream.push([token for part in parts for token in part])

    def _character(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text == ":" and stream.accept("="):
            self._emit(token, v.DEFINES)
        elif text == "=" and stream.accept(":"):
            self._emit(token, v.DEFINES_RIGHT)
        elif text in "<>" and stream.accept("="):
            self._emit(token, r"\le" if text == "<" else r"\ge")
        elif unicodedata.category(text) == "Lo":  # as Chinese is, which needs no \text
            before = inside(self._out.pop().text) if is_words(self._last()) else ""
            self._emit(token, rf"\text{{{before}{text}}}")
        elif text in "²³":
            self._emit(token, "^", "2" if text == "²" else "3")
        elif text == "{" and stream.accept(r"\rm"):
            self._again(token, "{", r"\mathrm", "{", stream.until("}"), "}", "}")
        elif text == "{" and stream.accept(r"\bf"):
            self._again(token, r"\mathbf", "{")
        elif text == "{" and stream.accept(r"\cal"):
            self._again(token, r"\mathcal", "{")
        elif text == "{" and stream.accept("}"):
            # An empty group is spacing, unless it is an argument or carries a script.
            if stream.peek() in ("^", "_") or self._last() in ("^", "_", "}", r"\frac", r"\sqrt"):
                self._emit(token, "{", "}")
        else:
            self._out.append(token)

    def _command(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text == r"\label":
            self._emit(token, rf"\label{{{stream.name()}}}")
        elif text in _DROPS_ARGUMENT or text in (r"\tag", r"\hspace"):
            stream.accept("*")
            stream.argument()
            self._again(token, *[v.GAP] * (text == r"\hspace"))
        elif text in _KEEPS_ARGUMENT:
            stream.push(stream.argument())
        elif text in _BOXES:
            stream.argument()
            stream.push([part for part in stream.argument() if part.text != "$"])
        elif text in _NAMED_OPERATORS:
            self._emit(token, v.upright(text[1:]))
        elif text == r"\order" and stream.peek() == "{":
            self._again(token, "O", "(", stream.argument(), ")")
        elif text == v.GAP and self._last() == UPRIGHT_D:
            pass  # some macros space the d of an integral
        elif text in _FRAMES:
            self._frame(token)
        elif text == v.ROW:
            self._row(token)
        elif _INNER.fullmatch(text):
            if text.startswith(r"\begin"):
                self._position()
            if text == r"\begin{alignedat}":
                stream.argument()
        elif text in _PHYSICS_FENCES or (text in (r"\qty", r"\quantity") and stream.peek() == "{"):
            self._fence(token)
        elif text in (r"\dd", r"\differential"):
            order = stream.option()
            self._again(token, UPRIGHT_D, *(("^", "{", order, "}") if order else ()))
        elif text == r"\not" and stream.accept("="):
            self._emit(token, r"\ne")
        elif text == r"\qc":
            self._emit(token, ",", v.GAP)
        elif text == r"\iint" and stream.peek() not in ("_", "^"):
            self._emit(token, r"\int", r"\int")
        elif text not in (r"\qty", r"\quantity"):
            self._out.append(token)

    def _position(self) -> None:
        """Drop the [t] of an inner environment, but not a bracket of the formula."""
        option = self._stream.option()
        if option and texts_of(option) not in (["t"], ["b"], ["c"]):
            self._again(option[0], "[", option, "]")

    def _row(self, token: Token) -> None:
        self._out.append(token)
        following = next(self._stream, None)
        if following is not None and following.text == "[":
            option = self._stream.until("]")
            if not re.fullmatch(r"-?[\d.]* ?([a-z]{2}|\\\w+)", spelled(texts_of(option))):
                self._again(token, "[", option, "]")
        elif following is not None and following.text != "*":
            self._stream.push([following])

    def _frame(self, token: Token) -> None:
        """A box or a brace around a sum groups it for the eye, unless it is a whole term."""
        stream = self._stream
        if token.text in (r"\textcolor", r"\cancelto"):
            stream.argument()
        content = stream.argument()
        if token.text.endswith("brace") and (stream.accept("_") or stream.accept("^")):
            stream.argument()
        texts = {v.SYNONYMS.get(text, text) for text in texts_of(content)}
        if (
            texts.isdisjoint(v.SIGNS)
            or not texts.isdisjoint(v.RELATIONS)
            or texts_of(t for t in content if t.text != " ")[0] in v.SIGNS
        ):
            stream.push(content)
        else:
            self._again(token, "{", content, "}")

    def _fence(self, token: Token) -> None:
        self._stream.accept("*")
        opening, closing = _PHYSICS_FENCES.get(token.text, (r"\{", r"\}"))
        if self._stream.peek() != "{":
            return self._out.append(token)
        content = self._stream.argument()
        if opening == r"\langle" and self._stream.peek() == "{":
            state = self._stream.argument()
            content = [*state, token.saying("|"), *content, token.saying("|"), *state]
        return self._again(token, opening, content, closing)

    def _delimiter(self, token: Token) -> None:
        size = _SIZE.fullmatch(token.text)
        side = size[1] if size else token.text[1]
        delimiter = self._stream.name()
        delimiter = v.SYNONYMS.get(delimiter, delimiter)
        if delimiter == "|" and side in ("l", "r"):
            delimiter = r"\lvert" if side == "l" else r"\rvert"
        elif delimiter == r"\Vert" and side in ("l", "r"):
            delimiter = r"\lVert" if side == "l" else r"\rVert"
        elif delimiter in ("<", ">"):
            delimiter = r"\langle" if delimiter == "<" else r"\rangle"
        if token.text == r"\left":
            self._lefts.append((len(self._out), delimiter))
        elif token.text == r"\right" and self._lefts:
            start, opening = self._lefts.pop()
            scripted = self._stream.peek() in ("_", "^")
            if opening == "." and delimiter == r"\rvert" and scripted:
                self._out[start], delimiter = self._out[start].saying("["), "]"
        self._emit(token, "" if delimiter == "." else delimiter)

    def _upright(self, token: Token) -> None:
        self._stream.accept("*")
        content = [t for t in self._stream.argument() if t.text not in (" ", r"\!")]
        name = "".join(texts_of(content))
        if len(content) == 1 and content[0].text in v.GREEK:
            self._stream.push(content)
        elif re.fullmatch(r"d[a-z]", name):
            self._emit(token, UPRIGHT_D, name[1])
        elif name in ("T", "t") and self._begins_a_script("^"):
            self._emit(token, r"\top")
        else:
            self._emit(token, v.upright(name))

    def _last(self) -> str:
        return self._out[-1].text if self._out else ""

    def _begins_a_script(self, marks: str = "^_") -> bool:
        return any(texts_of(self._out[-2:]) == [m, "{"] or self._last() == m for m in marks)

    def _bold(self, token: Token) -> None:
        """Each letter that is no script is made bold by itself."""
        depth, last, pieces = 0, "", []
        for part in tidied(self._stream.argument()):
            if depth or last in ("_", "^"):
                depth += (part.text == "{") - (part.text == "}")
            elif (v.is_letter(part.text) or part.text == "1") and last != r"\mathbf":
                pieces.append(token)
            pieces.append(part)
            last = part.text
        scripted = last != "" and len(pieces) > 1 and self._last() in ("_", "^")
        self._out += [token.saying("{"), *pieces, token.saying("}")] if scripted else pieces

    def _double_struck(self, token: Token) -> None:
        name = "".join(texts_of(self._stream.argument())).strip()
        if name in ("E", "P", "V"):
            self._emit(token, v.upright(name))
        else:
            self._emit(token, r"\mathbb", name)

    def _words(self, token: Token) -> None:
        content = self._stream.argument()
        if token.text.endswith("intertext"):
            return self._emit(token, v.ROW, r"\intertext", v.ROW)
        texts = texts_of(content)
        name = "".join(texts)
        if token.text == r"\textbf" and len(name) == 1:
            return self._again(token, r"\mathbf", content)
        if name == "T" and self._begins_a_script("^"):
            return self._emit(token, r"\top")
        is_name = name.isalpha() or name.strip() in ("const", "const.")
        is_name |= name.strip().isalpha() and self._stream.peek() in ("^", "_", "=")
        is_name |= name.strip() in _OPERATORS
        if is_name and name.strip() not in _LINKING_WORDS and token.text != r"\qq":
            return self._emit(token, v.upright(name.strip()))
        if name.strip() in ("", ".", ",", ";", "+", "-"):
            return self._emit(token, name.strip() or v.THIN)
        marks = [i for i, text in enumerate(texts) if text in ("$", r"\(", r"\)")]
        end = marks[0] if len(marks) > 1 else len(texts)
        words = "".join(" " if is_command(t) or t in "{}" else t for t in texts[:end])
        self._emit(token, v.GAP if token.text == r"\qq" else "", rf"\text{{{words}}}")
        if end < len(texts):
            rest = content[marks[1] + 1 :]
            more: list[str | list[Token]] = [r"\text", "{", " ", rest, "}"] if rest else []
            self._again(token, content[end + 1 : marks[1]], *more)
        return None

    def _derivative(self, token: Token) -> None:
        """The physics package: \\dv[n]{f}{x}, \\dv{x} and \\pdv{f}{x}{y}."""
        stream = self._stream
        stream.accept("*")
        order, groups = stream.option(), [stream.argument()]
        d = r"\partial" if token.text.startswith(r"\p") else UPRIGHT_D
        while stream.peek() == "{" and len(groups) < (3 if d == r"\partial" else 2):
            groups.append(stream.argument())
        function, *variables = groups if len(groups) > 1 else [[], *groups]
        mixed = len(variables) > 1
        order = [token.saying("2")] if mixed else order
        power: list[str | list[Token]] = ["^", "{", order, "}"] if order else []
        below: list[str | list[Token]] = []
        for variable in variables:
            below += [d, variable, *([] if mixed else power)]
        above: list[str | list[Token]] = ["(", function, ")"] if function else []
        self._again(token, r"\frac", "{", d, *power, *above, "}", "{", *below, "}")

    def _annotated(self, token: Token) -> None:
        rider, base = self._stream.argument(), self._stream.argument()
        note = spelled(texts_of(rider))
        relation = spelled(v.SYNONYMS.get(text, text) for text in texts_of(base))
        if relation not in v.RELATIONS:
            if token.text != r"\underset":
                raise Unreadable(f"{token.text} is read only over a relation")
            return self._again(token, base, "_", "{", rider, "}")
        if relation == "=" and re.search(r"def|\\triangle|\\Delta", note):
            relation = v.DEFINES
        elif not re.search(r"ref\b|\(\w{1,3}\)", note):
            # A rider such as "!", "?" or "n → ∞" changes what the relation says.
            relation = v.ANNOTATED if relation == "=" else r"\sim"
        return self._emit(token, relation)
