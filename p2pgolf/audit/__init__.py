"""Checking, replaying and testing records, offline. `reports/` puts the results into words."""
