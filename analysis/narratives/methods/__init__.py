"""Rank, group and score the narratives: numbers in, numbers out."""
