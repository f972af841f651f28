"""The fuzz targets, for `scripts/fuzz` and the tests."""
