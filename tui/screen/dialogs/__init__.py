"""Screens that open over the debugger."""
