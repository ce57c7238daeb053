"""A failure as a script for a real EVM. Exported tests and confirmations both follow it."""
