"""Checking, replaying and testing records, offline."""
