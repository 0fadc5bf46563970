"""Running notebooks with a reader's values, and keeping what comes out."""
