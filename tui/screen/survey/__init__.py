"""What the list of functions shows, and the check that fills it in. Nothing here imports Textual."""
