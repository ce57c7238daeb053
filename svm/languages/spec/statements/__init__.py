"""Stack code as typed statements, their listing, and expressions in its syntax."""
