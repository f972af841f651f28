"""Dishonest peers, for `scripts/cheat`, the simulator, the vectors and the tests."""
