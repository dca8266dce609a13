"""Mining and testing rules."""
