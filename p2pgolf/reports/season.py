"""What `standings` says of a season: to people, to programs and to spreadsheets."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from p2pgolf.audit.season import Season, Standing
from p2pgolf.reports.phrases import counted
from p2pgolf.reports.report import Report
from p2pgolf.reports.seating import label

_PLACES = ("ahead", "behind", "level")
_COLUMNS = ("name", "bot", "games", "wins", "holes", "mean", "best", "best_holes", "luck", "cost")
# Words that begin with a letter, but that a spreadsheet reads as a truth value or a date.
_NOT_TEXT = re.compile(
    r"(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*)", re.IGNORECASE
)


def _name(standing: Standing) -> str:
    return label(standing.name, standing.role)


def _row(standing: Standing) -> dict[str, object]:
    it = standing
    best = it.best or (None, None)
    luck, cost = (
        None if it.mean is None else round(each / it.holes, 2) for each in (it.luck, it.cost)
    )
    values = _name(it), it.bot, it.games, it.wins, it.holes, it.mean, *best, luck, cost
    return dict(zip(_COLUMNS, values, strict=True))


def _meetings(season: Season, standing: Standing) -> Iterator[tuple[Standing, list[int]]]:
    """Each rival, most often met first, with the count for each of `_PLACES`."""
    for key, places in sorted(standing.meetings.items(), key=lambda it: -it[1].total()):
        yield season.by_key[key], [places[place] for place in _PLACES]


def facts(season: Season) -> dict[str, object]:
    def against(standing: Standing) -> list[dict[str, object]]:
        return [
            {"name": rival.name, "bot": rival.bot, **dict(zip(_PLACES, counts, strict=True))}
            for rival, counts in _meetings(season, standing)
        ]

    players = [_row(it) | {"against": against(it)} for it in season.standings]
    return {"games": season.games, "unfinished": season.unfinished, "players": players}


def write_csv(season: Season, stream: TextIO) -> None:
    stream.write(",".join(_COLUMNS) + "\n")
    # Quoting keeps a name in one cell even where the separator is taken to be a semicolon.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for standing in season.standings:
        writer.writerow((_row(standing) | {"name": _as_text(_name(standing))}).values())


def _as_text(name: str) -> str:
    """An apostrophe goes before a name that could be read as a formula, a number or a date."""
    return name if name[0].isalpha() and not _NOT_TEXT.fullmatch(name) else f"'{name}"


def tally(season: Season) -> str:
    """The wins so far in one line, as for an evening's games."""
    wins = [f"{_name(it)} {it.wins}" for it in season.standings if it.games]
    return f"Wins after {counted(season.games, 'game')}: {', '.join(wins) or 'none'}."


def tell(report: Report, season: Season) -> None:
    people = [it for it in season.standings if not it.bot]
    bots = [it for it in season.standings if it.bot]
    unfinished = f", and the scored holes of {season.unfinished:,} unfinished"
    report.heading(
        f"Standings after {counted(season.games, 'game')}{unfinished * bool(season.unfinished)}"
    )
    _figures(report, people)
    if bots:
        report.heading("Bots")
        _figures(report, bots)
    if met := [it for it in people if it.meetings]:
        report.heading("Head to head" + " (ahead-behind-level)" * (not report.plain))
        report.say(*(_head_to_head(season, it, report.plain) for it in met))
    report.heading("Mean, luck and cost are in points a hole.")
    report.say(
        "More luck is better. Cost is what the moves gave away against those of the judge, a bot."
    )


def _figures(report: Report, standings: Sequence[Standing]) -> None:
    if report.plain:
        report.say(*map(_in_words, standings))
        return
    rows = [("", "Games", "Wins", "Holes", "Mean", "Best game", "Luck", "Cost")]
    for it in standings:
        games, wins, holes = (f"{number:,}" for number in (it.games, it.wins, it.holes))
        mean, luck, cost = _averages(it) if it.holes else ("-",) * 3
        best = f"{it.best.total} in {it.best.holes}" if it.best else "-"
        rows.append((_name(it), games, wins, holes, mean, best, luck, cost))
    report.table(rows)


def _averages(it: Standing) -> tuple[str, ...]:
    return f"{it.points / it.holes:.1f}", f"{it.luck / it.holes:+z.1f}", f"{it.cost / it.holes:.1f}"


def _in_words(it: Standing) -> str:
    words = f"{_name(it)}: {counted(it.games, 'game')}, {counted(it.wins, 'win')}"
    if it.holes:
        words += "; over {}, mean {}, luck {}, cost {}".format(
            counted(it.holes, "hole"), *_averages(it)
        )
    if it.best:
        words += f"; best game {it.best.total} in {counted(it.best.holes, 'hole')}"
    return f"{words}."


def _head_to_head(season: Season, standing: Standing, plain: bool) -> str:
    form = "{} ahead, {} behind and {} level against {}" if plain else "{}-{}-{} against {}"
    records = (
        form.format(*counts, rival.name + " (a bot)" * rival.bot)
        for rival, counts in _meetings(season, standing)
    )
    return f"{standing.name}: {'; '.join(records)}."
