"""Colours, glyphs and styled lines."""
