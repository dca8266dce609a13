"""Dated, placed records from any agency: roles, times, places, events and the audit.

Studies call `records.load_records`. This file imports nothing, so that the `rules` command can use
the parts that need no pandas.
"""
