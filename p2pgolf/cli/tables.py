"""The `tables` command."""

import json

import click
import trio

from p2pgolf.cli.options import interface_option, json_option, seconds
from p2pgolf.node.finding import find_tables
from p2pgolf.session.events import Update
from p2pgolf.terminal import for_stdout
from p2pgolf.ui.jsonlines import as_object
from p2pgolf.ui.narrator import address_of, describe_table


@click.command()
@click.option(
    "--wait",
    metavar="SECONDS",
    default=2.0,
    type=str,
    callback=seconds,
    help="How long to look; by default 2.",
)
@interface_option
@json_option
def tables(wait: float, interface: str | None, as_json: bool) -> None:
    """List the live tables on this network."""
    for table in trio.run(find_tables, interface, wait):
        if as_json:
            print(json.dumps(as_object(Update(table))))
        else:
            print(for_stdout(f"{describe_table(table)}, at {address_of(table)}"))
