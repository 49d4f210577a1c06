"""The HTML report in real Chromium. `make test-browser` runs these."""

import os
import random
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

import crucible

HOSTILE = '<script>document.title = "run"</script><img src=x onerror="document.title = 1"> ' + "w" * 200


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver")
    assert driver, "install Chromium and its chromedriver"
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser") or ""
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def page(project, browser):
    draw = random.Random(1)
    claims = {"holds": "mean(d.x) >= 5", "fails": "mean(d.x) >= 15", "close": "mean(d.x) >= 10"}
    thesis = project.measured({"d": {"file": "d.csv"}}, claims | {"odd": {"text": HOSTILE}}, title=HOSTILE)
    for _ in range(3):
        project.write("d.csv", "x\n" + "".join(f"{draw.gauss(10, 3)}\n" for _ in range(40)))
        crucible.run(thesis)
    crucible.report(out="report.html")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.get((project.folder / "report.html").as_uri())
    return browser


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def shown(page):
    return [status.text.split()[1] for status in find(page, ".status") if status.is_displayed()]


def test_it_fetches_nothing_and_runs_no_text(page):
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert page.get_log("browser") == [] and not find(page, "script, img")
    assert find(page, "h1")[0].text == HOSTILE


def test_the_filter_shows_one_verdict(page):
    assert shown(page) == ["DRIFT", "UNVERIFIABLE", "UNVERIFIABLE", "MATCH"]
    find(page, "label.DRIFT")[0].click()
    assert shown(page) == ["DRIFT"]
    page.switch_to.active_element.send_keys(webdriver.Keys.ARROW_LEFT)
    assert shown(page) == ["MATCH"]


def test_each_interval_is_drawn_on_its_side_of_the_bound(page):
    def sides(status):
        limit, bar = (
            find(page, f"article.{status} .gauge .{part}")[0].rect for part in ("limit", "interval")
        )
        return bar["x"] > limit["x"], bar["x"] + bar["width"] > limit["x"]

    assert [sides(s) for s in ("MATCH", "UNVERIFIABLE", "DRIFT")] == [
        (True, True),
        (False, True),
        (False, False),
    ]


def test_a_claim_opens_to_its_steelman_and_evidence(page):
    assert find(page, "article.DRIFT figcaption")[0].text == "History: 3 DRIFT"
    find(page, "article.DRIFT summary")[0].click()
    assert "Refuted by" in find(page, "article.DRIFT dl")[0].text
    find(page, "article.DRIFT dl a")[0].click()
    assert find(page, ":target + dd")[0].text.startswith("d.csv, ")


def test_it_fits_a_phone(page):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.execute_script("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def luminance(colour):
    channels = [float(value) / 255 for value in colour.partition("(")[2].rstrip(")").split(",")[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_in_both_schemes(page, scheme):
    page.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )
    card = luminance(find(page, "article")[0].value_of_css_property("background-color"))
    assert (card > 0.5) == (scheme == "light")
    for element in find(page, ".status, h3, figcaption"):
        darker, lighter = sorted((card, luminance(element.value_of_css_property("color"))))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
