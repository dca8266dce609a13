import pytest

from analysis.text import load_model


@pytest.fixture(scope="session")
def minilm():
    pytest.importorskip("onnxruntime")
    return load_model()


@pytest.fixture
def word2vec(tmp_path):
    """Makes a model from {word: vector}."""

    def write(vectors):
        lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in vectors.items()]
        header = f"{len(vectors)} {len(next(iter(vectors.values())))}"
        (tmp_path / "vectors.txt").write_text("\n".join([header, *lines]), encoding="utf-8")
        return load_model(tmp_path / "vectors.txt")

    return write
