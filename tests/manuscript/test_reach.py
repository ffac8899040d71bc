"""Notation that is more than arithmetic, and the slips that show without any check."""

import json
import subprocess
import sys

import pytest

from stepcheck._results import Status

from .writing import display, manuscript

# A true link, and the edit that makes it false.
TWINS = [
    (r"E[(X - a)^2] = E[X^2] - 2a E[X] + a^2", "- 2a", "+ 2a"),
    (r"\operatorname{Var}(aX + b) = a^2 \operatorname{Var}(X)", "a^2", "a"),
    (r"E(X - a)^2 = E[X^2] - 2a E[X] + a^2", "- 2a", "- a"),
    (r"\int Dz \, (z + a)^2 = 1 + a^2", "a^2", "2a^2"),
    (r"p(a | b) p(b) = p(b | a) p(a)", "= p(b | a)", "= 2 p(b | a)"),
    (r"f(x) \propto e^{-(x - m)^2} \propto e^{-x^2 + 2mx}", "2mx", "mx"),
    (r"q = (x + y)^T (x + y) = x^T x + 2 x^T y + y^T y", "2 x", "x"),
    (
        r"q = 2\mathbf{a}'\mathbf{b} - \mathbf{b}'\mathbf{a} = \mathbf{a}'\mathbf{b}",
        "- ",
        "+ ",
    ),
    (r"\frac{d}{dx} [f(x) g(x)] = f'(x) g(x) + f(x) g'(x)", "+", "-"),
    (r"r = \int (u + 1)^2 f(u) \, du = \int (u^2 + 2u + 1) f(u) \, du", "2u", "3u"),
    (r"r = (a + 1)^2 + \max_x h(x) = a^2 + 2a + 1 + \max_x h(x)", "2a", "3a"),
    (r"(a \pm b)^2 = a^2 + b^2 \pm 2ab", "2ab", "ab"),
    (r"\cos h = 1 - \frac{h^2}{2} + O(h^4)", "{2}", "{4}"),
    (r"1 + 2 + \cdots + n = \frac{n(n + 1)}{2}", "n + 1", "n - 1"),
]


@pytest.mark.parametrize(("true", "old", "new"), TWINS, ids=[twin[0] for twin in TWINS])
def test_a_true_link_passes_and_its_twin_fails(judge, true, old, new):
    assert judge(display(true))[-1].status is Status.PASS
    assert judge(display(true.replace(old, new)))[-1].status is Status.FAIL


@pytest.mark.parametrize(
    ("true", "old", "new"),
    [
        (r"\sqrt{1 + x} \approx 1 + \frac{x}{2}", "{2}", "{3}"),
        (r"q = (AB)^T = B^T A^T", "B^T A^T", "A^T B^T"),
        (r"E[2XY] = 2 E[XY]", "2 E[XY]", "2 E[X] E[Y]"),
        (r"\sum_i (x_i + y_i) = \sum_i x_i + \sum_i y_i", "+", ""),
    ],
)
def test_a_true_link_passes_and_its_twin_which_may_have_a_reason_does_not(judge, true, old, new):
    assert judge(display(true))[-1].status is Status.PASS
    assert judge(display(true.replace(old, new)))[-1].status is not Status.PASS


def test_a_pass_of_an_approximation_says_in_which_limit(judge):
    (verdict,) = judge(display(r"\sin x \approx x - \frac{x^3}{6}"))
    assert "as x → 0" in verdict.notes[-1]


def test_a_bracket_that_never_closes_fails(judge):
    assert judge(display("y = (a + (b + c) d"))[-1].status is Status.FAIL
    assert judge(display(r"x \in [0, 1)"))[-1].status is Status.SKIPPED


@pytest.mark.parametrize(
    ("stray", "old", "new"),
    [
        (r"\mu = \frac{m_1 m_1}{m_1 + m_2}", "m_1 m_1", "m_1 m_2"),
        (r"Z = \int_0^\infty g(e) w(E) \, dE", "g(e)", "g(E)"),
        (r"\sum_{r=0}^\infty (a_{n+2} + r a_r) y^r = 0", "n+2", "r+2"),
    ],
)
def test_a_stray_symbol_makes_a_suspect(judge, stray, old, new):
    verdict = judge(display(stray))[-1]
    assert verdict.suspicion and "stray" in verdict.reason
    assert not judge(display(stray.replace(old, new)))[-1].suspicion


def test_a_link_that_is_not_read_is_quoted_as_it_was_typed(read):
    (step,) = read(display(r"\mathbb{E}[x^*] \sim y"))
    assert step.latex == r"\mathbb{E}[x^*] \sim y"


def test_a_repair_does_not_spoil_a_side_that_was_confirmed(judge):
    verdict = judge(display("2(x + 1)^2 = 2x^2 + 4x + 2 = 2(x^2 + 3x + 1)"))[-1]
    assert all("in place of 3x" in repair.change.text for repair in verdict.diagnosis.repairs)


def test_a_typo_that_several_links_draw_on_is_one_failure(tmp_path):
    lines = ["f(x) = 2x^3", r"f'(x) = 3x^2", "u + v = w", r"\int_0^a f(x) dx = \frac{a^4}{4}"]
    (tmp_path / "paper.tex").write_text(manuscript(*lines))
    command = [sys.executable, "-m", "stepcheck", "paper.tex", "--json", "--no-cache", "--jobs=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    _, first, _, second = json.loads(done.stdout)["steps"]
    assert (first["status"], second["status"]) == ("fail", "skipped")
    assert second["suspect"] and "line 2" in second["reason"]
