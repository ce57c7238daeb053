"""The exit statuses that every command shares."""

from __future__ import annotations

BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141
