"""Rules as prose, tables and plots, and as the command's listing."""
