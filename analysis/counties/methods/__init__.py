"""The statistics: a checked table in, numbers out."""
