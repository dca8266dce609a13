import json

import pandas as pd
import pytest

from analysis.narratives import load, read_dictionary
from analysis.narratives.data import corpus
from analysis.runtime.errors import InputError, UsageError

CATEGORIES = {"weapons": ["gun", "stun gun", "knife"], "drugs": ["heroin"]}
TABLES = {
    "remarks": "ID,Incident No,Seq,Remark\n1,007,2,second\n2,7,1,other\n3,007,1,first\n"
    "4,,1,stray\n5,009,1,orphan\n",
    "calls": "incident_no,received,beat\n007,2020-01-05,A\n7,2021-02-01,B\n008,2020-03-01,A\n",
    "offences": "Case Number,Offense\n007,Theft\n007,Fraud\n7,BURGLARY\n",
}


@pytest.fixture
def tables(tmp_path):
    for name, text in TABLES.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return {name: tmp_path / f"{name}.csv" for name in TABLES}


def test_three_tables_become_one_record_an_incident(tables):
    found = load(**tables)
    assert found.rows["id"].tolist() == ["007", "7", "009"]
    assert found.texts.tolist() == ["first / second", "other", "orphan"]
    assert found.rows["label"].fillna("").tolist() == ["theft", "burglary", ""]
    assert found.rows["date"].dt.year.fillna(0).tolist() == [2020, 2021, 0]
    assert found.figures()["left_out"] == {
        "calls.csv": {"matching no remark": 1},
        "remarks.csv": {"no incident number": 1},
    }
    assert found.overview.columns["label"] == "Offense"
    assert found.notes["of remarks.csv matched nothing in calls.csv"] == 1


def test_filters_and_columns_reach_any_of_the_tables(tables):
    assert load(**tables, where={"beat": "b"}).rows["id"].tolist() == ["7"]
    assert load(**tables, until="2020").rows["id"].tolist() == ["007"]
    assert load(**tables, columns={"label": "beat"}).rows["label"][0] == "a"
    with pytest.raises(InputError, match="has no column zone"):
        load(**tables, where={"zone": "b"})


def test_tables_that_share_no_id_are_refused(tables):
    tables["calls"].write_text("incident_no,beat\n9,A\n")
    with pytest.raises(InputError, match="leading zeros"):
        load(**tables)
    with pytest.raises(UsageError, match="either data alone"):
        load(tables["remarks"], calls=tables["calls"])


def test_blank_and_repeated_ids_lose_no_row():
    table = pd.DataFrame({"incident": ["1", "1", "", "1 (2)"], "text": ["a", "b", "", "a"]})
    found = load(table)
    assert found.rows["id"].tolist() == ["1", "1 (2)*", "no id 1", "1 (2)"]
    assert found.rows["text"].tolist() == [0, 1, -1, 0]
    assert found.rows["label"].isna().all()
    with pytest.raises(InputError, match="has no text"):
        found.find("no id 1")


def test_a_table_needs_no_id_and_a_filter_changes_none():
    table = pd.DataFrame({"Synopsis": ["a gun", "a car", "a van"], "beat": ["A", "B", "B"]})
    assert load(table, where={"beat": "B"}).rows["id"].tolist() == ["row 2", "row 3"]


def test_content_overrules_a_name():
    types = ["Theft", "Theft", "Damage", "Lost Property"] * 5
    texts, numbers = [f"a red bicycle at gate {n}" for n in range(20)], [f"R{n}" for n in range(20)]
    found = load(pd.DataFrame({"Incident": types, "Comments": texts, "Report#": numbers}))
    assert found.overview.columns == {"id": "Report#", "text": "Comments", "label": "Incident"}
    assert found.rows["id"].tolist() == numbers


@pytest.mark.parametrize("columns", [{}, {"label": "incident"}], ids=["found", "named"])
def test_free_text_is_no_label(columns):
    callers = [f"Caller {n} of {n} Example Lane: bicycle taken" for n in range(20)]
    table = pd.DataFrame({"id": range(20), "incident": callers, "comments": "bicycle taken"})
    assert load(table, columns=columns).rows["label"].isna().all()


def test_an_account_typed_among_the_labels_is_left_out():
    strays = ["Jo Roe of 12 Elm Lane called", "ring 773-555-0142"]
    labels = ["Theft"] * 20 + ["Theft from Motor Vehicle / Criminal Damage", *strays]
    found = load(pd.DataFrame({"id": range(23), "label": labels, "text": "a bicycle"}))
    assert found.rows["label"].isna().tolist() == [False] * 21 + [True] * 2
    assert "2 rows had free text for a label" in found.summary()


def test_an_implausible_date_is_counted_and_its_row_stays():
    dates = ["2020-01-05"] * 30 + ["2021-03-04", "2999-01-01"]
    found = load(pd.DataFrame({"id": range(32), "date": dates, "text": "a bicycle"}))
    assert found.overview.period == "2020-01-05 to 2021-03-04"
    assert (found.sizes["incidents"], found.sizes["undated"]) == (32, 1)


def test_times_that_cannot_be_read_stop_nothing():
    table = pd.DataFrame({"Date Occurred": ["8/13/2025"] * 20, "Summary": "a bicycle"})
    found = load(table.assign(**{"Time Occurred": ["4:30 AM", "1:29 AM - 2:38 AM"] * 10}))
    assert found.overview.period == "2025-08-13"


def test_labels_that_look_alike_are_one():
    labels = ["Café theft", "cafe\u0301  theft.", "Information / CAFÉ THEFT"]
    assert load(pd.DataFrame({"label": labels, "text": "a cup"})).rows["label"].nunique() == 1


def test_texts_that_look_alike_are_one():
    texts = ["café door", "cafe\u0301\xa0door", "café\r\ndoor"]
    assert len(load(pd.DataFrame({"id": range(3), "text": texts})).texts) == 1


def test_the_campus_log_needs_no_options(campus):
    found = load(campus)
    assert len(found.rows) == found.rows["id"].nunique() == 21_337
    assert found.firsts["label"].value_counts().head(20).sum() == 13_156


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["", ""], "Every text"), (["a" * 1_000_001], "characters"), (["a"] * 4, "limit is 3")],
)
def test_a_corpus_outside_the_limits_is_refused(texts, message, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_INCIDENTS", 3)
    with pytest.raises(InputError, match=message):
        load(pd.DataFrame({"id": range(len(texts)), "text": texts}))


def test_a_dictionary_reads_alike_in_every_form(tmp_path):
    (tmp_path / "short.csv").write_text("weapons,drugs\ngun,heroin\nstun gun\nknife\nGUN\n")
    (tmp_path / "r.csv").write_text("weapons;drugs\ngun;heroin\nstun  gun;NA\nknife;NA\n")
    (tmp_path / "k.json").write_bytes(read_dictionary(CATEGORIES).json())
    ragged = pd.DataFrame({name: pd.Series(words) for name, words in CATEGORIES.items()})
    ragged.to_excel(tmp_path / "k.xlsx", index=False)
    for path in tmp_path.iterdir():
        assert read_dictionary(path).categories == CATEGORIES, path.name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": "gun"}', "list of terms"),
        ('{"a": []}', "has no terms"),
        ('{"a": ["x"], "a": ["y"]}', "twice"),
        ('{"a": ["!!"]}', "holds no word"),
        ('["gun"]', "should look like"),
        ('{"a": ', "not valid JSON"),
        (json.dumps({"a": list(range(2001))}), "at most 2,000"),
    ],
    ids=range(7),
)
def test_a_bad_dictionary_is_named(content, message, tmp_path):
    (tmp_path / "k.json").write_text(content)
    with pytest.raises(InputError, match=f"k.json.*{message}"):
        read_dictionary(tmp_path / "k.json")


def test_a_released_dictionary_opens_whole(tmp_path):
    """The release kept these apart, since it split words at any but two apostrophes."""
    categories = {"people": ["o'neil", "o`neil", "victim", "victim´s"], "x": ["a - b", "café"]}
    (tmp_path / "KeyWords.json").write_text(
        json.dumps(categories, indent=2, ensure_ascii=False) + "\n", encoding="utf-8", newline=""
    )
    opened = read_dictionary(tmp_path / "KeyWords.json")
    assert opened.json() == (tmp_path / "KeyWords.json").read_bytes()


def test_a_keyword_may_have_its_categorys_name(tmp_path):
    (tmp_path / "k.csv").write_text("drugs\nheroin\ndrugs\n")
    assert read_dictionary(tmp_path / "k.csv").categories == {"drugs": ["heroin", "drugs"]}


def test_the_default_dictionary_is_full():
    categories = read_dictionary().categories
    assert len(categories) >= 10
    assert min(map(len, categories.values())) >= 10
