"""Finds tables on the local network, and keeps an authenticated link to every other peer."""
