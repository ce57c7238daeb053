"""The register IR that every language lowers to."""
