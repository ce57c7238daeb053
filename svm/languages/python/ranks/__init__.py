"""How much a failure says about the program: the ranks of docs/commands.md."""
