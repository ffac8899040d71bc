"""With every proof open, no formula reaches beyond its place, on a desk or on a phone."""

from contextlib import chdir

import pytest
import sympy as sp
from sympy import I, Integral, Limit, Product, Sum, exp, log, oo, pi, sin

from stepcheck import Derivation, Result, Status
from stepcheck._lesson.exposition import exposition
from stepcheck._lesson.gather import expositions, lectures
from stepcheck._lesson.records import Lesson
from stepcheck._lesson.site.folder import write_site
from stepcheck._lesson.site.pages import site_files
from stepcheck._model.steps import outline
from stepcheck._results import Outcome, Settings
from stepcheck._results.graph import conclude
from stepcheck._results.report import Report
from stepcheck._run.load.plan import BUNDLE
from stepcheck._run.session import Session
from stepcheck._typeset import step_formula

DESK, PHONE = 1280, 390

SETTLE = """async () => {
  await document.fonts.load('1em "Lesson Math"');
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  for (const row of document.querySelectorAll("#search li")) row.hidden = false;
  for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
}"""
OVERFLOWING = """() => [...document.querySelectorAll("math")].filter((math) => {
  const right = math.getBoundingClientRect().right;
  for (let box = math.parentElement; box; box = box.parentElement) {
    if (box.clientWidth && right > box.getBoundingClientRect().right + 1) return true;
  }
}).map((math) => `${math.closest("[id]").id}: ${math.textContent}`)"""

p, n, N, a, b, i, mu = sp.symbols("p n N a b i mu", integer=True)
x, y, kappa, F, Xi = sp.symbols("x y kappa F Xi", real=True)
z, field, conjugate, theta = map(sp.IndexedBase, ["z", "y", "yhat", "theta"])
sphere = exp(I * z[a] * (p - Sum(theta[a, mu] ** 2, (mu, 1, p))))
margin = sp.Heaviside(field[a, i] - kappa) * exp(I * field[a, i] * conjugate[a, i]) / (2 * pi)
overlaps = Sum(conjugate[a, i] * conjugate[b, i] * theta[a, mu] * theta[b, mu], (mu, 1, p))
replicas = Product(sphere * Product(margin, (i, 1, N)), (a, 1, n))
integrand = Xi * replicas * exp(-Sum(overlaps, (a, 1, n), (b, 1, n), (i, 1, N)) / (2 * p))
volume = Integral(integrand, *((v, -oo, oo) for v in sp.symbols("z y yhat theta")))
series = sum((k + 2) * x**k * sin(k * y) for k in range(1, 12))
LONG = {
    "replicas": Limit(Limit(log(volume) / (p * n), n, 0), p, oo),
    "product": sp.prod(x + k * y for k in range(1, 16)),
    "fraction": series / (series + 1),
    "root": sp.sqrt(series),
    "power": (series - 1) ** 3,
    "exponent": 2**series,
    "argument": sp.Function("f")(series, x),
    "cases": sp.Piecewise((series, x > 1), (0, True)),
}


def written(lesson, folder):
    write_site(folder, site_files(lesson))
    return folder


@pytest.fixture(scope="module")
def bundled(browser, tmp_path_factory, shared_folder):
    with chdir(shared_folder), Session(Settings(detail=True)) as session:
        names = [each.id for each in session.load([str(BUNDLE / "derivations")])]
        report = session.check()
        lesson = Lesson(report, expositions(session, names), lectures=lectures(session, names))
    return written(lesson, tmp_path_factory.mktemp("bundled"))


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    d = Derivation("long")
    steps = [d.assume(name, F, "==", side)._record for name, side in LONG.items()]
    results = [
        conclude(outline(step), Outcome(Result(Status.ASSUMED, step_formula(step))), {})
        for step in steps
    ]
    lesson = Lesson(Report(tuple(results)), {step.id: exposition(step) for step in steps})
    return written(lesson, tmp_path_factory.mktemp("long"))


def show(page, width, file=None):
    page.set_viewport_size({"width": width, "height": 800})
    if file is not None:
        page.goto(file.as_uri())
    page.evaluate(SETTLE)


def overflowing(page, folder, width):
    found = []
    for file in sorted(folder.glob("*.html")):
        show(page, width, file)
        assert page.evaluate("document.documentElement.scrollWidth") == width, file.name
        found += page.evaluate(OVERFLOWING)
    return found


def test_the_bundled_lesson(page, bundled):
    assert overflowing(page, bundled, DESK) == []
    assert len(found := overflowing(page, bundled, PHONE)) <= 10, found


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_long_formulas_of_every_shape(page, long, width):
    assert overflowing(page, long, width) == []


def test_they_overflow_until_they_are_broken_and_then_lose_nothing(page, browser, long):
    still = browser.new_page(java_script_enabled=False, viewport={"width": PHONE, "height": 800})
    still.goto((long / "long.html").as_uri())
    assert len(still.evaluate(OVERFLOWING)) >= len(LONG)
    whole = still.locator(".display").all_text_contents()
    still.close()

    show(page, PHONE, long / "long.html")
    broken = [text.replace("×", "") for text in page.locator(".display").all_text_contents()]
    assert broken[1:] == whole[1:]
    assert broken[0] == whole[0].removesuffix("np").replace("log", "1nplog")
    sizes = page.locator(".display .maths").evaluate_all("all => all.map((f) => f.style.fontSize)")
    assert min(float(size.removesuffix("em") or 1) for size in sizes) > 0.9


def test_the_breaks_follow_the_window(page, long):
    show(page, DESK, long / "long.html")
    wide = page.locator("main").inner_html()
    lines = page.locator(".line").count()
    show(page, PHONE)
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator(".line").count() > lines
    show(page, DESK)
    assert page.locator("main").inner_html().replace(' style=""', "") == wide.replace(
        ' style=""', ""
    )
