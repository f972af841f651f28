"""Six-Card Golf on a local network, with no server and a provably fair shuffle."""

__version__ = "1.0.0"
