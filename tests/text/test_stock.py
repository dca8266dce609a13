import numpy as np
import pandas as pd
import pytest

from analysis import narratives
from analysis.text import stock
from benchmarks.worlds.narratives import METHODS, STOCK, fill_blanks, wrap

ACCOUNTS = [f"{text.split('.')[0]}." for text in narratives.simulate(3, 240)["text"]]
AUTHORS = np.arange(len(ACCOUNTS)) % 6


def accounts_of(texts):
    texts = pd.Series(texts, dtype="str")
    return stock.find_stock(texts, ["gun", "knife"])[1].reindex(texts.index).fillna(texts)


def share_recovered(reports):
    """The share of reports whose account is all that is left, but perhaps for its first word."""
    pairs = zip(accounts_of(reports).str.lower(), map(str.lower, ACCOUNTS), strict=True)
    return np.mean([left in (account, account.partition(" ")[2]) for left, account in pairs])


@pytest.mark.parametrize("habit", ["fixed", "loose", "capitals"])
def test_the_account_is_what_is_left(habit):
    assert share_recovered(wrap(ACCOUNTS, AUTHORS, 0, habit)) > 0.8


def test_a_large_corpus_learns_from_a_sample(monkeypatch):
    monkeypatch.setattr(stock, "BATCH_CHARACTERS", 40_000)
    assert share_recovered(wrap(ACCOUNTS, AUTHORS, 1)) > 0.8


def test_an_authors_sentences_inside_the_agencys_go_too():
    heading = " ".join(f"agency{letter} wording{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    reports = [f"{heading}. {report}" for report in wrap(ACCOUNTS, AUTHORS, 2)]
    assert share_recovered(reports) > 0.8


def test_an_account_that_authors_repeat_word_for_word_stays():
    told = [f"{method[0]} I saw this for myself." for method in METHODS[:3]] * 4
    blocks = [" ".join(STOCK[at : at + 8]) for at in range(0, 32, 8)]
    random = np.random.default_rng(0)
    left = accounts_of([f"{fill_blanks(blocks[at // 3], random)} {told[at]}" for at in range(12)])
    assert left.str.len().max() < 250
    assert all(account[:100] in text for account, text in zip(told, left, strict=True))


def test_short_entries_that_are_alike_stay_whole():
    assert accounts_of(ACCOUNTS).tolist() == ACCOUNTS


def test_one_long_story_with_other_names_is_no_stock():
    random, story = np.random.default_rng(0), " ".join(METHODS[2][:2]) + " The victim is {name}."
    series = [fill_blanks(story, random) for _ in range(5)]
    assert accounts_of(series + ACCOUNTS)[:5].tolist() == series
    wrapped = accounts_of(wrap(series + ACCOUNTS, np.arange(245) % 3, 0))
    assert wrapped[:5].str.contains(METHODS[2][0][2:], regex=False).all()


def test_a_forms_answers_stay():
    form = " ".join(wrap([""], [0], 0)) + " The weapon, if there was any, is listed here as {}."
    weapons = ["gun", "knife", "bat", "pipe", "axe", "rock"] * 40
    left = accounts_of([f"{a} {form.format(w)}" for a, w in zip(ACCOUNTS, weapons, strict=True)])
    assert all(weapon in text for weapon, text in zip(weapons, left, strict=True))


def test_the_report_matches_accounts_and_keeps_whole_keyword_vectors():
    reports = wrap(ACCOUNTS, AUTHORS, 0)
    incidents = narratives.load(pd.DataFrame({"id": range(240), "text": reports}))
    features = narratives.keyword_vectors(incidents.texts, narratives.read_dictionary(), None)
    index = narratives.build_index(incidents, features)
    assert index.whole_features is features
    assert 0.75 < index.figures()["stock_share"] < 0.95

    left = index.likeness.shortened.sort_index()
    recounted = narratives.keyword_vectors(left, features.dictionary, None)
    assert (index.features.vectors == recounted.vectors).all()
    by_another_author = wrap([ACCOUNTS[0]], [5], 0)[0]
    best = narratives.match_query(index, by_another_author).rows.iloc[0]
    assert ACCOUNTS[int(best["match"])] == ACCOUNTS[0]
    assert best["score"] == pytest.approx(1, abs=0.01)
