"""Positions for the bots' tests: set out by hand, or met in play."""

from random import Random

from p2pgolf.bots.arena import player
from p2pgolf.bots.evaluation import FITTED_RULES
from p2pgolf.bots.local import play_hole, shuffled
from p2pgolf.rules.cards import Card
from p2pgolf.rules.house import PRINTED, Rule, full_deck, parse_rules
from p2pgolf.rules.match import Match
from p2pgolf.rules.moves import Discard, Draw, Place, Take
from p2pgolf.rules.scoring import SLOTS
from p2pgolf.rules.view import View


def rules_of(bits):
    return frozenset(rule for bit, rule in enumerate(FITTED_RULES) if bits >> bit & 1)


def position(*grids, pile="9", held=None, rules="", turns=3, out=None):
    """Seat 0's view on its turn. A grid is six ranks, with ? for a face-down card."""
    rules = parse_rules(rules.split())
    unseen = list(full_deck(rules))

    def deal(rank):
        if rank == "?":
            return None
        wanted = Card.parse(rank if rank == "JOKER" else rank + "S").rank
        return unseen.pop([card.rank for card in unseen].index(wanted))

    cards = tuple(tuple(map(deal, grid.split())) for grid in grids)
    discards, held = tuple(map(deal, pile.split())), held and deal(held)
    legal = (*map(Place, SLOTS), Discard()) if held else (Draw(), *map(Take, SLOTS))
    if held and Rule.FLIP_ON_DISCARD in rules:
        legal += tuple(Discard(slot) for slot in SLOTS if cards[0][slot - 1] is None)
    return View(
        *(0, rules, 1, tuple(range(len(grids))), (), (0,) * len(grids), cards),
        hole=1,
        discards=discards,
        stock=len(unseen) - sum(grid.count(None) for grid in cards),
        turn=0,
        turns=(turns,) * len(grids),
        out=out,
        holding=bool(held),
        held=held,
        legal=legal,
        maybe_face_down=tuple(unseen),
        maybe_in_stock=tuple(unseen),
    )


def play(levels, seed, rules=PRINTED, deck=None, match=None):
    """A hole between these levels: every view with the move made on it, and the match."""
    rng, moves = Random(seed), []

    def noting(level):
        def choose(view):
            moves.append((view, player(level, rng)(view)))
            return moves[-1][1]

        return choose

    match = match or Match(len(levels), 1, rules)
    deck = deck or shuffled(full_deck(rules), Random(f"deck {seed}"))
    play_hole(match, [noting(level) for level in levels], deck, rng)
    return moves, match
