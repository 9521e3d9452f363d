"""The report, in a real browser."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

MARKUP = '<img src="x.png"><script>alert(1)</script>'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))


@pytest.fixture
def report_of(browser, command, tmp_path):
    def open_report(arguments, width=1000):
        command(f"{arguments} --report page.html")
        page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: requests.append(message.text))  # where a blocked request shows
        page.goto((tmp_path / "page.html").as_uri())
        assert requests == [page.url]
        assert page.locator("img, script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    return open_report


def figure(page, title):
    return page.locator("figure", has=page.locator("figcaption", has_text=title)).first


@pytest.mark.parametrize("width", [360, 1000])
def test_a_table_has_its_figures_and_hovering_names_a_row(width, x, report_of, tmp_path):
    x[17, 0] += 300
    table = pd.DataFrame(x, columns=[MARKUP, *"bcdef"], index=[f"case {i} {MARKUP}" for i in range(len(x))])
    table.assign(letter=np.arange(len(x)) % 26).to_csv(tmp_path / "x.csv", index_label="name")
    page = report_of("fit pca x.csv -k 4 --label letter", width)

    variances = np.linalg.eigvalsh(np.cov(x.T))[::-1]
    scores = figure(page, "The first two scores")
    assert f"({variances[0] / variances.sum():.1%})" in scores.locator("svg").text_content()
    assert scores.locator(".legend i").count() == 26
    for title in "Biplot", "Correlation circle", "T² against Q":
        assert figure(page, title).locator("svg").is_visible()
    assert MARKUP[:12] in figure(page, "Correlation circle").text_content()

    scores.locator("circle", has_text="case 17 <").hover()
    assert f"row 18: case 17 {MARKUP[:12]}" in page.locator("circle:hover > title").text_content()


def test_components_of_images_are_images_and_those_of_spectra_curves(report_of, tmp_path):
    random = np.random.default_rng(0)
    np.save(tmp_path / "images.npy", random.integers(256, size=(50, 8, 8), dtype=np.uint8))
    assert report_of("fit pca images.npy -k 3").locator(".tiles svg").count() >= 3

    peaks = np.exp(-(((np.arange(80) - np.array([[20], [55]])) / 8) ** 2))
    pd.DataFrame(random.normal(size=(50, 2)) @ peaks, columns=range(900, 1060, 2)).add_suffix(" nm").to_csv(
        tmp_path / "spectra.csv", index=False
    )
    curves = report_of("fit pca spectra.csv -k 2").locator("section", has_text="The components as curves")
    assert curves.locator("svg").count() == 2
