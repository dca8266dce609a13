"""Read narratives into one record an incident, or make some up."""
