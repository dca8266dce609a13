"""What a report shows: prose, tables, plots and figures."""
