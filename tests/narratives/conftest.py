import pandas as pd
import pytest

from analysis import narratives


@pytest.fixture(scope="session")
def minilm():
    pytest.importorskip("onnxruntime")
    return narratives.load_model()


@pytest.fixture(scope="session")
def campus(real_data):
    return real_data / "narratives" / "campus_incidents.csv.gz"


@pytest.fixture(scope="session")
def index_of():
    """Makes an index from texts and any other columns. The ids count from 0."""

    def build(texts, model=None, **columns):
        table = pd.DataFrame({"id": range(len(texts)), "text": list(texts)} | columns)
        incidents, dictionary = narratives.load(table), narratives.read_dictionary()
        features = narratives.keyword_vectors(incidents.texts, dictionary, model)
        return narratives.build_index(incidents, features)

    return build
