import gzip
import sys

import numpy as np
import pytest

from analysis.runtime.errors import InputError
from analysis.text import find_model, load_model, word2vec
from analysis.text import model as text

VECTORS = {"Gun": [9, 9], "gun": [1, 2], "Glock": [3, 4], "stun_gun": [5, 6], "é": [7, 8]}


def entries(binary, end=b"\n"):
    def pack(vector):
        return np.array(vector, "<f4").tobytes() if binary else b"%d %d " % tuple(vector)

    return b"5 2\n" + b"".join(w.encode() + b" " + pack(v) + end for w, v in VECTORS.items())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", entries(False)),
        ("v.vec", entries(False, b"\r\n")),
        ("v.bin", entries(True)),
        ("packed", entries(True, b"")),
        ("v.bin.gz", gzip.compress(entries(True), mtime=0)),
    ],
    ids=range(5),
)
def test_word2vec_in_every_form(name, content, tmp_path, monkeypatch):
    monkeypatch.setattr(word2vec, "BLOCK", 25)
    (tmp_path / name).write_bytes(content)
    found = load_model(tmp_path / name).encode(["gun", "glock", "stun gun", "é", "absent"])
    assert found.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8], [0, 0]]


@pytest.mark.parametrize("content", [entries(True)[:-9], b"gun 1 2\n", b""], ids=range(3))
def test_a_damaged_word2vec_file_is_refused(content, tmp_path):
    (tmp_path / "v.bin").write_bytes(content)
    with pytest.raises(InputError, match="v.bin is not a whole word2vec file"):
        load_model(tmp_path / "v.bin").encode(["gun"])


def test_a_sentence_vector_does_not_depend_on_other_texts(minilm):
    texts = [f"Bicycle {number} taken from a rack" for number in range(210)]
    assert (minilm.encode(texts)[205] == minilm.encode([texts[205]])[0]).all()


def test_text_past_the_window_counts(minilm):
    start, end = "The wallet was left on a bench. " * 80, "He fired a gun. " * 60
    plain, longer, gun = text.embed(minilm, [start, start + end, "He fired a gun."])
    assert longer @ gun > plain @ gun + 0.15


def test_only_the_default_model_may_be_missing(tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")

    def offline():
        raise InputError("Couldn't download")

    monkeypatch.setattr(text, "fetch_model", offline)
    model, reason = find_model("")
    assert model is None
    assert "casebrief fetch model" in reason
    with pytest.raises(InputError, match="needs tokenizer.json"):
        find_model(tmp_path)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(InputError, match="doesn't run as a text model"):
        find_model(tmp_path)


def test_without_onnxruntime_one_message_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert find_model("") == (None, text.NO_ONNX)
    with pytest.raises(InputError, match="pip install onnxruntime"):
        load_model()
