"""From `ast` to the IR. Each class here extends the one before: names, expressions, patterns, statements."""
