import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lexboard.benchmark import ResultsFolder, load_gold
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard import render
from lexboard.systems import Candidate

HOSTILE = '</script><img src=x onerror="window.broken=1">'
#: Per system: the instances that it gets right, those with gold only at rank 12, and its seconds.
SYSTEMS = {"slow": (range(9), [9], 100.0), "quick": (range(6, 10), [], 1.0), HOSTILE: ([0], [], 50)}
VIEWS = ["", "view=plots", "view=instances", "system=slow", "board=sample-all-test"]


def store(results, gold, name, right, buried, seconds, hardware="One machine"):
    def row(index, answer):
        words = [answer] * (index in right) + [f"{HOSTILE}{n}" for n in range(11)]
        return [Candidate(word) for word in words + [answer] * (index in buried)]

    record = Record(
        system=name,
        signature=name,
        kind="own" if name == "slow" else "reimplementation",
        description=HOSTILE,
        link="javascript:alert(1)",
        command=f"lexboard run {name}",
        stage_seconds={"predict": seconds},
        hardware=hardware,
    )
    results.store(record, gold, [row(i, e.answers[0]) for i, e in enumerate(gold.examples)])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    results = ResultsFolder(tmp_path_factory.mktemp("site"))
    for lang in ("es", "pt"):
        store(results, load_gold("sample", lang), "quick", range(lang == "es"), [], 1.0, "Other")
    store(results, load_gold("sample", "es"), "slow", [], [], 1.0)
    for name, behaviour in SYSTEMS.items():
        store(results, load_gold("sample"), name, *behaviour)
    return render(results.path)


@pytest.fixture
def visit(page, site):
    """Opens a view. Any script error, or request for anything but a file, fails the test."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))

    def open_view(state=""):
        page.goto(f"{site.as_uri()}#{state}")
        page.locator(".board:visible, .card").first.wait_for()
        return page

    yield open_view
    assert (faults, page.evaluate("window.broken")) == ([], None)


def names(page):
    return page.locator(".board tbody tr:visible .name")


def test_sorting_searching_and_filtering_live_in_the_address(visit):
    page = visit()
    expect(names(page)).to_have_text(["slow", "quick", HOSTILE])
    page.get_by_role("button", name="Time").press("Enter")
    expect(names(page)).to_have_text(["quick", HOSTILE, "slow"])
    page.keyboard.press("Enter")
    page.get_by_label("Kind").select_option("reimplementation")
    page.reload()
    expect(names(page)).to_have_text([HOSTILE, "quick"])
    page.get_by_role("searchbox").fill("QUI")
    expect(names(page)).to_have_text(["quick"])


def test_extended_metrics_come_on_demand_and_are_explained(visit):
    page = visit()
    page.get_by_label("Metrics").select_option("Precision")
    heading = page.get_by_role("button", name="Precision@2")
    expect(heading).to_have_attribute(
        "title", "The share of the first k candidates given that are gold."
    )
    expect(page.locator("tbody tr:visible").first.locator(".metric").nth(1)).to_have_text("0.3750")


def test_the_overall_view_has_only_systems_with_all_three_languages(visit):
    page = visit()
    page.get_by_role("link", name="Overall").click()
    expect(names(page)).to_have_text(["quick"])
    expect(page.locator(".main:visible")).to_have_text("0.1388")


def test_the_pareto_front_leaves_out_a_slower_and_worse_system(visit):
    plot = visit("view=plots").get_by_role("img", name="ACC@1 against time")
    expect(plot.locator("circle")).to_have_count(3)
    expect(plot.locator("text.label")).to_have_text(["quick", "slow"])


def test_times_on_different_hardware_are_plotted_apart(visit):
    page = visit("board=sample-es-test&view=plots")
    expect(page.get_by_role("img", name="ACC@1 against time")).to_have_count(2)


def test_a_systems_view_splits_its_misses(visit):
    page = visit()
    page.get_by_role("link", name="slow").click()
    misses = page.locator(".card", has_text="Where the misses come from")
    expect(misses.locator("td:last-child")).to_have_text(["9", "1", "2"])
    expect(page.get_by_text("lexboard run slow")).to_be_visible()
    expect(page.locator("a[href^='javascript']")).to_have_count(0)
    page.get_by_role("link", name="See the misses").click()
    expect(page.locator(".instance")).to_have_count(3)


def test_the_explorer_filters_instances_and_marks_hits(visit):
    page = visit("view=instances")
    for show, count in (
        ("A right, B wrong", 6),
        ("Nobody on the board right", 2),
        ("B right, A wrong", 1),
    ):
        page.get_by_label("Show").select_option(label=show)
        expect(page.locator(".instance")).to_have_count(count)
    expect(page.locator("mark")).to_have_text("alleviate")
    expect(page.locator(".hit")).to_have_text(["✓ ease"])
    expect(page.locator(".answers li").first).to_have_text("ease 4")
    page.get_by_label("Find").press_sequentially("no such")
    expect(page.get_by_label("Find")).to_have_value("no such")
    expect(page.locator(".instance")).to_have_count(0)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 375)])
@pytest.mark.parametrize("view", VIEWS)
def test_every_view_is_accessible_and_fits_the_screen(view, scheme, width, visit, page):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    results = Axe().run(visit(view))
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_tables_are_readable_without_javascript(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(site.as_uri())
        expect(page.locator("table:visible")).to_have_count(4)
        expect(page.locator(".main").first).to_have_text("0.7500")


def test_the_site_works_under_a_sub_path(page, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/site/#view=instances")
        expect(page.locator(".instance")).to_have_count(12)
        page.get_by_role("link", name="Table").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="LaTeX").click()
        assert "slow & 0.7500" in download.value.path().read_text()
        server.shutdown()
