"""Read, clean and simulate arrest records, and pick the cohorts."""
