"""Makes the test vectors in protocol/vectors."""
