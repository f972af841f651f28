"""The table code: four words that people in one room can compare."""

from collections.abc import Iterable

from p2pgolf.crypto.hashing import digest

WORDS = """
    ant bat bear bell bird boat book cake cave clay coin corn crab crow deer door
    drum duck egg elk fern fig fish flag fox frog gate goat gold harp hill ink
    jam kite lake lamp leaf lime lion map milk moon moss nest oak owl park pig
    plum pond rain ring rock rope sand ship snow star tent tree wave wolf yak zoo
""".split()  # noqa: SIM905


def table_code(game: bytes, nonces: Iterable[bytes]) -> str:
    """The nonces stay hidden until the table is fixed, so a host cannot search for a code."""
    return "-".join(WORDS[byte % len(WORDS)] for byte in digest("table-code", game, *nonces)[:4])
