"""The real interpreter's side: importing, guarding and running the analysed code."""
