"""The `rules` command."""

import shutil

import click

from p2pgolf.cli.options import rule_option
from p2pgolf.rules.house import Rule, Rules
from p2pgolf.text import wrap
from p2pgolf.ui.howto import SHORTHAND, command_help, house_rules, how_to_play


@click.command()
@rule_option
def rules(rules: Rules) -> None:
    """Explain how to play, with tips for a first game."""
    sections = [
        *how_to_play(rules),
        ("What to type", [*(": ".join(row) for row in command_help(rules)), SHORTHAND]),
        ("House rules that a host can add with --rule", house_rules(frozenset(Rule) - rules)),
    ]
    width = min(max(shutil.get_terminal_size().columns - 1, 20), 100)
    blocks = []
    for title, paragraphs in sections:
        if rows := [row for text in paragraphs for row in wrap(text, width, "  ", "    ")]:
            blocks.append("\n".join([title, *rows]))
    print("\n\n".join(blocks))
