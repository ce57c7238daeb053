"""The cheatcodes of forge and halmos. One that is missing here cuts the path, and none touches the host."""
