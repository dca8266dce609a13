import functools
import operator
import os
import re
import shutil
import stat
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from analysis.models import Forest
from analysis.runtime import cache
from analysis.runtime.fingerprint import fingerprint, is_keyable
from analysis.runtime.paths import PACKAGE, cache_dir


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEBRIEF_CACHE", str(tmp_path / "cache"))


@cache.cached
def fresh_token(_argument, size=8):
    return os.urandom(size)


def entries():
    return list(cache_dir("results").glob("*.result"))


def test_one_changed_cell_is_recomputed_and_an_equal_copy_is_not():
    frame = pd.DataFrame({"a": np.arange(5000.0), "b": ["x"] * 5000})
    first = fresh_token(frame)
    assert fresh_token(pd.concat([frame[:7], frame[7:]])) == first
    for column, value in {"a": -1.0, "b": "y"}.items():
        edited = frame.copy()
        edited.loc[2500, column] = value
        assert fresh_token(edited) != first


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b[:-5] + b"x" + b[-4:], lambda b: b""]
)
def test_a_damaged_entry_is_recomputed(damage):
    first = fresh_token(1)
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    second = fresh_token(1)
    assert second != first and len(second) == 8 and fresh_token(1) == second


def test_the_cache_is_private_bounded_and_can_be_cleared(monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 10_000)
    for number in range(10):
        last = fresh_token(number, 3000)
    assert sum(entry.stat().st_size for entry in entries()) <= 10_000
    assert fresh_token(9, 3000) == last
    assert os.name == "nt" or stat.S_IMODE(cache_dir("results").stat().st_mode) == 0o700
    assert cache.clear_cache() > 0 and not entries()


def test_what_cannot_be_hashed_is_computed_each_time():
    generator = (n for n in range(3))
    assert fresh_token(generator) != fresh_token(generator)


def test_a_cache_that_cannot_be_written_fails_nothing(tmp_path):
    (tmp_path / "cache").write_text("a file in its place")
    assert fresh_token(1) != fresh_token(1)


class Mine(LogisticRegression):
    pass


def step(function):
    return make_pipeline(FunctionTransformer(function), LogisticRegression())


def test_a_users_code_has_no_key_however_it_gets_in(monkeypatch):
    @functools.wraps(np.log1p)
    def disguised(X):
        return X

    functions = [lambda X: X, entries, functools.cache(entries), fresh_token, disguised, eval]
    functions += [functools.partial(entries), np.vectorize(entries), np.frompyfunc(entries, 1, 1)]
    functions += [pd.read_csv, np.loadtxt, operator.methodcaller("eval", "@x"), Mine().predict]
    functions += [functools.partial(pd.DataFrame.eval, expr="a ** @x"), pd.DataFrame().eval]
    models = [Mine(), *map(step, functions), GridSearchCV(Forest(), {}, cv=KFold(shuffle=True))]
    models += [GridSearchCV(Forest(), {}, scoring=entries), pd.Series([Mine()]), {Mine()}, os]
    models += [type(Forest)("Made", (Forest,), {"__module__": "abc", "power": 2})()]
    assert [model for model in models if is_keyable(model)] == []
    monkeypatch.setattr(LogisticRegression, "predict_proba", lambda self, X: X)
    assert not is_keyable(LogisticRegression())


def test_library_estimators_are_keyed_on_their_parameters():
    def models():
        encoder = make_column_transformer((OneHotEncoder(), make_column_selector("a")))
        search = [
            GridSearchCV(Forest(), {}, cv=KFold(n, shuffle=True, random_state=1)) for n in (2, 3)
        ]
        simple = [LogisticRegression(), LogisticRegression(C=2), Forest(), SelectKBest()]
        return [*simple, step(np.log1p), step(np.sqrt), encoder, *search]

    keys = list(map(fingerprint, models()))
    assert keys == list(map(fingerprint, models())) and len(set(keys)) == len(keys)


def test_everyday_data_is_keyed_on_its_values():
    def values(n):
        days = pd.date_range("2020-01-01", periods=n, tz="America/New_York")
        frame = pd.DataFrame({"a": days, "b": pd.Categorical(["x"] * n), "c": pd.array([1] * n)})
        times = [days[-1], days[-1].date(), days[-1] - days[0]]
        plain = [Fraction(n, 7), Counter("a" * n), Path(str(n)), re.compile("a" * n)]
        return [
            frame,
            frame.set_index(["b", "c"]),
            *times,
            np.float32(n),
            range(n),
            (pd.NA, n),
            *plain,
        ]

    keys = [fingerprint(value) for value in values(2) + values(3)]
    assert keys == [fingerprint(value) for value in values(2) + values(3)]
    assert len(set(keys)) == len(keys)


def test_a_users_cached_function_is_keyed_on_its_code_and_on_the_files_passed_in(tmp_path):
    def call(body):
        namespace = {"__name__": "__main__"}
        exec(f"import os\n{body}", namespace)
        return cache.cached(namespace["f"])(tmp_path / "a.txt")

    (tmp_path / "a.txt").write_text("1")
    body = "def f(path, n=8): return os.urandom(n + 1)"
    first = call(body)
    assert call(f"# moved\nOTHER = 1\n{body}") == first
    assert len(call(body.replace("8", "9"))) == len(call(body.replace("1", "2"))) == 10
    (tmp_path / "a.txt").write_text("2")
    assert call(body) != first


@pytest.fixture
def package(tmp_path):
    """A copy of the runtime, under a study whose cached method returns something new each time."""
    shutil.copytree(PACKAGE / "runtime", tmp_path / "analysis" / "runtime")
    for room in ("study/data", "study/methods", "study/results", "display", "models", "other"):
        (tmp_path / "analysis" / room).mkdir(parents=True)
        (tmp_path / "analysis" / room / "a.py").write_text("")
    (tmp_path / "analysis" / "__init__.py").write_text("")
    (tmp_path / "analysis/study/methods/fit.py").write_text(
        "import os\nfrom analysis.runtime.cache import cached\n"
        "@cached\ndef fit(): return os.urandom(8).hex()"
    )

    def printed(script="print(fit())"):
        command = [sys.executable, "-c", f"from analysis.study.methods.fit import fit\n{script}"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    return printed


def test_an_edit_refits_exactly_the_methods_that_can_import_it(package, tmp_path):
    first = package()
    for room in ("study/results", "display", "other"):
        (tmp_path / "analysis" / room / "a.py").write_text("# edited")
    seen = [package()]
    assert seen == [first]
    for room in ("study/data", "study/methods", "models"):
        (tmp_path / "analysis" / room / "a.py").write_text("# edited")
        assert (now := package()) not in seen
        seen.append(now)


def test_code_that_was_edited_after_it_was_loaded_stores_nothing(package):
    edit = "import time; time.sleep(0.05); open('analysis/models/a.py', 'w').write('# edited')"
    assert package(f"{edit}\nprint(fit())") != package()
