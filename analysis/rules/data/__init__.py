"""Reading exports and baskets, and the simulated sample."""
