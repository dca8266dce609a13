"""Quarto runs this after a render has succeeded, to put each report's files beside its pages."""

from analysis.runtime.staging import collect_after_render

collect_after_render()
