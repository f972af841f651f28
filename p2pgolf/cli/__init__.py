"""Commands and options, and failures turned into advice."""
