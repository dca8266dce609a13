"""A page gets its files inside it, or is left untouched for Pandoc. A kept theme is never stale."""

import base64
import re

import pytest

from analysis.publish.embedding import embed_resources
from analysis.publish.render import render

FILES = {
    "report_files/main.js": 'import * as tabs from "./tabs/tabs.js";\nlet é;',
    "report_files/tabs/tabs.js": "export const tabs = 1;",
    "report_files/icons.css": 'a { src: url("./icons.woff?1"); b: url("data:image/png;base64,") }',
    "report_files/icons.woff": "a font",
    "a map.png": "a picture",
    "own.css": "a {}",
}


@pytest.fixture
def page(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / "report.html"


def unpacked(text):
    def content(found):
        return f"[{unpacked(base64.b64decode(found[1]).decode())}]"

    return re.sub(r"data:[^,]*;base64,([\w+/=]+)", content, text)


def test_files_and_the_files_that_they_name_go_inside(page):
    kept = '<a href="other.html">&lt;img src="a.png"&gt;</a>'
    kept += """<script>show('<img src="b.png">', "url(c)")</script>"""
    page.write_text(
        '<script src="report_files/main.js" type="module"></script>'
        f'<link href="report_files/icons.css"><img alt="A > B" src="a%20map.png">{kept}'
    )
    assert embed_resources(page)
    assert unpacked(page.read_text()) == (
        '<script src="[import * as tabs from "[export const tabs = 1;]";\nlet é;]" type="module">'
        '</script><link href="[a { src: url("[a font]"); b: url("data:image/png;base64,") }]">'
        f'<img alt="A > B" src="[a picture]">{kept}'
    )


@pytest.mark.parametrize(
    "more",
    [
        '<img src="https://example.org/a.png">',
        "<img src='a map.png'>",
        '<video title="a > b" src="a.mp4">',
        '<img src="a map.png" srcset="a.png 2x">',
        '<link href="own.css">',
        "<script src='own.js'></script>",
        '<video src="a.mp4">',
        '<object data="a.pdf">',
        '<p style="background: url(a.png)">',
        '<style>@import "own.css";</style>',
        '<a class="lightbox" href="report_files/a.png">',
    ],
)
def test_anything_else_is_left_to_pandoc(more, page):
    page.write_text(text := f'<link href="report_files/icons.css">{more}')
    assert not embed_resources(page)
    assert page.read_text() == text


def test_an_edited_theme_shows_even_through_an_import_and_a_film_is_embedded(tmp_path):
    def page(own, part=""):
        (tmp_path / "own.scss").write_text(f"/*-- scss:rules --*/\n{own}")
        (tmp_path / "part.scss").write_text(part)
        written = render(source, formats=["html"], out=tmp_path / "out").files[0].read_text()
        return written + "".join(
            map(unpacked_style, re.findall(r"text/css;[^,]*base64,([^\"]+)", written))
        )

    def unpacked_style(payload):
        return base64.b64decode(payload).decode()

    source = tmp_path / "styled.qmd"
    source.write_text(
        "---\ntitle: Styled\nformat: {html: {theme: [cosmo, own.scss]}}\n---\n\nText."
    )
    (tmp_path / "clip.mp4").write_text("a film")
    offline = "/*-- scss:defaults --*/\n$web-font-path: false;"
    assert ".first-rule" in page(f".first-rule {{ top: 0 }}\n{offline}")
    for name in (".second-rule", ".third-rule"):
        assert name in page(f'@import "part.scss";\n{offline}', f"{name} {{ top: 0 }}")
    source.write_text(source.read_text() + '\n\n<video src="clip.mp4"></video>')
    assert "data:video/mp4" in page(offline)
