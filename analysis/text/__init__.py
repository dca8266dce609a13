"""Words, negation, vectors and likeness: how alike two texts are."""

from analysis.text.likeness import vectorize
from analysis.text.model import TextModel, find_model, load_model
from analysis.text.neighbours import nearest
from analysis.text.vectors import Vectors

__all__ = ["TextModel", "Vectors", "find_model", "load_model", "nearest", "vectorize"]
