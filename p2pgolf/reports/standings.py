"""Past games in words and figures."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from p2pgolf.reports.phrases import counted, listed, total_in_words
from p2pgolf.store.home import History, PastGame

# By record, each hole and seat that we played ourselves, for games in which seats changed hands.
OwnHands = Mapping[Path, Collection[tuple[int, int]]]


class Statistics(NamedTuple):
    """A player's figures over their history."""

    games: int
    wins: int
    holes: int
    mean: float | None  # points a hole


def statistics(history: Sequence[PastGame], own_hands: OwnHands | None = None) -> Statistics:
    """Over the games in which we had a seat. A shared win counts.

    An abandoned game adds its scored holes, but is not counted as a game.
    """
    played = [game for game in history if game.name or game.result in ("resigned", "no answer")]
    scores = [score for game in played for score in _own_scores(game, own_hands or {})]
    wins = sum(game.seat in game.winners for game in played)
    games = sum(game.result != "abandoned" for game in played)
    return Statistics(games, wins, len(scores), sum(scores) / len(scores) if scores else None)


def _own_scores(game: PastGame, own_hands: OwnHands) -> Iterator[int]:
    hands = own_hands.get(game.record)
    for hole, row in enumerate(game.scorecard, 1):
        for seat, score in enumerate(row):
            is_ours = seat == game.seat if hands is None else (hole, seat) in hands
            if is_ours and score is not None:
                yield score


def summary(
    history: Sequence[PastGame], some_unclaimed: bool = False, own_hands: OwnHands | None = None
) -> str:
    games, wins, holes, mean = statistics(history, own_hands)
    abandoned = sum(game.result == "abandoned" for game in history)
    if not games and not abandoned:
        if some_unclaimed or any(game.rebuilt for game in history):
            return "To find your seat in past games, run p2pgolf history --name NAME."
        return "You have played no games yet. Try p2pgolf solo."
    average = (
        "" if mean is None else f", a mean of {mean:.1f} per hole over {counted(holes, 'hole')}"
    )
    unfinished = f", {abandoned} abandoned" if abandoned else ""
    return f"{counted(games, 'game')}, {counted(wins, 'win')}{unfinished}{average}."


def history_notes(history: History) -> Iterator[str]:
    """What the reader should know about games whose entries were lost."""
    for record in history.left_out:
        yield f"A game is left out: its entry is lost, and {record} is missing or fails its check."
    if history.possible_names:
        yield (
            "Unfinished games are left out, because their records do not say who you were. "
            f"They were played by {listed(history.possible_names)}."
        )
    if history.guessed_name:
        yield (
            f"In games rebuilt from their records, you are taken to be {history.guessed_name}. "
            "To confirm or correct that, add --name NAME once."
        )


def outcome(game: PastGame) -> str:
    if game.result == "cheat":
        return "stopped for cheating"
    if game.result == "abandoned":
        return "abandoned"
    if game.result != "complete":
        return "you resigned" if game.result == "resigned" else "you were dropped"
    winners = ["you" if seat == game.seat else game.players[seat] for seat in game.winners]
    watched = " (watched, or played under another name)" if game.rebuilt else " (watched)"
    return f"{listed(winners or ['nobody'])} won{'' if game.name else watched}"


def game_facts(game: PastGame) -> dict[str, object]:
    """A past game for programs."""
    return {
        "game": game.game,
        "when": game.when.astimezone().isoformat(timespec="seconds"),
        "players": game.players,
        "seat": game.seat,
        "totals": game.totals,
        "winners": game.winners,
        "result": game.result,
        "record": str(game.record),
    }


def describe_game(game: PastGame, cheats: Collection[int] = ()) -> str:
    """The game in one line. `cheats` are the seats that have no total because they cheated."""
    totals = ", ".join(
        f"{name} {total_in_words(total, seat in cheats)}"
        for seat, (name, total) in enumerate(zip(game.players, game.totals, strict=False))
    )
    holes = counted(len(game.scorecard), "hole")
    return f"{game.when:%Y-%m-%d %H:%M}, {holes}, {outcome(game)}: {totals}"
