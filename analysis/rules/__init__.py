"""Association rules: which weekdays, periods, offences and places go together?

Names load on first use, so that the `rules` command starts without pandas and matplotlib.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "apriori_levels": "results.apriori",
    "compare_parts": "results.parts",
    "describe": "results.overview",
    "discover": "results.discovery",
    "find_data": "results.opening",
    "from_lists": "data.baskets",
    "header": "results.opening",
    "load": "data.reading",
    "mine": "methods.itemsets",
    "over_years": "results.parts",
    "place_periods": "results.places",
    "rule_network": "results.network",
    "simulate": "data.sample",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
