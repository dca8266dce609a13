"""Reads a table of areas, audits it, and settles which columns are predictors."""
