"""The ``topk`` command, and all that runs, builds and serves the book."""
