"""The journal and finished games."""
