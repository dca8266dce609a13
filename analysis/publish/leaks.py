"""Look for a solution's words in what is about to be handed out."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from analysis.runtime.errors import InputError

WORD = re.compile(r"[^\W_]+")
# Pages also list columns and numbers, as a solution may. So there a passage must read like prose.
SMALL_WORDS = {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "has", "in", "is"}
SMALL_WORDS |= {"it", "not", "of", "on", "so", "than", "that", "the", "to", "we", "when", "with"}

Passage = tuple[str, ...]


def _runs(text: str, length: int) -> Iterator[tuple[int, Passage]]:
    """Each run of so many words, after its place in the text."""
    found = list(WORD.finditer(text))
    words = [match[0].casefold() for match in found]
    for at in range(len(words) - length + 1):
        yield found[at].start(), tuple(words[at : at + length])


@dataclass(frozen=True)
class Secrets:
    """The passages of `length` words that only solutions hold."""

    passages: frozenset[Passage]
    length: int

    @classmethod
    def of_source(cls, secret: str, public: str) -> "Secrets":
        return cls._of(secret, public, 4)

    @classmethod
    def of_pages(cls, secret: str, public: str) -> "Secrets":
        passages = cls._of(secret, public, 5).passages
        return cls(frozenset(each for each in passages if SMALL_WORDS & {*each}), 5)

    @classmethod
    def _of(cls, secret: str, public: str, length: int) -> "Secrets":
        held = {run for line in secret.splitlines() for _, run in _runs(line, length)}
        return cls(frozenset(held - {run for _, run in _runs(public, length)}), length)

    def first_in(self, text: str) -> tuple[int, str] | None:
        """The index of the first line with such a passage, and the passage."""
        for at, run in _runs(text, self.length):
            if run in self.passages:
                return text.count("\n", 0, at), " ".join(run)
        return None


def leak(where: str, passage: str) -> InputError:
    return InputError(
        f'{where}: the handout would hold "{passage}", from a solution. '
        "Nothing was written. Move it into the Solution, or reword one of the two."
    )


def check_file(file: Path, name: str, secrets: Secrets) -> None:
    for where, text in _readable_parts(file):
        if found := secrets.first_in(text):
            raise leak(f"{name}{where or f', line {found[0] + 1}'}", found[1])


def _readable_parts(file: Path) -> Iterator[tuple[str, str]]:
    if file.suffix == ".pdf":
        import pypdfium2

        with pypdfium2.PdfDocument(file) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
        for number, text in enumerate(pages, 1):
            yield f", page {number}", re.sub("[\x02\ufffe]", "", text)  # They mark hyphenation.
    elif file.suffix in (".html", ".svg"):
        text = file.read_text("utf-8", "replace")
        if file.suffix == ".html":  # The head's scripts are Quarto's, and full of English.
            head, _, body = text.partition("<body")
            body = re.sub(
                r"(?s)<script id=.quarto.*?</script>", lambda script: _newlines(script[0]), body
            )
            text = _newlines(head) + body
        text = re.sub(r"base64,[\w+/=]+|<(?!!--)[^<>]*>", lambda tag: _newlines(tag[0]), text)
        yield "", html.unescape(text)
    elif file.suffix in (".yml", ".yaml"):
        yield "", file.read_text("utf-8", "replace")


def _newlines(text: str) -> str:
    return " " + "\n" * text.count("\n")
