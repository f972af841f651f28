"""Teaches the game: the rules, the commands, and tips for a first game."""

from p2pgolf.node.commands import COMMANDS
from p2pgolf.rules.house import EFFECTS, PRINTED, Rule, Rules
from p2pgolf.rules.limits import TURN_LIMIT
from p2pgolf.rules.moves import Draw, Flip
from p2pgolf.rules.view import View

SHORTHAND = "The moves shorten to f, d, t, p and x (discard), like f14 or t3."
_TIPS = [
    "Keep kings and aces, and throw away jacks, queens and tens unless they make a pair.",
    "A pair wipes out even the worst cards: a queen under a queen saves 20 points.",
    "A face-down card is worth about 5, so a drawn card under 5 is usually better.",
    "The next player may take what you discard. Look at their grid first.",
    "Go out when you are ahead, not just because you can.",
    "Stuck? Type hint for a good move and the reason for it.",
]


def how_to_play(rules: Rules = PRINTED) -> list[tuple[str, list[str]]]:
    """Headings, each with its paragraphs, for the game as these house rules make it."""
    decks = "two decks" if Rule.TWO_DECKS in rules else "one deck"
    jokers = "with" if Rule.JOKERS in rules else "without"
    after_discard = (
        "After a discard you may turn up one of your face-down cards."
        if Rule.FLIP_ON_DISCARD in rules
        else "A discard turns nothing over."
    )
    last_turns = (
        "Everyone else then has one last turn."
        if Rule.FINAL_TURN in rules
        else "The hole ends at once, with no last turn for anyone."
    )
    sections = {
        "The aim": [
            f"Six-Card Golf is for 2 to 6 players and {decks}, {jokers} jokers. A game is "
            "usually 9 deals, called holes. The lowest total wins, and equal totals share the win."
        ],
        "The deal": [
            "You get six cards face down: slots 1, 2 and 3 on top, and 4, 5 and 6 below them. "
            "Everyone turns up any two. Nobody may look at the rest, not even you.",
            "The host deals first, and the deal moves on each hole. Play starts after the dealer.",
        ],
        "Your turn": [
            "Either take the top discard into one of your slots, or draw from the stock and then "
            f"place that card in a slot or discard it. {after_discard}",
            "Any card can be replaced, face up or face down, but you choose before you see it. "
            "The old card goes on the discard pile. An empty stock is remade from the discards.",
        ],
        "Going out": [
            f"You go out when all six of your cards are face up. {last_turns} All cards are "
            f"turned over and scored. A hole also ends once everyone has had {TURN_LIMIT} turns."
        ],
        "Scoring": [card_values(rules), pair_values(rules)],
        "House rules": house_rules(rules),
        "Tips for a first game": _TIPS,
    }
    return [(heading, paragraphs) for heading, paragraphs in sections.items() if paragraphs]


def card_values(rules: Rules) -> str:
    two = 2 if Rule.TWOS_PLUS in rules else -2
    joker = ", a joker -2" if Rule.JOKERS in rules else ""
    return (
        f"A king scores 0, an ace 1, a two {two}{joker}, a jack or a queen 10, "
        "and any other card its number."
    )


def pair_values(rules: Rules) -> str:
    keep = ", unless they are negative" if Rule.KEEP_NEGATIVE_PAIRS in rules else ""
    return f"Two cards of one rank in a column are a pair, and score 0 together{keep}."


def house_rules(rules: Rules) -> list[str]:
    return [f"{rule}: {EFFECTS[rule]}" for rule in Rule if rule in rules]


def command_help(rules: Rules) -> list[tuple[str, str]]:
    """Each command as it is typed, with what it does."""
    rows = []
    for word, arguments, meaning in COMMANDS:
        rows.append((f"{word} {arguments}".strip(), meaning))
        if word == "discard" and Rule.FLIP_ON_DISCARD in rules:
            rows.append(("discard SLOT", "throw it away, and turn up one of your cards"))
    return rows


def tip(view: View) -> str:
    """What a newcomer should know about the move that is due."""
    if isinstance(view.legal[0], Flip):
        return (
            "The lowest score wins. Your slots are 1 2 3 on top and 4 5 6 below. "
            "Any two cards will do for a start."
        )
    if Draw() in view.legal:
        return f"{card_values(view.rules)} {pair_values(view.rules)}"
    return "Keep a low card, or one that makes a pair. A face-down card is worth about 5."
