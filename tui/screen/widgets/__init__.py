"""What panes and dialogs are built from."""
