"""Estimators, resampling and metrics for any table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.models.additive import AdditiveLogistic
    from analysis.models.forest import Forest, ForestRegressor
    from analysis.models.penalized import PenalizedLinear, PenalizedLogistic

__all__ = ["AdditiveLogistic", "Forest", "ForestRegressor", "PenalizedLinear", "PenalizedLogistic"]

_MODULES = {
    "AdditiveLogistic": "additive",
    "Forest": "forest",
    "ForestRegressor": "forest",
    "PenalizedLinear": "penalized",
    "PenalizedLogistic": "penalized",
}


def __getattr__(name: str) -> Any:
    """An estimator loads scikit-learn, which those who need only folds or metrics can skip."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
