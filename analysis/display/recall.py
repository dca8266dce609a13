"""Show an unchanged plot from the cache, without drawing it again."""

from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

import matplotlib

from analysis.display.plot import Plot
from analysis.runtime.cache import remember
from analysis.runtime.fingerprint import NotKeyable, fingerprint
from analysis.runtime.paths import running_document

P = ParamSpec("P")
T = TypeVar("T")
Picture = tuple[str, str, str]


class _RecalledPlot(Plot):
    """Holds the picture only. Whoever asks for the figure gets it drawn, and may change it."""

    def __init__(self, draw: Callable[[], Plot], caption: str, alt: str, svg: str) -> None:
        vars(self).update(_draw=draw, _stored=svg, caption=caption, alt=alt)

    def __repr__(self) -> str:
        """IPython asks for this whenever it shows a plot, and `Plot`'s own would draw it."""
        return f"Plot({self.caption!r})"

    @cached_property
    def _drawn(self) -> Plot:
        return vars(self)["_draw"]()

    def __getattr__(self, name: str) -> Any:
        if name not in ("figure", "axes"):
            raise AttributeError(name)
        return getattr(self._drawn, name)

    @cached_property
    def svg(self) -> str:
        return self._drawn.svg if "_drawn" in vars(self) else self._stored


def _picture(plot: Plot) -> Picture:
    return plot.caption, plot.alt, plot.svg


def recalled(draw: Callable[P, T]) -> Callable[P, T]:
    """In a render, keep the picture that one of our functions draws from its arguments.

    Parameters
    ----------
    draw : callable
        A function or a method that returns a `Plot`, a list of them, or `Unavailable`. Its
        arguments are hashed each time, `self` included. If they hold a user's code, it draws.

    Returns
    -------
    callable
    """

    @wraps(draw)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        drawing: Any = partial(draw, *args, **kwargs)
        if not running_document():
            return drawing()
        style = repr([item for item in dict.items(matplotlib.rcParams) if item[0] != "backend"])
        try:
            key = fingerprint(draw, args, kwargs, style)
        except NotKeyable:
            return drawing()

        def picture() -> Picture | list[Picture] | None:
            drawn = drawing()
            if isinstance(drawn, list):
                return list(map(_picture, drawn))
            return _picture(drawn) if isinstance(drawn, Plot) else None

        def one_of_list(place: int) -> Plot:
            return drawing()[place]

        stored = remember(f"plot-{key}", picture, draw.__module__)
        if isinstance(stored, list):
            plots = [_RecalledPlot(partial(one_of_list, at), *own) for at, own in enumerate(stored)]
            return cast(T, plots)
        return cast(T, _RecalledPlot(drawing, *stored)) if stored else drawing()

    return recall
