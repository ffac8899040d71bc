"""The lesson in headless Chromium, opened from disk as a reader would open it."""

import pytest

from stepcheck._lesson.site.folder import write_site
from stepcheck._lesson.site.pages import site_files

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


@pytest.fixture(scope="module")
def site(lesson, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_site(folder, site_files(lesson))
    return folder.as_uri()


def test_a_proof_unfolds_from_the_keyboard(page, site):
    page.goto(f"{site}/index.html#demo.eq3")
    page.wait_for_url(f"{site}/demo.html#demo.eq3")
    step = page.locator('[id="demo.eq3"]')
    expect(step.get_by_text("base case")).to_be_hidden()
    step.locator("summary").press("Enter")
    expect(step.get_by_text("base case")).to_be_visible()
    assert page.evaluate("document.fonts.load('1em \"Lesson Math\"').then(faces => faces.length)")


def test_the_graph_leads_to_a_step(page, site):
    page.goto(f"{site}/graph.html")
    expect(page.locator("#graph path")).to_have_count(13)
    page.locator('[data-step="demo.eq3"]').click()
    expect(page.locator(".node.below .label")).to_have_text(["(1)", "(2)"])
    expect(page.locator(".node.above .label")).to_have_text(["(4)", "(5)", "(6)"])
    expect(page.locator('[data-step="demo.hard"]')).to_be_hidden()
    page.keyboard.press("Escape")
    page.locator('[data-step="demo.hard"]').click()
    page.get_by_text("Read this step").click()
    page.wait_for_url(f"{site}/demo.html#demo.hard")


@pytest.mark.parametrize("size", [(1280, 900), (1280, 400), (390, 500)])
@pytest.mark.parametrize("name", ["eq1", "eq5", "sampled", "images"])
def test_a_second_click_in_the_graph_meets_the_same_step(page, site, size, name):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(f"{site}/graph.html")
    page.evaluate("document.fonts.ready.then(() => {})")
    row = page.locator(f'[data-step="demo.{name}"]')
    row.evaluate("row => row.scrollIntoView({block: 'center'})")
    box = row.bounding_box()
    spot = box["x"] + 40, box["y"] + box["height"] / 2
    page.mouse.click(*spot)
    page.wait_for_url(f"{site}/graph.html#from-demo.{name}")
    assert row.bounding_box()["y"] == pytest.approx(box["y"], abs=1.5)
    page.mouse.click(*spot)
    page.wait_for_url(f"{site}/demo.html#demo.{name}")


def test_the_graph_shows_the_conditions(page, site):
    page.goto(f"{site}/graph.html")
    gist = page.locator('[data-step="demo.sampled"] .gist')
    expect(gist).to_contain_text("q is positive; given q<1")


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("3", "(3)"),
        ("(3)", "(3)"),
        ("Eq. 3", "(3)"),
        ("demo.eq3", "(3)"),
        ("MEAN further", "(3)"),
        ("tail", "gaussian-tail"),
        ("kappa", "gaussian-tail"),
        ("one overlap", "symmetry"),
    ],
)
def test_the_search_puts_the_step_first(page, site, typed, found):
    page.goto(f"{site}/index.html")
    page.get_by_role("searchbox").fill(typed)
    expect(page.locator("#search li:visible .label").first).to_have_text(found)


def test_the_search_works_from_the_keyboard(page, site):
    page.goto(f"{site}/index.html")
    box, rows = page.get_by_role("searchbox"), page.locator("#search li:visible")
    expect(rows).to_have_count(0)
    box.fill("<b>nothing(")
    box.press("Enter")
    expect(page.locator("#search > p")).to_have_text("Found no step.")
    box.fill("moments")
    expect(rows).to_have_count(6)
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(f"{site}/demo.html#demo.eq2")
    page.go_back()
    box.fill("5")
    box.press("Enter")
    page.wait_for_url(f"{site}/demo.html#demo.eq5")


def test_a_main_line_leads_to_the_proof(page, site):
    page.goto(f"{site}/index.html")
    line = page.locator(".main-line")
    expect(line.locator("li .badge")).to_have_text(["defined", "proved", "blocked"])
    expect(line.locator(".failure")).to_contain_text("Not passing: (4)")
    line.get_by_role("link", name="(3)").click()
    page.wait_for_url(f"{site}/demo.html#demo.eq3")


def test_after_back_the_plot_agrees_with_the_sliders(page, site, lesson):
    (plot,) = lesson.figures["demo.gaussian-tail"][0].plots
    page.goto(f"{site}/demo.html")
    slider = page.get_by_role("slider", name="rate")
    slider.press("ArrowRight")
    page.get_by_role("link", name="Errata").click()
    page.wait_for_url(f"{site}/errata.html")
    page.go_back()
    expect(slider).to_have_value("2")
    expect(page.locator(".explorer output").first).to_have_text("3")
    expect(page.locator(".explorer .moving path").first).to_have_attribute(
        "d", plot.frames[4].paths[0]
    )


def test_a_slider_shows_what_python_computed(page, site, lesson):
    (plot,) = lesson.figures["demo.gaussian-tail"][0].plots
    page.goto(f"{site}/demo.html")
    curve = page.locator(".explorer .moving path").first
    expect(curve).to_have_attribute("d", plot.frames[2].paths[0])
    page.get_by_role("slider", name="rate").press("ArrowRight")
    expect(curve).to_have_attribute("d", plot.frames[4].paths[0])
    expect(page.locator(".explorer .title")).to_have_text("height 1 at rate 3, αc <b>")
    expect(page.locator(".explorer .title math")).to_have_text("3")


@pytest.mark.parametrize("name", ["index", "demo", "graph", "assumptions", "errata"])
def test_a_page_fits_a_phone(page, site, name):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site}/{name}.html")
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
