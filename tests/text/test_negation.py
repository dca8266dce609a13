"""The sentences are invented and model-labelled. No rule was changed for a held-out one."""

from pathlib import Path

import pandas as pd
import pytest

from analysis.text.dictionary import Keywords
from analysis.text.keywords import keyword_vectors


def scores(texts, keywords):
    distinct = list(dict.fromkeys(keywords))
    dictionary = Keywords({"all": distinct})
    vectors = keyword_vectors(texts, dictionary, None, k=20).vectors
    return [row[distinct.index(word)] for row, word in zip(vectors, keywords, strict=True)]


@pytest.mark.parametrize(("name", "least"), [("tuning", 0.95), ("held_out", 0.85)])
def test_a_keyword_scores_only_where_it_happened(name, least):
    table = pd.read_csv(Path(__file__).with_name(f"negation_{name}.csv"))
    right = table["happened"] == scores(table["text"], table["keyword"])
    assert right.mean() >= least, table[~right]


def test_any_mark_is_an_apostrophe():
    marks = [*"'’‘`´ʼ′＇\"”;,*?\ufffd\x92", "â€™", ""]
    texts = [f"He didn{mark}t have a gun" for mark in marks]
    texts += [f"A GUN WASN{mark}T SEEN" for mark in marks]
    assert not any(scores(texts, ["gun"] * len(texts)))
    assert scores(["the gun`s grip", "the gunʼs grip"], ["gun"] * 2) == [1, 1]


def test_a_wrapped_line_goes_on_and_a_forms_line_ends():
    long = "THE OFFICERS WHO CAME TO THE HOUSE THAT EVENING LOOKED AROUND AND SAW NO"
    texts = ["there was no\ngun", f"{long}\nGUN", "NO ANSWER\r\nGUN ON TABLE", "Hurt: no\ngun: yes"]
    assert scores(texts, ["gun"] * 4) == [0, 0, 1, 1]
