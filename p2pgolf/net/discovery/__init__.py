"""Announces our table on the local network, and finds the tables of others."""
