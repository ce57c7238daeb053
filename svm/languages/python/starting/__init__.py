"""From a call that really ran, in a test or a script, to a state that the debugger can open."""
