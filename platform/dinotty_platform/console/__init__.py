"""The terminal that the user ran a command in."""
