import numpy as np
import pytest

from analysis.runtime.errors import InputError
from analysis.text import terms
from analysis.text.dictionary import read_keywords
from analysis.text.keywords import keyword_vectors

ARMS = {"gun": (1, 0), "knife": (0, 1), "rifle": (0.96, 0.28)}
ARMS |= {"blade": (5 / 13, 12 / 13), "pistol": (35 / 37, 12 / 37)}
WORDS = ["weapon", "gun", "knife", "stun gun", "forced entry", "café", "9mm", "no trespassing"]


def matched(*texts):
    vectors = keyword_vectors(texts, read_keywords({"all": WORDS}), None, k=9).vectors
    return [{WORDS[at] for at in np.flatnonzero(row == 1)} for row in vectors]


@pytest.mark.parametrize(("k", "expected"), [(1, [0.96, 0]), (2, [0.96, 0]), (3, [0.96, 0.9231])])
def test_the_worked_example(k, expected, word2vec):
    dictionary = read_keywords({"weapons": ["gun", "knife"]})
    features = keyword_vectors(["rifle blade pistol rifle"], dictionary, word2vec(ARMS), k)
    assert features.vectors[0] == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("seed", range(3))
def test_it_equals_brute_force(seed, word2vec, monkeypatch):
    monkeypatch.setattr(terms, "TOKENS_A_BATCH", 50)
    random = np.random.default_rng(seed)
    vectors = {f"w{number}": random.normal(size=4) for number in range(60)}
    categories = {name: random.choice(list(vectors), 5, replace=False).tolist() for name in "abc"}
    texts = [random.choice([*vectors, "unlisted"], size) for size in random.integers(0, 25, 40)]
    unit = {word: vector / np.linalg.norm(vector) for word, vector in vectors.items()}

    def by_hand(words):
        for keywords in categories.values():
            given = [
                min((-round(unit[word] @ unit[key], 9), at) for at, key in enumerate(keywords))
                for word in set(words) - {"unlisted"}
            ]
            kept = sorted(given)[:3]
            yield from (max([0] + [-s for s, at in kept if at == slot]) for slot in range(5))

    dictionary, model = read_keywords(categories), word2vec(vectors)
    features = keyword_vectors(list(map(" ".join, texts)), dictionary, model, k=3)
    np.testing.assert_allclose(features.vectors, [list(by_hand(t)) for t in texts], atol=1e-6)


def test_an_exact_match_needs_no_vector(word2vec):
    dictionary = read_keywords({"weapons": ["gun", "zip tie", "shiv"]})
    features = keyword_vectors(["zip ties, a shiv", "zip. Tie"], dictionary, word2vec(ARMS))
    assert features.vectors.tolist() == [[0, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", set()),
        (None, set()),
        ("GUNS at the CAFE", {"gun", "café"}),
        ("the cafe\u0301's 9MM", {"café", "9mm"}),
        ("a stun\r\ngun", {"stun gun", "gun"}),
        ("Forced-entry", {"forced entry"}),
        ("write to gun@knife.org", set()),
        ("a No Trespassing sign", {"no trespassing"}),
        ("No weapon", set()),
        ("no visible signs of forced entry", set()),
        ("He didn’t have a gun or a knife", set()),
        ("No gun, knife, or other weapon", set()),
        ("A weapon was not displayed", set()),
        ("Weapon: none. Gun: yes", {"gun"}),
        ("entered w/o a weapon", set()),
        ("No gun but a knife", {"knife"}),
        ("No injuries. A gun was found", {"gun"}),
        ("No injuries, gun recovered", {"gun"}),
        ("No injuries / Gun recovered", {"gun"}),
        ("NO INJURIES SUSPECT HAD GUN", {"gun"}),
        ("without warning pulled a knife", {"knife"}),
        ("would not drop the knife", {"knife"}),
        ("The gun was not recovered", {"gun"}),
        ("No gun at first; later a gun", {"gun"}),
    ],
)
def test_spelling_and_negation(text, expected):
    assert matched(text) == [expected]


def test_nothing_reaches_into_the_next_text():
    assert matched("he said no", "gun stun", "gun") == [set(), {"gun"}, {"gun"}]


def test_the_real_model_relates_words(minilm):
    features = keyword_vectors(["a revolver", "no revolver"], read_keywords(), minilm)
    assert features.frame().iloc[0].idxmax().startswith("weapons: ")
    assert 0.7 < features.vectors[0].max() < 1
    assert not features.vectors[1].any()


def test_too_many_cells_are_refused_at_once():
    dictionary = read_keywords({"all": [f"w{number}" for number in range(2000)]})
    with pytest.raises(InputError, match="outside the limit"):
        keyword_vectors(["a"] * 60_000, dictionary, None)


def test_a_suspects_description_scores_and_race_does_not(minilm):
    texts = ["A tall man in a hoodie and a ski mask", "black white hispanic asian latino african"]
    frame = keyword_vectors(texts, read_keywords(), minilm).frame().filter(like="descriptions: ")
    assert (frame >= 0.7).sum(axis=1).tolist() == [4, 0]


def test_an_officer_is_no_office():
    texts = ["Officers met a resident", "Two offices"]
    vectors = keyword_vectors(texts, read_keywords(), None).vectors
    assert vectors.sum(axis=1).tolist() == [0, 1]
