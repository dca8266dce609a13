"""Page 1: the findings in plain words, and the one picture."""

from dataclasses import dataclass
from typing import Any

from analysis.display import Plot, Prose, Result, Table, Unavailable, bullets, count, listing, prose
from analysis.narratives.methods.precision import CHANCE, DEFAULT
from analysis.narratives.methods.ranking import MATCHES
from analysis.narratives.results.bars import bar_chart
from analysis.narratives.results.comparison import Comparison
from analysis.narratives.results.groups import Groups
from analysis.narratives.results.index import Index
from analysis.narratives.results.matches import Matches
from analysis.narratives.results.profiles import Profiles

MOST_CATEGORIES = 3


@dataclass(frozen=True, eq=False)
class Findings(Result):
    """The other results in a few plain sentences.

    Parameters
    ----------
    index : Index
    groups : Groups
    profiles : Profiles
    comparison : Comparison
    asked : list of Matches
        The searches that the reader asked for.
    """

    index: Index
    groups: Groups
    profiles: Profiles
    comparison: Comparison
    asked: list[Matches]

    def summary(self) -> Prose:
        """A list of the findings."""
        searches = [matches.summary() for matches in self.asked]
        general = [self.groups.summary(), self._topics(), self._check(), self.index.stock_summary()]
        return bullets(filter(None, searches + general))

    def table(self) -> Table:
        """The groups."""
        return self.groups.table()

    def plot(self) -> Plot | Unavailable:
        """The size of each group."""
        if len(self.groups.names) < 2:
            return Unavailable("there are too few different narratives", what="The plot")
        sizes = self.groups.groups["incidents"].rename(self.groups.names)
        caption = "What the narratives tell of. Each group is named by the terms that set it apart."
        return bar_chart(sizes, caption, "Incidents", "Group")

    def figures(self) -> dict[str, Any]:
        """The figures of the index, the groups, the profiles and the comparison."""
        parts = self.index, self.groups, self.profiles, self.comparison
        return {name: value for part in parts for name, value in part.figures().items()}

    def _topics(self) -> Prose:
        shares = self.profiles.shares.iloc[0].nlargest(MOST_CATEGORIES)
        named = [prose("**{name}** ({share:.0%})", name=n, share=s) for n, s in shares.items() if s]
        if not named:
            return self.profiles.summary()
        template = "Of the dictionary's topics, the incidents most often mention {topics}."
        return prose(template, topics=listing(named))

    def _check(self) -> Prose:
        if self.comparison.methods.empty:
            return prose("The matches can't be checked: too few narratives have offence types.")
        alike = MATCHES * self.comparison.methods["precision"]
        beats_chance = self.comparison.beats_chance
        return prose(
            "The matches {verdict}. Of the ten narratives nearest to one, **{found:.1f}** on "
            "average are of its offence type, against {chance:.1f} by chance (among {texts}).",
            verdict="beat chance" if beats_chance else "are not shown to beat chance",
            found=alike[DEFAULT],
            chance=alike[CHANCE],
            texts=count(self.comparison.texts, "narrative"),
        )
