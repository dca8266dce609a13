"""Phrases that messages and pages share."""

from collections.abc import Iterable


def in_words(items: Iterable[object], last: str = "and", most: int | None = None) -> str:
    """Plain text for a list: "a, b and c", or past `most` items, "a, b and 7 more"."""
    texts = [str(item) for item in items] or ["none"]
    if most is not None and len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    *first, final = texts
    return f"{', '.join(first)} {last} {final}" if first else final
