"""What the report shows: prose, tables, plots and figures."""
