"""The statistics of linking crimes: numbers in, numbers out."""
