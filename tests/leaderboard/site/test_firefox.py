"""The page's main paths in Firefox, through Mozilla's driver: Playwright needs its own build."""

import json
import socket

import pytest

pytestmark = pytest.mark.large
CSS = "css selector"
ROWS = ".board:not([hidden]) tbody .name"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(program, downloads, tmp_path_factory):
    from marionette_driver.marionette import Marionette

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        # Whatever Firefox would fetch for itself goes to a proxy that refuses it.
        prefs = {"network.proxy.type": 1, "network.proxy.failover_direct": False}
        for scheme in ("http", "ssl"):
            prefs[f"network.proxy.{scheme}"] = "127.0.0.1"
            prefs[f"network.proxy.{scheme}_port"] = dead.getsockname()[1]
        prefs |= {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        driver = Marionette(
            bin=program("firefox-esr"),
            port=port,
            headless=True,
            gecko_log=str(tmp_path_factory.mktemp("log") / "gecko.log"),
            prefs=prefs,
            workspace=str(tmp_path_factory.mktemp("firefox")),
        )
        driver.start_session()
        driver.timeout.implicit = 30
        driver.set_window_rect(width=1280, height=600)
        yield driver
        driver.cleanup()


@pytest.fixture
def shows(firefox):
    """Waits until the elements that match have these texts."""
    from marionette_driver import Wait

    def wait(selector, texts):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        Wait(firefox, 30).until(lambda _: firefox.execute_script(script, [selector]) == texts)

    return wait


def click(firefox, selector):
    firefox.find_element(CSS, selector).click()


def test_back_undoes_a_step_and_the_download_holds_the_view(
    firefox, shows, site, hostile, downloads, wait_for
):
    firefox.navigate(site.as_uri())
    click(firefox, "[data-key=time] button")
    click(firefox, "option[value=own]")
    click(firefox, "option[value=Recall]")
    click(firefox, "[data-ending=json]")
    file = downloads / "sample-en-test.json"
    wait_for(lambda: file.exists() and file.read_text().endswith("]\n"))
    rows = json.loads(file.read_text())
    assert ([row["System"] for row in rows], "Recall@7" in rows[0]) == (["quick", "slow"], True)
    firefox.find_element(CSS, "[name=q]").send_keys("slo")
    shows(ROWS, ["slow"])
    firefox.go_back()
    shows(ROWS, ["quick", "slow"])
    firefox.go_back()
    firefox.go_back()
    shows(ROWS, ["quick", hostile, "slow"])


def test_a_system_leads_to_its_instances_and_a_dot_to_its_name(firefox, shows, site):
    firefox.navigate(f"{site.as_uri()}#system=quick")
    firefox.find_element(CSS, ".card")
    click(firefox, "[data-view=instances]")
    firefox.find_element(CSS, "[name=find]").send_keys("alleviate")
    shows(".instance h3", ["Gold answers, with votes", "A: quick"])
    click(firefox, "[data-view=plots]")
    click(firefox, "circle")
    shows("figcaption div", ["slow: 0.7500"])


def test_the_official_ten_fit_a_laptop_and_headings_stay_in_sight(firefox, tsar):
    firefox.navigate(tsar.as_uri())
    top, right, width = firefox.execute_script(
        """scrollTo(0, 1500);
        const { top, right } = document.querySelector("thead").getBoundingClientRect();
        return [top, right, document.documentElement.clientWidth];"""
    )
    assert (round(top), right <= width <= 1280) == (0, True)
