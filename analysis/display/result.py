"""What every result of a study can do, and how one says that it has nothing to show."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from analysis.display.plot import Plot
from analysis.display.table import Table
from analysis.display.text import Prose, prose


class Result(ABC):
    """A study's frozen result. At the end of a cell it shows its summary, table and plot.

    A result whose data allows no table or no plot returns `Unavailable` in its place.
    """

    @abstractmethod
    def summary(self) -> Prose:
        """The finding, in a sentence or a few."""

    @abstractmethod
    def table(self) -> "Table | Unavailable":
        """The numbers behind the finding. Its `frame` is a DataFrame."""

    @abstractmethod
    def plot(self) -> "Plot | Unavailable":
        """The finding as a picture."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Every number that the summary states, by name, for the report's JSON."""

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self.summary(), *filter(None, [self.table(), self.plot()]))


@dataclass(frozen=True)
class Unavailable(Result):
    """Takes the place of a result, a table or a plot that the data doesn't allow.

    It is false, so `paragraphs` passes over it. Its summary gives the reason.

    Parameters
    ----------
    because : str
        The end of the sentence "... is not available, because ...", as plain text.
    what : str
        That sentence's subject.

    Examples
    --------
    >>> Unavailable("the file has no dates", what="The trend").figures()
    {'available': False, 'because': 'the file has no dates'}
    """

    because: str
    what: str = "This"

    def __bool__(self) -> bool:
        return False

    def summary(self) -> Prose:
        """The reason, as a sentence."""
        return prose("{what} is not available, because {why}.", what=self.what, why=self.because)

    def table(self, *_: Any, **__: Any) -> "Unavailable":
        """Nothing, for the same reason."""
        return self

    def plot(self, *_: Any, **__: Any) -> "Unavailable":
        """Nothing, for the same reason."""
        return self

    def figures(self, *_: Any, **__: Any) -> dict[str, Any]:
        """The reason, for the JSON."""
        return {"available": False, "because": self.because}
