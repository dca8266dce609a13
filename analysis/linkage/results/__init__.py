"""Prose, tables and plots of what the methods return."""
