import numpy as np
import pandas as pd
import pytest

from analysis import narratives
from analysis.narratives.methods.privacy import MASK, mask, showable
from analysis.text import meaning, vectorize

TEXTS = [
    "A man pointed a pistol at the clerk and demanded money",
    "Bicycle taken from a rack",
    "Robber with a handgun held up the cashier for cash",
    "Bicycle taken from a rack",
    "Student fainted and went to hospital",
    "",
]


@pytest.fixture(scope="module")
def sample(campus):
    incidents = narratives.load(campus)
    return incidents.firsts.assign(text=incidents.texts).sample(700, random_state=0)


def test_the_default_ranking_beats_tfidf_on_real_text(sample, minilm, index_of):
    index = index_of(sample["text"], minilm, label=sample["label"].tolist())
    precision = narratives.compare(index, ks=[]).methods["precision"]
    assert precision["default ranking"] > precision["TF-IDF"] + 0.05
    assert precision["keyword vector"] > 4 * precision["chance"]

    labels = sample["label"].to_numpy()
    rows = np.flatnonzero(
        np.isin(labels, index.incidents.firsts["label"].value_counts().index[:20])
    )
    products = index.likeness.meanings[rows] @ index.likeness.meanings[rows].T - 9 * np.eye(
        len(rows)
    )
    hits = labels[rows][np.argsort(-products)[:, :10]] == labels[rows, None]
    assert precision["sentence vectors"] == pytest.approx(hits.mean(), abs=0.002)


def test_the_label_never_feeds_the_ranking(sample, index_of):
    texts, labels = sample["text"][:80], sample["label"][:80].tolist()
    similar = index_of(texts, label=labels).similar()
    pd.testing.assert_frame_equal(similar, index_of(texts).similar())
    assert similar["rank"].tolist() == list(range(1, 11)) * 80


def test_vectorize_gives_the_reports_scores(sample, index_of):
    texts = [*sample["text"][:40], "", sample["text"].iloc[0]]
    similar, vectors = index_of(texts).similar(), vectorize(texts, None)
    scores = vectors.dot(similar["incident"].map(int), similar["match"].map(int))
    np.testing.assert_allclose(scores, similar["score"], atol=1e-4)
    assert not vectors.dot([40] * 42, range(42)).any()


def test_estimated_meanings_rank_nearly_as_well(sample, minilm, index_of, monkeypatch):
    read = index_of(sample["text"], minilm, label=sample["label"].tolist())
    monkeypatch.setattr(meaning, "MAX_READ_CHARACTERS", 100)
    monkeypatch.setattr(meaning, "SAMPLE_CHARACTERS", 25_000)
    # The patched limits are not in the cache's key, and the weights are.
    weights = {"meaning": 0.41, "wording": 0.3, "keywords": 0.2, "opening": 0.1}
    estimated, exact = (
        narratives.build_index(read.incidents, read.features, weights, exact) for exact in (0, 1)
    )
    assert estimated.figures()["meaning"] == "estimated sentence vectors"
    assert exact.figures()["meaning"] == "sentence vectors"
    assert len(estimated.similar().merge(exact.similar(), on=["incident", "match"])) > 0.8 * 7000
    own = narratives.match_query(estimated, sample["text"].iloc[5]).rows.iloc[0]
    assert (own["match"], own["score"]) == ("5", pytest.approx(1, abs=1e-3))


def test_identical_texts_are_one_match(index_of):
    index = index_of(TEXTS)
    similar = index.similar()
    matches = similar.groupby("incident")["match"].agg(list)
    assert not (similar["incident"] == similar["match"]).any()
    assert sorted(matches["0"]) == ["1", "2", "4"]
    assert (matches["1"][0], matches["3"][0]) == ("3", "1")
    assert "5" not in matches
    assert narratives.match_incident(index, "0").rows.set_index("match")["copies"]["1"] == 2


def test_a_paraphrase_is_found_with_its_evidence(minilm, index_of):
    index = index_of(TEXTS, minilm)
    assert narratives.match_incident(index, "0").rows["match"][0] == "2"
    best = narratives.match_query(index, "stolen bike").rows.iloc[0]
    assert best["match"] == "1"
    assert "bike ≈ bicycle" in best["evidence"]
    assert narratives.match_query(index, TEXTS[0]).rows["score"][0] == pytest.approx(1, abs=1e-3)


def test_groups_recover_the_simulated_types(minilm, index_of):
    table = narratives.simulate(1, 160)
    index = index_of(table["text"], minilm, label=table["label"], date=table["date"])
    groups = narratives.find_groups(index, 8)
    counts = pd.crosstab(groups.members["group"], groups.members["label"])
    assert counts.max(axis=1).sum() > 0.8 * 160
    drugs, quoted = counts["drugs"].idxmax(), narratives.find_groups(index, 8, quotes=True)
    assert {"cannabis", "cocaine", "heroin"} & set(groups.names[drugs].split(", "))
    assert {"officers", "seized", "found", "bag"} & set(quoted.names[drugs].split(", "))


@pytest.mark.parametrize(
    "texts", [["gun"], ["...", "?"], ["the"] * 3, ["a" + "." * n for n in range(12)]]
)
def test_every_section_stands_on_a_bare_corpus(texts, index_of):
    index = index_of(texts, date=["2020-01-01"] * len(texts))
    incidents, features = index.incidents, index.features
    groups = narratives.find_groups(index)
    assert "too few" in groups.summary()
    assert "two dates" in groups.timeline().because
    assert "is not available" in narratives.compare(index).summary()
    for result in (
        narratives.explain(incidents, features, quotes=True),
        narratives.profile(incidents, features),
        narratives.match_incident(index, "0"),
        narratives.match_query(index, "zebra"),
        narratives.find_gaps(features),
    ):
        assert result.summary() and result.figures()


@pytest.mark.parametrize("case", [str, str.upper, str.lower, str.capitalize])
def test_names_stay_off_the_page(case, minilm, index_of):
    texts = [f"Officer saw Zebrowski fly a drone with a revolver on Elm {n}" for n in range(8)]
    features = index_of(list(map(case, texts)), minilm).features
    shown = set(np.array(features.terms.names)[showable(features, quotes=False)])
    assert "revolver" in shown
    assert not shown & {"zebrowski", "elm"}
    for quotes in (False, True):
        assert ("drone" in set(narratives.find_gaps(features, quotes).rows["Term"])) == quotes


@pytest.mark.parametrize(
    "secret",
    ["(773) 555-0142", "773.555.0142", "+44 20 7946 0958", "555-0142", "7735550142", "a.b@c.org"],
)
def test_phones_and_addresses_are_masked(secret):
    assert mask(f"On 2019-12-06 call {secret}, room 121") == f"On 2019-12-06 call {MASK}, room 121"


def test_a_keyword_counts_toward_its_own_category_only(minilm, index_of):
    index = index_of(["a theft", "an identity theft", "a revolver", "a walk"], minilm)
    shares = narratives.profile(index.incidents, index.features).shares.iloc[0]
    assert shares[shares > 0].to_dict() == {"theft": 0.5, "fraud": 0.25, "weapons": 0.25}


def test_only_standing_matches_are_marked(index_of):
    index = index_of(["No gun. A stun\ngun & a KNIFE"])
    marked = narratives.explain(index.incidents, index.features, quotes=True).marked
    assert marked == r"> No gun\. A **stun** **gun** \& a **KNIFE**"
