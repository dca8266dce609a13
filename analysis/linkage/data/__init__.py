"""Reading, checking and simulating pairs of crimes."""
