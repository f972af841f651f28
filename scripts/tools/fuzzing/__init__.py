"""The fuzz targets, for `scripts/dev fuzz` and the tests."""
