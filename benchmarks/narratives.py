"""The narratives study: narratives.py [peer ranking stock search scale word2vec]

`whole`, which takes several minutes, renders a report on the long narratives.
"""

import csv
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from inputs import campus_like
from timing import DATA, ROOT, SCRIPTS, run, show_ratios, timed

from analysis import narratives
from analysis.text import nearest, vectorize
from analysis.text.words import has_meaning, stem

CAMPUS = DATA / "narratives" / "campus_incidents.csv.gz"
PEER_SAMPLE, NARRATIVES, WORDS, RARE_WORDS = 600, 200_000, 500, 60_000


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, which also holds an empty result cache."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CASEBRIEF_CACHE"] = folder
        yield Path(folder)


def peer() -> None:
    """Both sides get the same word vectors. Only we are timed on tokenising and reading them."""
    from gensim.models import KeyedVectors

    texts, dictionary = narratives.load(CAMPUS).texts, narratives.read_dictionary()
    with scratch():
        terms = narratives.keyword_vectors(texts, dictionary, None).terms
    words = [name for name in terms.names if " " not in name and has_meaning(name)]
    words = [word.replace(" ", "_") for word in dict.fromkeys(words + dictionary.spellings)]
    vectors = narratives.load_model().encode([word.replace("_", " ") for word in words])
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(words, vectors)
    keywords = [(each, stem(each), each.replace(" ", "_")) for each in dictionary.spellings]

    def loop(row: int) -> np.ndarray:
        vector = np.zeros(len(keywords))
        own = [(terms.names[at], terms.stems[at]) for at in terms.of(row)]
        for span in dictionary.spans:
            given = []
            for term, root in own:
                scores = [
                    1 + (term == word) if root == base
                    else keyed.similarity(term, key) if term in keyed else 0
                    for word, base, key in keywords[span]
                ]  # fmt: skip
                given.append((-min(max(scores), 1), span.start + int(np.argmax(scores))))
            for score, slot in sorted(given)[:5]:
                vector[slot] = max(vector[slot], -score)
        return vector

    sample = np.random.default_rng(0).choice(len(texts), PEER_SAMPLE, replace=False)
    theirs, ours = [], []
    slow = timed(lambda: theirs.extend(map(loop, sample))).wall * len(texts) / PEER_SAMPLE
    with scratch() as folder:
        keyed.save_word2vec_format(folder / "vectors.bin", binary=True)
        model = narratives.load_model(folder / "vectors.bin")
        fast = timed(lambda: ours.append(narratives.keyword_vectors(texts, dictionary, model)))
    name = f"gensim loop, scaled from {PEER_SAMPLE} narratives,"
    show_ratios(f"Keyword vectors, {len(texts):,} narratives", fast.wall, {name: slow})
    print(f"  largest difference: {np.abs(ours[0].vectors[sample] - theirs).max():.1e}")


def ranking() -> None:
    """The weights were chosen on the 20 commonest labels, so the next 20 are a fairer test."""
    with scratch():
        incidents = narratives.load(CAMPUS)
        dictionary, model = narratives.read_dictionary(), narratives.load_model()
        features = narratives.keyword_vectors(incidents.texts, dictionary, model)
        index = narratives.build_index(incidents, features)
        labels = incidents.rows["label"]
        common = incidents.firsts["label"].value_counts().index[:20]
        for title in ("the 20 commonest labels", "the next 20"):
            compared = narratives.compare(index, ks=[])
            each = (f"{name} {value:.3f}" for name, value in compared.methods["precision"].items())
            print(f"Precision at 10, {title} ({compared.texts:,} texts): {', '.join(each)}")
            rest = incidents.rows.assign(label=labels.mask(labels.isin(common)))
            index = replace(index, incidents=replace(incidents, rows=rest))


def index_of(table: pd.DataFrame) -> narratives.Index:
    incidents, model = narratives.load(table), narratives.load_model()
    features = narratives.keyword_vectors(incidents.texts, narratives.read_dictionary(), model)
    return narratives.build_index(incidents, features)


def precision_of(index: narratives.Index) -> float:
    return narratives.compare(index, ks=[]).methods.at["default ranking", "precision"]


def stock(habit: str = "fixed") -> None:
    """Each distinct entry of the campus log, inside one of a dozen authors' stock sentences."""
    sys.path.append(str(ROOT))
    from benchmarks.worlds.narratives import wrap

    incidents = narratives.load(CAMPUS)
    authors = np.random.default_rng(1).integers(12, size=len(incidents.texts))
    with scratch():
        index = index_of(incidents.firsts.assign(text=wrap(incidents.texts, authors, 1, habit)))
        print(f"Precision at 10 inside 12 templates ({habit}): {precision_of(index):.3f}")


def search(rows: int = 100_000) -> None:
    """The search by sketches, against scoring every pair for a sample of the rows."""
    with scratch():
        vectors = vectorize(
            campus_like(rows)["comments"].drop_duplicates(), narratives.load_model()
        )
    sample, found = np.arange(0, len(vectors), 50), []
    ours = timed(lambda: found.append(nearest(vectors, 10)[1][sample]))
    plain = timed(lambda: found.append(nearest(vectors, 11, vectors[sample])[1][:, 1:]))
    name = f"every pair, scaled from {len(sample):,} texts,"
    show_ratios(f"Ten nearest of {len(vectors):,} texts", ours.wall, {name: 50 * plain.wall})
    print(f"  share of the exact ten found: {(found[0] >= found[1][:, -1:] - 2e-5).mean():.4f}")


def write_large_corpus(path: Path) -> None:
    """Campus entries strung together, with one word in ten from a long tail of made-up ones."""
    random = np.random.default_rng(0)
    entries = [text.split() for text in narratives.load(CAMPUS).texts]
    letters = random.choice(list("abcdefghiklmnoprstuvw"), (RARE_WORDS, 7))
    rare = ["".join(word) for word in letters]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        for number in range(NARRATIVES):
            words = []
            for at in random.integers(len(entries), size=50).tolist():
                words += entries[at]
            tail = (RARE_WORDS ** random.random(WORDS // 10)).astype(int).tolist()
            words[:WORDS:10] = [rare[at] for at in tail]
            writer.writerow([number, text := " ".join(words[:WORDS])])
        writer.writerow(["a copy", text])


def measure(title: str, *command: object) -> None:
    print(f"{title}: {run(*command)}", flush=True)


def scale(whole: bool = False) -> None:
    with scratch() as folder:
        write_large_corpus(path := folder / "large.csv")
        size = f"{NARRATIVES:,} narratives of {WORDS} words"
        if whole:
            command = ["render", "narratives", "-P", f"data:{path}", "--out", folder]
            return measure(f"The whole report, {size}", SCRIPTS / "casebrief", *command)
        code = (
            "import sys; from analysis.narratives import *; "
            "keyword_vectors(load(sys.argv[1]).texts, read_dictionary(), load_model())"
        )
        return measure(f"Keyword vectors from a CSV of {size}", sys.executable, "-c", code, path)


def word2vec() -> None:
    """A file with a tenth of GoogleNews's 3 million words, and its 300 dimensions."""
    from gensim.models import KeyedVectors

    vector = np.ones(300, "<f4").tobytes()
    with scratch() as folder:
        with (path := folder / "vectors.bin").open("wb") as file:
            file.write(b"300000 300\n")
            file.writelines(b"word%d %b\n" % (number, vector) for number in range(300_000))
        wanted = [f"word{number}" for number in range(0, 300_000, 30)]
        ours = timed(lambda: narratives.load_model(path).encode(wanted))
        theirs = timed(lambda: KeyedVectors.load_word2vec_format(path, binary=True)[wanted])
    show_ratios("10,000 words from a 360 MB word2vec file", ours.wall, {"gensim": theirs.wall})


if __name__ == "__main__":
    usual = {part.__name__: part for part in (peer, ranking, stock, search, scale, word2vec)}
    parts = usual | {"whole": lambda: scale(whole=True)}
    for name in sys.argv[1:] or usual:
        parts[name]()
