"""The heap and the operations of a running program."""
