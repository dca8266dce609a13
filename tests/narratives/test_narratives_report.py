import json

import pandas as pd

from analysis.narratives import simulate
from tests.support import HOSTILE, html_text, pdf_pages, pdf_text, render, squash

PRIVATE = "Jo Zebrowski of Quillfeather Lane had a gun. Call 773-555-0142 or jo@example.org"


def test_a_users_file_shows_no_names(tmp_path, minilm):
    table = simulate(1, 60)
    table.loc[:5, "text"] = [f"{PRIVATE} {number}" for number in range(6)]
    table.loc[6, "text"] = ""
    table.to_csv(tmp_path / "own.csv", index=False)
    out = render(
        "narratives",
        tmp_path,
        {"data": "own.csv", "incident": "SIM-0001", "query": "gun, call 773-555-0142"},
        "--to",
        "html",
    )

    assert "Its matched terms: gun" in html_text(out / "narratives.html")
    for path in out.glob("[!.]*"):
        content = path.read_text(encoding="utf-8").lower()
        assert not any(word in content for word in ("zebrowski", "quillfeather", "555-0142"))
    features, similar = pd.read_csv(out / "features.csv"), pd.read_csv(out / "similar.csv")
    keywords = json.loads((out / "KeyWords.json").read_text())
    assert features.shape == (60, 1 + sum(map(len, keywords.values())))
    assert features.loc[0, "weapons: gun"] == 1
    assert not features.iloc[6, 1:].any()
    assert list(similar) == ["incident", "rank", "match", "score"]
    assert len(similar) == 590
    figures = json.loads((out / "narratives.json").read_text(encoding="utf-8"))
    assert figures["parameters"]["query"] == "gun, call [•••]"
    assert figures["model"]["name"] == "all-MiniLM-L6-v2"


def test_hostile_text_shows_as_typed_with_no_model(tmp_path):
    hostile = " ".join(HOSTILE)
    table = simulate(1, 4 * len(HOSTILE)).assign(label=HOSTILE * 4)
    table.loc[: len(HOSTILE) - 1, "id"] = HOSTILE
    table.loc[0, "text"] = f"{hostile} {PRIVATE}"
    table.rename(columns={"text": "$x$"}).to_csv(tmp_path / "@name.csv", index=False)
    (tmp_path / "k.json").write_text(json.dumps({each: ["gun", each] for each in HOSTILE}))
    parameters = {"data": "@name.csv", "keywords": "k.json", "columns.text": "$x$", "model": "none"}
    parameters |= {"quotes": "true", "incident": HOSTILE[0], "query": f"car {hostile}"}
    out = render("narratives", tmp_path, parameters)

    for page in (squash(html_text(out / "narratives.html")), pdf_text(out / "narratives.pdf")):
        assert squash("No text model") in page
        assert squash(f"{hostile} Jo Zebrowski of Quillfeather Lane had a gun.") in page
        assert squash(f"car {hostile}") in page
        assert "5550142" not in page and "example.org" not in page
    first_page = squash(pdf_pages(out / "narratives.pdf")[0])
    for words in ("36 incidents, dated 2023-", "$x$ as the text", "were split into", "nearest to"):
        assert squash(words) in first_page
    assert "keyword_vectors" not in pdf_text(out / "narratives.pdf")
    assert HOSTILE[0] not in (out / "narratives.html").read_text(encoding="utf-8")
    assert "'=1+1" in pd.read_csv(out / "similar.csv")["incident"].tolist()
    assert "'=1+1: gun" in pd.read_csv(out / "features.csv")
