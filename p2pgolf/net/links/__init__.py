"""Opens, authenticates and keeps up the TLS connections between peers."""
