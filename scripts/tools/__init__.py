"""The scripts that need only one module each, and the pseudo-terminal that some of them use."""
