"""Hard queries as easier ones."""
