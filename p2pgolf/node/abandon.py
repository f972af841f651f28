"""Gives up a saved game for good, without a network."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from p2pgolf.crypto.keys import Identity
from p2pgolf.node.desk import Desk
from p2pgolf.node.keeper import Keeper
from p2pgolf.node.plans import Failure, Options, Resume, Status
from p2pgolf.node.saved import choose_saved, saved_table
from p2pgolf.session.session import Session
from p2pgolf.store.files import DamagedFile, make_folder
from p2pgolf.store.home import Home, PastGame, SavedGame
from p2pgolf.store.journal import Journal
from p2pgolf.store.lock import InUse
from p2pgolf.wire.codec import Malformed


class Abandoned(NamedTuple):
    saved: SavedGame
    filed: PastGame | None  # None if the game never started


class SetAside(NamedTuple):
    """A journal that could not be replayed."""

    journal: Path  # where it now is
    damage: str
    record: Path | None  # the game as it stood when its player last left the table


def abandon(game: str | None, options: Options) -> Abandoned | SetAside:
    """Chooses the game as `resume` does. Raises Failure or StoreError, and keeps the journal.

    A damaged journal is set aside only if `game` names it: the player who names no game may
    mean another one, and the error gives this one's id.
    """
    home = Home(options.home)
    try:
        saved = choose_saved(home, Resume(game), options.name, "Abandon")
        return Abandoned(saved, _file(home, saved, options))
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
        identity = Identity(journal.secret)
        session = Session(saved_table(journal), identity, now=0.0)
        try:
            replayed = session.start(frames)
        except Malformed as fault:
            raise DamagedFile(journal.path, str(fault)) from None
        make_folder(home.record_path(saved.id).parent)
        keeper = Keeper(Desk(options, home, show=lambda _: None), saved.id, identity.key, journal)
        keeper.keep(session, replayed)
        keeper.abandon(session)
        journal.delete()
    return keeper.filed
