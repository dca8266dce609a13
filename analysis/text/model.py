"""Pretrained text vectors: the default model, a model folder or a word2vec file."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import numpy as np

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import file_digest
from analysis.runtime.paths import existing_file, working_dir
from analysis.tables.downloads import fetch_model
from analysis.text.sentences import SentenceModel
from analysis.text.vectors import unit_rows
from analysis.text.word2vec import Word2Vec

TextModel: TypeAlias = SentenceModel | Word2Vec
NO_ONNX = "The model needs onnxruntime, which isn't installed. Install it, or use Python 3.14."


def can_run_onnx() -> bool:
    return find_spec("onnxruntime") is not None


def load_model(source: str | Path = "") -> TextModel:
    """The model in a folder or a word2vec file. Left out: all-MiniLM-L6-v2, downloaded once."""
    folder = working_dir() / Path(source).expanduser()
    if not source or folder.is_dir():
        if not can_run_onnx():
            raise InputError(NO_ONNX)
        return SentenceModel.in_folder(folder.resolve() if source else fetch_model()[0].parent)
    path = existing_file(source, "model")
    return Word2Vec(path.name, path, file_digest(path))


def find_model(source: str | Path = "") -> tuple[TextModel | None, str]:
    """The model, or None and the reason. Only the default model may be missing."""
    if str(source).lower() == "none":
        return None, "It was turned off."
    try:
        return load_model(source), ""
    except InputError:
        if source:
            raise
        offline = "It couldn't be downloaded; `casebrief fetch model` says where to get it."
        return None, offline if can_run_onnx() else NO_ONNX


@cached
def embed(model: TextModel, texts: Sequence[str]) -> np.ndarray:
    """A vector of length 1 for each text, or of zeros where the model has none."""
    return unit_rows(model.encode(texts))
