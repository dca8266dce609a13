"""Sentence vectors from a transformer in ONNX form, such as all-MiniLM-L6-v2."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import files_digest
from analysis.text.compiled import in_parallel

NETWORKS = ("model_quantized.onnx", "model.onnx", "onnx/model_quantized.onnx", "onnx/model.onnx")
# The longest input that the sentence-transformers models were set up for, less its two markers.
WINDOW = 254
TEXTS_A_TASK = 200


@dataclass(frozen=True)
class SentenceModel:
    name: str
    tokenizer: Path
    network: Path
    digest: str

    @property
    def files(self) -> list[Path]:
        return [self.tokenizer, self.network]

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        tokenizer = folder / "tokenizer.json"
        network = next((folder / name for name in NETWORKS if (folder / name).is_file()), None)
        if network is None or not tokenizer.is_file():
            raise InputError(
                f"The model folder {folder.name} needs tokenizer.json and one of "
                f"{', '.join(NETWORKS)}. Save the model in ONNX form there."
            )
        return cls(folder.name, tokenizer, network, files_digest([tokenizer, network]))

    def checked(self) -> Self:
        """The model, once it has read a text."""
        try:
            self.encode(["test"])
        except Exception as error:  # onnxruntime's errors share no narrower class.
            raise InputError(f"{self.name} doesn't run as a text model: {error}") from None
        return self

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's mean token vector. A long text is read whole, window by window."""
        tokenizer, session = _open(self)
        inputs = [each.name for each in session.get_inputs()]

        def read(ids: np.ndarray) -> np.ndarray:
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            return session.run(None, {name: feed[name][None] for name in inputs})[0][0].sum(axis=0)

        # A quantized network scales by the whole batch, so a text that shared one would get
        # a vector that depends on its neighbours in the file.
        def encode_one(text: str) -> np.ndarray:
            first, *ids, last = tokenizer.encode(text, padding=None, truncation=None).ids
            windows = -(-len(ids) // WINDOW) or 1
            cuts = pairwise(len(ids) * at // windows for at in range(windows + 1))
            total = sum(read(np.array([first, *ids[a:b], last], np.int64)) for a, b in cuts)
            return np.asarray(total / (len(ids) + 2 * windows))

        vectors = np.empty((len(texts), len(encode_one(""))), np.float32)

        def fill(start: int) -> None:
            for row, text in enumerate(texts[start : start + TEXTS_A_TASK], start):
                vectors[row] = encode_one(text)

        in_parallel(fill, range(0, len(texts), TEXTS_A_TASK))
        return vectors


@lru_cache(maxsize=1)
def _open(model: SentenceModel) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.network, options, ["CPUExecutionProvider"])
    return Tokenizer.from_file(model.tokenizer).compile(), session
