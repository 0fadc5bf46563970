"""The top K of a reader's own comparisons: a file, then counts, then verdicts and an order."""
