"""From Solidity text to syntax trees."""
