"""Network measures, models and their scores: numbers in, numbers out."""
