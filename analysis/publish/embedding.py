"""Put a page's scripts, styles and images inside it, many times faster than Pandoc does.

This knows what Quarto itself links to, and plain images. A page with more is left to Pandoc.
"""

import base64
import html
import re
from pathlib import Path
from urllib.parse import unquote

TYPES = {".css": "text/css;charset=utf-8", ".js": "text/javascript;charset=utf-8"}
TYPES |= {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif"}
TYPES |= {".svg": "image/svg+xml", ".webp": "image/webp", ".woff": "font/woff"}
ADDRESS = r"(?!data:|#)"
ATTRIBUTES = r'(?:[^<>"]|"[^"]*+")*?'
# Scripts and comments are matched whole, so that a tag quoted in one is left alone.
LINKS = re.compile(
    rf'(<(?:img|script|link)\b{ATTRIBUTES}\s(?:src|href)="){ADDRESS}([^"]+)'
    r"|(<script\b[^>]*>).*?</script>|<!--.*?-->",
    re.DOTALL,
)
INSIDE = {
    ".css": re.compile(rf"""(url\(["']?+){ADDRESS}([^"')]+)"""),
    ".js": re.compile(r'^(import .* from ")([^"]+)', re.MULTILINE),
}
STILL_LINKED = re.compile(
    rf"<(?!a\s)[a-z]{ATTRIBUTES}\s(?:src|srcset|data-src|poster|data|(?:xlink:)?href)"
    rf"""=["']?+{ADDRESS}"""
    rf"""|\b(?-i:url)\((?:["']|&quot;)?+{ADDRESS}|@import|inline-svg|="report_files/""",
    re.IGNORECASE,
)
PAYLOAD = re.compile(r"base64,[A-Za-z0-9+/=]+")


class _NotOurs(Exception):
    """A link to something other than a plain file beside the page."""


def embed_resources(page: Path) -> bool:
    """Rewrite the page. Returns False, with the page unchanged, if it would still need a file."""
    text = page.read_bytes().decode()
    bare = LINKS.sub(lambda at: f"{at[1]}#" if at[1] else at[3] or "", PAYLOAD.sub("", text))
    if STILL_LINKED.search(bare):
        return False
    try:
        page.write_bytes(_with_data(LINKS, text, page.parent).encode())
    except _NotOurs:
        return False
    return True


def _with_data(links: re.Pattern[str], text: str, folder: Path) -> str:
    return links.sub(lambda at: at[1] + _data_address(at[2], folder) if at[1] else at[0], text)


def _data_address(address: str, folder: Path) -> str:
    file = folder / unquote(html.unescape(address).partition("?")[0])
    suffix = file.suffix.lower()
    is_quartos = "report_files" in file.parts
    if suffix not in TYPES or not file.is_file() or (suffix in INSIDE and not is_quartos):
        raise _NotOurs
    content = file.read_bytes()
    if suffix in INSIDE:
        if re.search(rb"@import\s*[\"']", content):
            raise _NotOurs
        content = _with_data(INSIDE[suffix], content.decode(), file.parent).encode()
    return f"data:{TYPES[suffix]};base64,{base64.b64encode(content).decode()}"
