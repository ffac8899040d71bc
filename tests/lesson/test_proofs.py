"""The lines of a proof, in the terminal and in the site."""

import re
from pathlib import Path

import pytest

from stepcheck._cli import main

NOTES = """
from sympy import symbols
from stepcheck import Derivation, algebra, quantity

paper, area, side = Derivation("box"), quantity("A"), quantity("s")
x, y = symbols("x y", real=True)
paper.define("side", side(x), x + 1)
paper.define("area", area(x, y), side(x) * y)
paper.claim(
    "grows", area(x, y), ">", y, given=[x > 0, y > 0], by=algebra(), why="A <b>wider</b> box."
)
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONUTF8", "1")
    Path("box.py").write_text(NOTES, "utf-8")
    return lambda *arguments: (main([*arguments, "--jobs", "1"]), capsys.readouterr().out)


def test_the_terminal_gives_the_question_its_facts_and_the_reason(run):
    proof = run("explain", "box.py", "grows")[1].partition("Proof")[2]
    lines = [" ".join(line.split()) for line in proof.strip().split("\n\n")[0].splitlines()]
    assert lines[0] == "by the definitions of A(x, y), s(x)"
    assert lines[-3:] == [
        "z3 shows that xy > 0",
        "from x > 0; y > 0",
        "the author's reason: A <b>wider</b> box.",
    ]


def test_the_site_links_the_definitions_and_keeps_the_reason_as_text(run):
    assert run("html", "lesson", "box.py")[0] == 0
    (proof,) = re.findall(r"<ol>.*?</ol>", Path("lesson/box.html").read_text("utf-8"), re.DOTALL)
    assert re.findall(r'href="box.html#(.*?)"', proof) == ["box.area", "box.side"]
    assert "A &lt;b&gt;wider&lt;/b&gt; box." in proof
    assert re.findall(r'class="action">(from|and)<', proof) == ["from", "and"]
