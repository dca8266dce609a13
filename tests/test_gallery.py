"""One `quarto render` of the whole project, and every page as its reader gets it."""

import json
from itertools import combinations

import pypdfium2
import pytest

from tests.publish.browser import chromium
from tests.support import ROOT, copy_checkout, html_text, pdf_pages, run

NAMES = sorted({path.stem for path in ROOT.glob("reports/*.qmd")})
STUDIES = [name for name in NAMES if name != "index"]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("gallery"))
    # Only some reports declare this; the others ignore it.
    run("quarto", "render", "-P", "repeats:3", cwd=folder)
    return folder / "_output" / "reports"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.mark.parametrize("name", STUDIES)
def test_a_sample_never_passes_for_real_data(name, pages):
    simulated = json.loads((pages / f"{name}.json").read_text())["simulated"]
    assert simulated == (name != "counties")
    assert ("Simulated data" in pdf_pages(pages / f"{name}.pdf")[0]) == simulated
    assert f'href="{name}.html"' in (pages / "index.html").read_text()


@pytest.mark.parametrize("name", NAMES)
def test_a_page_loads_offline_and_fits_a_phone(name, pages, browser):
    page, address, trouble = browser.new_page(), (pages / f"{name}.html").as_uri(), []
    page.set_viewport_size({"width": 375, "height": 700})
    page.route("http*://**", lambda route: (trouble.append(route.request.url), route.abort()))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
    page.goto(address)
    assert trouble == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    page.close()
    for leak in ("{python}", "np.float", "np.int", "casebrief-", " nan "):
        assert leak not in html_text(pages / f"{name}.html")


def shared_area(a, b):
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)


@pytest.mark.parametrize("name", NAMES)
def test_no_pdf_text_is_overprinted_or_off_the_page(name, pages):
    with pypdfium2.PdfDocument(pages / f"{name}.pdf") as document:
        for number, page in enumerate(document, 1):
            text = page.get_textpage()
            boxes = [text.get_rect(at) for at in range(text.count_rects())]
            assert all(box[2] < page.get_width() - 50 and box[1] > 20 for box in boxes), number
            for a, b in combinations(boxes, 2):
                assert shared_area(a, b) < 25, (number, text.get_text_bounded(*a))
