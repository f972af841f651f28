"""Gives up a saved game for good, without a network."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from p2pgolf.crypto.keys import Identity
from p2pgolf.node.game.recorder import GameRecorder
from p2pgolf.node.plans import Failure, Options, Resume, Status
from p2pgolf.node.saved import choose_saved, replay_journal, saved_table
from p2pgolf.session.legs.chain import open_session
from p2pgolf.store.files import DamagedFile, make_folder
from p2pgolf.store.home import Home, PastGame, SavedGame
from p2pgolf.store.journal import Journal
from p2pgolf.store.lock import InUse


class FiledGame(NamedTuple):
    """A saved game that has been given up."""

    saved: SavedGame
    filed: PastGame | None  # None if the game never started


class SetAside(NamedTuple):
    """A journal that could not be replayed."""

    journal: Path  # where it now is
    damage: str
    record: Path | None  # the game as it stood when its player last left the table


def abandon(game: str | None, options: Options) -> FiledGame | SetAside:
    """Chooses the game as `resume` does. Raises Failure or StoreError, and keeps the journal.

    A damaged journal is set aside only if `game` names it: the player who names no game may
    mean another one, and the error gives this one's id.
    """
    home = Home(options.home)
    try:
        saved = choose_saved(home, Resume(game), options.name, "Abandon")
        return FiledGame(saved, _file(home, saved, options))
    except InUse as error:
        raise Failure(str(error), Status.REFUSED) from error
    except DamagedFile as damage:
        id = damage.path.stem
        if not game or damage.path != home.journal_path(id):
            raise
        record = home.record_path(id)
        return SetAside(home.set_aside(id), damage.how, record if record.is_file() else None)


def _file(home: Home, saved: SavedGame, options: Options) -> PastGame | None:
    journal, frames = Journal.open(home.journal_path(saved.id))
    with closing(journal):
        session = open_session(saved_table(journal), Identity(journal.secret), now=0.0)
        replayed = replay_journal(session, journal, frames)
        make_folder(home.record_path(saved.id).parent)
        recorder = GameRecorder(session, home, journal, options.record)
        recorder.take(replayed)
        recorder.write(replayed)
        recorder.abandon()
    return recorder.filed
