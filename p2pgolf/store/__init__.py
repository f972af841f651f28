"""What is kept on disk: journals, records, the history and settings."""
