"""Text analysis, models, the vector index, ranking and confidence."""
