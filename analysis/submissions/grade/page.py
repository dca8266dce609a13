"""The leaderboard as a Quarto document with no cells: the grader's own, or one to post."""

import pandas as pd

from analysis.display import Prose, Table, bullets, count, listing, paragraphs, prose
from analysis.display.fonts import drawable
from analysis.submissions.grade.grades import Grades, display_names
from analysis.submissions.grade.long_tables import LongTable
from analysis.submissions.grade.metrics import METRICS
from analysis.submissions.grade.resampling import SAMPLES
from analysis.submissions.grade.scoring import NOTHING

LARGE_CLASS = 50
FILES_RULE = Prose(
    "**Files.** A file is scored if `casebrief check` would accept it, once the marks that Canvas "
    "and browsers add are taken off its name. The latest counts, by Canvas's file id and then by "
    "those marks, never by file time. A late file is ranked like any other."
)
SECTIONS_RULE = Prose(
    "**Sections.** A student in several is ranked in the one that the contest lists, or else in "
    "the largest. Someone whom the roster doesn't place is scored but not ranked."
)
COPIES_RULE = Prose(
    "**Copies.** Predictions are flagged if they are another student's exactly, rounded, or with "
    "slight random noise. The flag can't show who copied, or that anyone did: the same code and "
    "seed give the same numbers, as does a model with nothing to tune. Nor does its absence clear "
    "anyone: shared code run with another seed, a blend and heavy noise all pass. Labels are never "
    "compared, because good models agree on them."
)


def leaderboard_page(grades: Grades, lenient: bool, aliases: list[str] | None = None) -> str:
    """With `aliases`, it names no student and flags nothing."""
    posted = aliases is not None
    names = pd.Series(aliases if posted else drawable(display_names(grades.rows)))
    parts: list[object] = [
        prose("::: byline\n**{title}**\n:::", title=drawable([grades.contest.title])[0]),
        _overview(grades),
    ]
    if grades.contest.points:
        parts += [Prose("# Bonus points"), _bonus_table(grades, names)]
    for board in grades.boards.values():
        shown = board.under(names) if posted else board
        parts += [prose("# {score}", score=board.heading), shown.summary(), shown.plot()]
        parts += shown.tables()
    if not posted:
        parts += [Prose("# To look at"), *_problems(grades, names), _chosen_sections(grades)]
    parts += [Prose("# The rules used"), bullets(_rules(grades, lenient, posted))]
    if len(grades.rows) > LARGE_CLASS:
        parts = [LongTable.of(part) if isinstance(part, Table) else part for part in parts]
    title = "Leaderboard" if posted else "Leaderboard: the grader's copy"
    return f'---\ntitle: "{title}"\n---\n\n{paragraphs(*parts)}\n'


def _overview(grades: Grades) -> Prose:
    rows, parts = grades.rows, grades.contest.parts
    accepted = rows[[f"accepted_{part.number}" for part in parts]].all(axis=1)
    return prose(
        "Of {students}, **{accepted} had {files} accepted**. {bonus} The test set has {rows}.",
        students=count(len(rows), "student"),
        accepted=int(accepted.sum()),
        files={1: "their file", 2: "both files"}.get(len(parts), "every file"),
        bonus=f"The bonus goes to {(rows['bonus'] > 0).sum():,}." * bool(grades.contest.points),
        rows=count(grades.test_rows, "row"),
    )


def _bonus_table(grades: Grades, names: pd.Series) -> Table:
    rows = grades.rows
    places = {
        f"Place by {each.label}": rows[f"{name}_rank"] for name, each in grades.boards.items()
    }
    frame = pd.DataFrame(
        {"Section": drawable(rows["section"]), "Student": names, **places, "Bonus": rows["bonus"]}
    )
    winners = frame[frame["Bonus"] > 0].sort_values(["Section", *places, "Student"])
    return Table(winners, "Who earns the bonus.", {"Bonus": "g"})


def _problems(grades: Grades, names: pd.Series) -> list[object]:
    said = grades.rows["problems"]
    absent = said == NOTHING
    if "report_flags" in grades.rows:
        said = (said + " " + grades.rows["report_flags"]).str.strip()
    listed = (said != "") & ~absent
    frame = pd.DataFrame({"Student": names, "Problem": drawable(said)})[listed]
    return [
        prose("There is something to look at for {some}.", some=count(len(frame), "student")),
        *drawable(grades.notes),
        absent.any()
        and prose(
            "On the roster, with nothing handed in: {absent}.", absent=listing(names[absent])
        ),
        listed.any() and Table(frame, "Problems found."),
    ]


def _chosen_sections(grades: Grades) -> Table | None:
    rows = grades.rows
    several = rows[(rows["sections"] != "") & (rows["sections"] != rows["section"])]
    if several.empty:
        return None
    sizes = several.groupby(["sections", "section"]).size().reset_index(name="students")
    frame = pd.DataFrame(
        {
            "On the roster": drawable(sizes["sections"]),
            "Ranked in": drawable(sizes["section"]),
            "Students": sizes["students"],
        }
    )
    return Table(frame, "Where students in several sections are ranked.")


def _rules(grades: Grades, lenient: bool, posted: bool) -> list[Prose]:
    contest = grades.contest
    rules = [
        prose(
            "**{score}** is for {columns} in {file}: {rule}.",
            score=board.heading,
            columns=listing(score.columns),
            file=part.file_name(),
            rule=METRICS[score.metric].rule.format_map(vars(score)),
        )
        for part in contest.parts
        for score in part.scores
        for board in [grades.boards[score.name]]
    ]
    repairs = prose(
        "**Repairs.** A file whose faults have one reading was repaired and scored, at a deduction "
        "of {deduction:g} for each such file.",
        deduction=contest.deduction,
    )
    bonus = prose(
        "**Bonus.** By each score, places 1 to {places} of each section earn a bonus of "
        "{points:g}. Ties share a place, and the places after a tie are skipped. Nobody earns "
        "it twice, and a freed place does not pass down.",
        places=contest.places,
        points=contest.points,
    )
    uncertainty = prose(
        "**Uncertainty.** Intervals come from {samples} bootstrap samples of the test rows, the "
        "same for everyone. A student is *clear of the next* if they are ahead in at least 97.5% "
        "of the samples; this paired comparison is sharper than whether two intervals overlap. It "
        "treats rows as independent, and it has no say in the bonus.",
        samples=SAMPLES,
    )
    rules += [FILES_RULE, *[repairs] * lenient, *[bonus] * bool(contest.points)]
    return [*rules, SECTIONS_RULE, uncertainty, *[COPIES_RULE] * (not posted)]
