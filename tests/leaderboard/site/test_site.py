import csv
import io
import itertools
import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lexboard.benchmark import ResultsFolder, load_gold
from lexboard.benchmark.results.variant import Variant
from lexboard.leaderboard import render

VIEWS = ["", "view=plots", "view=instances", "system=slow", "board=sample-all-test"]
PHONE = {"width": 375, "height": 700}


def names(page):
    return page.locator(".board tbody tr:visible .name")


def test_sorting_searching_and_filtering_live_in_the_address(visit, hostile):
    page = visit()
    expect(names(page)).to_have_text(["slow", "quick", hostile])
    page.get_by_role("button", name="Time").press("Enter")
    expect(names(page)).to_have_text(["quick", hostile, "slow"])
    page.keyboard.press("Enter")
    page.get_by_label("Kind").select_option("reimplementation")
    page.reload()
    expect(names(page)).to_have_text([hostile, "quick"])
    page.get_by_role("searchbox").fill("QUI")
    expect(names(page)).to_have_text(["quick"])


def test_extended_metrics_come_on_demand_and_are_explained(visit):
    page = visit()
    page.get_by_label("Metrics").select_option("Precision")
    heading = page.get_by_role("button", name="Precision\u200b@2")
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
    expect(misses.locator("td:last-child")).to_have_text(["9", "0", "1", "2"])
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


@pytest.mark.parametrize(
    ("scheme", "width"), [pytest.param("light", 1400, marks=pytest.mark.large), ("dark", 375)]
)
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


def test_back_undoes_one_step_at_a_time(visit, hostile):
    page = visit()
    page.get_by_role("button", name="Time").click()
    page.get_by_role("searchbox").press_sequentially("ick")
    page.get_by_label("Kind").select_option("later")
    page.get_by_label("Metrics").select_option("Recall")
    expect(page.get_by_role("button", name="Recall@4")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="MAP@3")).to_be_visible()
    expect(names(page)).to_have_count(0)
    page.go_back()
    expect(names(page)).to_have_text(["quick"])
    page.go_back()
    expect(names(page)).to_have_text(["quick", hostile, "slow"])
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_back()
    expect(names(page)).to_have_text(["slow", "quick", hostile])


def test_coming_back_from_a_system_keeps_the_view(visit):
    page = visit("sort=time&kind=own&metrics=Recall")
    for come_back in (page.go_back, page.get_by_role("link", name="Table").click):
        page.get_by_role("link", name="slow").click()
        expect(page.get_by_text("What it is")).to_be_visible()
        come_back()
        expect(names(page)).to_have_text(["quick", "slow"])
        expect(page.get_by_role("button", name="Recall@4")).to_be_visible()


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("link", name=label).click()
    return download.value.path().read_text("utf-8-sig")


def test_a_download_holds_the_view_and_its_marks(visit):
    page = visit("sort=time&kind=own&metrics=Recall")
    rows = list(csv.DictReader(io.StringIO(saved(page, "CSV"))))
    assert [(row["System"], float(row["ACC@1"])) for row in rows] == [
        ("quick", 0.3333),
        ("slow", 0.75),
    ]
    assert ("Recall@7" in rows[0], "MAP@3" in rows[0]) == (True, False)
    assert [row["ACC@1"] for row in json.loads(saved(page, "JSON"))] == [0.3333, 0.75]
    latex = saved(page, "LaTeX")
    assert "after the gold was public" in latex
    assert (latex.index("quick") < latex.index("slow"), "onerror" in latex) == (True, False)
    page.get_by_role("searchbox").fill("nobody")
    assert json.loads(saved(page, "JSON")) == []


def test_overall_finds_authors_and_has_downloads(visit):
    page = visit("board=sample-all-test&q=pérez")
    expect(names(page)).to_have_text(["quick"])
    (row,) = json.loads(saved(page, "JSON"))
    assert (row["English"], row["Spanish"], row["Portuguese"]) == (0.3333, 0.0833, 0)


def test_rows_show_their_marks(visit):
    expect(visit().locator("tbody:visible strong")).to_have_text(
        ["Made after the gold was public", "Left out: inflection: it has none"]
    )


@pytest.mark.parametrize("board", ["tsar2022-en-test", "tsar2022-all-test"])
def test_the_official_ten_fit_a_laptop_and_headings_stay_in_sight(board, visit, page, tsar):
    # A scroll bar takes 17 of the 1280 pixels.
    page.set_viewport_size({"width": 1263, "height": 600})
    visit(f"board={board}", tsar)
    names(page).last.scroll_into_view_if_needed()
    for heading in ("System", "Potential\u200b@10"):
        expect(page.get_by_role("button", name=heading)).to_be_in_viewport(ratio=1)


def test_official_runs_have_the_shared_tasks_own_ranks(visit, tsar):
    page = visit("board=tsar2022-pt-test&kind=official", tsar)
    # The PolyU-CBS paper reports third place in Portuguese, on the same ACC@1 as the fourth.
    expect(names(page).nth(2)).to_have_text("PolyU-CBS 3")
    assert page.locator(".rank:visible").all_inner_texts() == [str(n) for n in range(1, 17)]
    assert [row["Official rank"] for row in json.loads(saved(page, "JSON"))] == [*range(1, 17)]


def test_on_a_phone_a_tap_names_each_dot_and_no_name_is_cut(visit, page, store, tmp_path):
    values = ["0.125", "0.25", "0.5"]
    for value, right in zip(values, (3, 3, 6), strict=True):
        variant = Variant(fast=True, changes=(("sense_prior_weight", value),))
        fields = {"variant": variant, "stage_seconds": {"all": 2}, "processor_seconds": 2}
        store(tmp_path, load_gold("sample"), "tuner", range(right), **fields)
    full = [f"tuner (fast, sense_prior_weight={value})" for value in values]
    page.set_viewport_size(PHONE)
    visit("view=plots", render(tmp_path))
    assert sorted(page.locator(".row-name").all_text_contents()) == full
    for figure in page.locator("figure").all():
        for dot in figure.locator("circle").all()[:4]:
            dot.click(force=True)
            expect(figure.locator("figcaption")).to_contain_text(dot.text_content())
        expect(figure.locator(".axis")).to_have_count(2)
    expect(page.locator("figure .curve.own")).to_have_count(3)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ("board=gone", "no leaderboard “gone”"),
        ("system=gone", "no system “gone”"),
        ("view=instances&with=slow&with=gone", "no system “gone”"),
        ("view=instances&with=slow&show=b-only", "Add a system to be B"),
    ],
)
def test_a_link_to_what_is_missing_says_so(state, message, visit):
    page = visit(state)
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.locator(".board:visible, .card")).to_have_count(0)


def test_an_accent_waits_for_its_letter_in_find(visit):
    page = visit("board=sample-es-test&view=instances")
    page.get_by_label("Find").press_sequentially("ci")
    keyboard = page.context.new_cdp_session(page)
    accent = {"text": "\N{ACUTE ACCENT}", "selectionStart": 1, "selectionEnd": 1}
    keyboard.send("Input.imeSetComposition", accent)
    expect(page.locator(".instance")).to_have_count(0)
    keyboard.send("Input.insertText", {"text": "ó"})
    expect(page.get_by_label("Find")).to_have_value("ció")
    expect(page.locator(".instance").first).to_contain_text("ció")


def test_instances_on_a_systems_page_opens_that_system(visit):
    page = visit("system=quick")
    page.get_by_role("link", name="Instances").click()
    headings = page.locator(".instance").first.locator("h3")
    expect(headings).to_have_text(["Gold answers, with votes", "A: quick"])


def test_neither_a_cache_nor_an_open_tab_mixes_systems_up(page, served, store, tmp_path):
    gold, visits = load_gold("sample"), itertools.count()
    best = store(tmp_path, gold, "best", range(10))
    store(tmp_path, gold, "worst", range(2))
    render(tmp_path)

    def open_page(tab, state):
        tab.goto(f"{served}/site/?{next(visits)}#{state}")

    def expect_right(tab, number):
        misses = tab.locator(".card", has_text="Where the misses come from")
        expect(misses.locator("td:last-child").first).to_have_text(number)

    open_page(page, "system=worst")
    expect_right(page, "2")
    ResultsFolder(tmp_path).remove(best)
    render(tmp_path)
    open_page(page, "system=worst")
    expect_right(page, "2")

    store(tmp_path, gold, "middle", range(5))
    render(tmp_path)
    open_page(page, "")
    store(tmp_path, gold, "newcomer", range(7))
    render(tmp_path)
    page.get_by_role("link", name="middle").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since this page was loaded")
    page.get_by_role("button", name="Reload").click()
    expect_right(page, "5")
