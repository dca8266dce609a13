"""Pretrained text vectors: the default model, a model folder or a word2vec file."""

from collections.abc import Sequence
from importlib import import_module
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
OFFLINE = "It couldn't be downloaded; `casebrief fetch model` says where to get it."
NO_ONNX = (
    "The model needs onnxruntime, which isn't installed or doesn't load here. Run "
    "`pip install onnxruntime`. If it has no build for this computer and Python, use an older "
    "Python, or give a word2vec file with `-P model:FILE`."
)


def can_run_onnx() -> bool:
    # On Windows it installs, but fails to load without the Visual C++ runtime.
    try:
        import_module("onnxruntime")
    except ImportError:
        return False
    return True


def load_model(source: str | Path = "") -> TextModel:
    """Load a pretrained model of words or sentences.

    Parameters
    ----------
    source : path, optional
        A folder with an ONNX model, or a word2vec file. Left out: all-MiniLM-L6-v2.

    Returns
    -------
    TextModel
    """
    folder = working_dir() / Path(source).expanduser()
    if source and not folder.is_dir():
        path = existing_file(source, "model")
        return Word2Vec(path.name, path, file_digest(path))
    if not can_run_onnx():
        raise InputError(NO_ONNX)
    if source:
        return SentenceModel.in_folder(folder.resolve()).checked()
    return SentenceModel.in_folder(fetch_model()[0].parent)


def find_model(source: str | Path = "") -> tuple[TextModel | None, str]:
    """Like `load_model`, but the default model may be missing.

    Parameters
    ----------
    source : path, optional
        As for `load_model`, or "none".

    Returns
    -------
    model : TextModel or None
    reason : str
        Why there is none, and what to do.
    """
    if str(source).lower() == "none":
        return None, "It was turned off."
    try:
        return load_model(source), ""
    except InputError:
        if source:
            raise
        return None, OFFLINE if can_run_onnx() else NO_ONNX


@cached
def embed(model: TextModel, texts: Sequence[str]) -> np.ndarray:
    """A vector of length 1 for each text, or of zeros where the model has none."""
    return unit_rows(model.encode(texts))
