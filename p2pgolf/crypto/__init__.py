"""Mental poker: a deck that peers shuffle and open together. Knows nothing of golf."""
