"""Find a contest file, and check every key in it."""

import math
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import yaml

from analysis.runtime.errors import InputError, did_you_mean
from analysis.runtime.paths import SHIPPED, existing_file, project_root, working_dir
from analysis.submissions.contest.terms import BINARY, KINDS, Contest, Part, Score

ContestSource: TypeAlias = str | Path | Contest | None

DEFAULT_FILE = Path(__file__).with_name("linkage.yml")
USUAL_NAME, MAX_BYTES = "contest.yml", 100_000
TOP_KEYS = ("files", "title", "test", "bonus", "sections", "deduction", "problems")
SCORE_KEYS = ("metric", "column", "truth", "name")
METRIC_KEYS = {
    "log_loss": ("classes", "base_rate"),
    "cost": ("false_positive", "false_negative", "classes", "base_rate"),
    "auc": ("classes",),
    "accuracy": ("classes", "base_rate"),
    "coverage": ("level",),
}
GRADES_COLUMNS = re.compile(
    r"student|id|sections?|bonus|late|problems|roster_name|deduction|repairs|report.*|alias"
    r"|marks|total|.*_rank|(accepted|file)_\d+|same_.*|.*interval_score"
)


def find_contest_file(document: Path | None = None) -> Path | None:
    """The contest.yml beside a document or in its project; else where the user stands."""
    if document and document.parent == SHIPPED / "reports":
        return None  # A shipped report sets its own contest, wherever it is run from.
    starts = [document.parent, working_dir()] if document else [working_dir()]
    folders = (folder for start in starts for folder in (start, project_root(start)) if folder)
    return next((at / USUAL_NAME for at in folders if (at / USUAL_NAME).is_file()), None)


def read_contest(source: ContestSource = None) -> Contest:
    """Read and check a contest file.

    Parameters
    ----------
    source : path or Contest, optional
        Left out, it is the project's contest.yml, or else the crime linkage contest.

    Returns
    -------
    Contest

    Examples
    --------
    >>> [part.file_name("doe_jane") for part in read_contest().parts]
    ['doe_jane_1.csv', 'doe_jane_2.csv']
    """
    if isinstance(source, Contest):
        return source
    path = existing_file(source, "contest file") if source else find_contest_file() or DEFAULT_FILE
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES:,} bytes, too large for a contest file.")
    try:
        return _contest(path, yaml.load(path.read_bytes(), _TextLoader))
    except yaml.YAMLError as error:
        hint = 'A name that starts with { needs quotes: "{last}_{first}.csv".'
        raise InputError(f"{path.name} isn't valid YAML. {hint} {error}") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


class _TextLoader(yaml.BaseLoader):
    """Keeps the section 001 and the class No as typed, and refuses a key that stands twice."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        _refuse_repeats([key.value for key, _ in node.value], "the key")
        return mapping


def _contest(path: Path, content: Any) -> Contest:
    top = _mapping(content, "the contest", TOP_KEYS, needed=["files"])
    files = _list(top["files"], "files")
    parts = tuple(_part(number, each) for number, each in enumerate(files, 1))
    _refuse_repeats([part.template.lower() for part in parts], "the file name")
    names = [score.name for part in parts for score in part.scores]
    _refuse_repeats(names, "the score", " Give each its own `name`.")

    no_bonus = {"places": "0", "points": "0"}
    bonus = _mapping(top.get("bonus", no_bonus), "bonus", no_bonus, needed=no_bonus)
    places = _number(bonus["places"], "bonus: places")
    if places % 1:
        _refuse("bonus: places", "a whole number", bonus["places"])
    problems = _mapping(top.get("problems", {}), "problems")
    _refuse_repeats([re.sub(r"[\W_]", "", name.casefold()) for name in problems], "the problem")
    return Contest(
        path,
        parts,
        title=_text(top.get("title", "Contest"), "title"),
        places=int(places),
        points=_number(bonus["points"], "bonus: points"),
        sections=_texts(top["sections"], "sections") if top.get("sections") else (),
        deduction=_number(top.get("deduction", "0"), "deduction"),
        problems={
            _text(name, "a problem's name"): _number(points, f"problem {name}")
            for name, points in problems.items()
        },
        test=_text(top["test"], "test") if "test" in top else "",
    )


def _part(number: int, content: Any) -> Part:
    where, keys = f"file {number}", ("name", "scores")
    entry = _mapping(content, where, keys, needed=keys)
    template = _text(entry["name"], f"{where}: name")
    fixed = template.replace("{last}", "", 1).replace("{first}", "", 1)
    names_both = "{last}" in template and "{first}" in template and "}{" not in template
    if not (names_both and re.fullmatch(r"[\w .-]*\.csv", fixed)):
        _refuse(f"{where}: name", 'like "{last}_{first}.csv", with both names', template)
    scores = _list(entry["scores"], f"{where}: scores")
    return Part(number, template, tuple(_score(each, f"a score of {where}") for each in scores))


def _score(content: Any, where: str) -> Score:
    metric = _text(_mapping(content, where, needed=["metric"])["metric"], f"{where}: metric")
    if metric not in KINDS:
        raise InputError(
            f"there is no metric {metric}.{did_you_mean(metric, KINDS)} "
            f"The metrics are: {', '.join(KINDS)}."
        )
    where = f"the score {metric}"
    needed = {"coverage": ["level"], "cost": ["false_positive", "false_negative"]}.get(metric, [])
    entry = _mapping(content, where, SCORE_KEYS + METRIC_KEYS.get(metric, ()), ["column", *needed])

    columns = _texts(entry["column"], f"{where}: column")
    if len(columns) != (2 if metric == "coverage" else 1):
        wanted = "two names, such as [lower, upper]" if metric == "coverage" else "one name"
        _refuse(f"{where}: column", wanted, entry["column"])
    if any(re.search('[,;"\t]', column) for column in columns):
        _refuse(f"{where}: column", "a name without commas or quotes", entry["column"])
    classes = _texts(entry.get("classes", list(BINARY)), f"{where}: classes")
    if len(classes) < 2 or (len(classes) > 2 and metric != "accuracy"):
        _refuse(f"{where}: classes", "two classes, with the positive one last", entry["classes"])
    name = _text(entry.get("name", metric), f"{where}: name")
    if GRADES_COLUMNS.fullmatch(name):
        _refuse(f"{where}: name", "a name that grades.csv doesn't use already", name)

    amounts = {}
    for key in entry.keys() & {"level", "base_rate", "false_positive", "false_negative"}:
        amounts[key] = _number(entry[key], f"{where}: {key}")
        is_share = key in ("level", "base_rate")
        if amounts[key] == 0 or (is_share and amounts[key] >= 1):
            _refuse(f"{where}: {key}", "between 0 and 1" if is_share else "above 0", entry[key])
    truth = _text(entry.get("truth", "y"), f"{where}: truth")
    return Score(metric, name, columns, truth, classes=classes, **amounts)


def _mapping(
    value: Any, where: str, keys: Collection[str] | None = None, needed: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        _refuse(where, "a mapping of `key: value`", value)
    for key in value:
        if keys is not None and key not in keys:
            raise InputError(
                f"{where} has an unknown key, {key}.{did_you_mean(key, keys)} "
                f"Its keys are: {', '.join(keys)}."
            )
    if missing := [key for key in needed if key not in value]:
        raise InputError(f"{where} needs {' and '.join(f'`{key}`' for key in missing)}.")
    return value


def _list(value: Any, where: str) -> list[Any]:
    if not isinstance(value, list) or not value:
        _refuse(where, "a list", value)
    return value


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str) or not value.strip():
        _refuse(where, "text", value)
    return value.strip()


def _texts(value: Any, where: str) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else _list(value, where)
    texts = tuple(_text(item, where) for item in items)
    _refuse_repeats(texts, f"{where}:")
    return texts


def _number(value: Any, where: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number < math.inf:
        _refuse(where, "a number, 0 or more", value)
    return number


def _refuse(where: str, wanted: str, value: Any) -> NoReturn:
    found = repr(value[:60]) if isinstance(value, str) else f"this {type(value).__name__}"
    raise InputError(f"{where} must be {wanted}, not {found if value else 'empty'}.")


def _refuse_repeats(items: Collection[str], what: str, remedy: str = "") -> None:
    if repeated := [item for item, times in Counter(items).items() if times > 1]:
        raise InputError(f"{what} {repeated[0]} stands twice.{remedy}")
