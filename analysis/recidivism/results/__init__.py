"""Frozen results: prose, tables, plots and the figures for the JSON."""
