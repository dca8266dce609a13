"""Reading, cleaning and simulating crimes and their offenders."""
