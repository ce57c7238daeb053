"""Types for what has no annotation: from stub files, records, docstrings, callers and use."""
