"""Lets `python -m p2pgolf` stand in for the `p2pgolf` command."""

from p2pgolf.cli import main

main()
