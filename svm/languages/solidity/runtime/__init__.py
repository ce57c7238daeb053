"""What lowered code runs: checked arithmetic, storage, memory and the world outside the contract."""
