"""The game of Six-Card Golf. Knows nothing of keys or peers."""
