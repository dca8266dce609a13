"""The findings as prose, tables, plots and figures."""
