"""Which state runs next."""
