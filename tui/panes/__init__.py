"""The panes of the main screen. Each draws plain data and decides nothing."""
