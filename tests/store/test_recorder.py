"""Each person's row in the history, as they hear more of a game that goes on without them."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from p2pgolf.audit.verdict import check
from p2pgolf.node.plans import Options
from p2pgolf.node.recorder import GameRecorder
from p2pgolf.node.saved import abandon
from p2pgolf.rules.moves import Flip
from p2pgolf.session import steps
from p2pgolf.session.legs.chain import open_session
from p2pgolf.store.home import Home
from p2pgolf.store.journal import Journal
from scripts.tools.simulator.room import Room
from scripts.tools.simulator.stand_in import stand_in_deck
from tests.audit.records import drop, finish, let_in, send_nonsense
from tests.cli.conftest import p2pgolf  # noqa: F401
from tests.store.saving import save_seat


class RecordedRoom(Room):
    """A room in which chosen peers keep the game in a home, as a node does."""

    def __init__(self, **options):
        self.recorders, self.open_journals = {}, {}
        super().__init__(**options)

    def keep(self, peer, home):
        home.prepare()
        journal, _ = Journal.open(save_seat(home, self, peer))
        self.open_journals[peer] = journal
        self.recorders[peer] = GameRecorder(self[peer], home, journal, None)

    def do(self, peer, outcome):
        super().do(peer, outcome)
        if (recorder := self.recorders.get(peer)) and recorder.take(outcome):
            recorder.write(outcome)

    def quit(self, peer):
        self.recorders.pop(peer).write_record()
        self.open_journals.pop(peer).close()


@pytest.fixture
def home():
    return Home()


@pytest.fixture
def table(home):
    """Opens a room at its first flips. The home is that of peer 2, who is Cy."""
    rooms = []

    def open_room(peers=3, **terms):
        rooms.append(room := RecordedRoom(peers=peers, **terms))
        room.keep(2, home)
        room.run_to(steps.MoveStep).deliver()
        return room

    with stand_in_deck():
        yield open_room
    for room in rooms:
        for journal in room.open_journals.values():
            journal.close()


@pytest.fixture
def figures(p2pgolf, home):  # noqa: F811
    """Cy's games, wins and holes, once `standings` and a rebuilt history have given the same."""

    def agreed():
        history = json.loads(p2pgolf("history", "--json")[1])
        players = json.loads(p2pgolf("standings", "--json")[1])["players"]
        (cy,) = (player for player in players if (player["name"], player["bot"]) == ("Cy", False))
        names = ("games", "wins", "holes", "mean")
        assert [history[name] for name in names] == [cy[name] for name in names]
        (filed,) = home.history()
        verdict = check(filed.record.read_bytes())
        assert (filed.totals, filed.winners) == (verdict.totals, verdict.winners)
        (home.path / "home.db").unlink()
        for _ in ("checked", "remembered"):
            (rebuilt,) = home.read_history("Cy").games
            assert replace(rebuilt, when=filed.when, key=filed.key, rebuilt=False) == filed
        return history["games"], history["wins"], history["holes"]

    return agreed


def results(home):
    return [game.result for game in home.history()]


def drop_cy(room):
    room.isolate(2)
    drop(room, 2)
    room.rejoin(2)
    room.wait(3)


def play_to_hole(room, hole):
    room.run(lambda: room[0].view(0).hole == hole).deliver()


def test_a_dropped_player_who_has_not_heard_the_end_has_a_game_and_no_win(table, home, figures):
    room = table()
    drop_cy(room)
    room.quit(2)
    assert (results(home), figures()) == (["no answer"], (1, 0, 0))


def test_a_stand_ins_total_and_win_are_the_dropped_players(table, home, figures):
    room = table(holes=2)
    play_to_hole(room, 2)
    drop_cy(room)
    for peer in (0, 1):
        room.do(peer, room[peer].resign())
        room.wait(2)
    finish(room)
    (game,) = home.history()
    assert (game.result, game.seat, game.winners) == ("complete", 2, (2,))
    assert figures() == (1, 1, 1)


def test_a_leavers_game_is_filed_when_they_hear_the_end(table, home, figures):
    room = table(holes=2)
    room.do(2, room[2].leave())
    play_to_hole(room, 2)
    room.recorders[2].write_record()
    assert results(home) == []
    finish(room)
    assert results(home) == ["complete"]
    assert figures() == (1, int(2 in room[0].log.game.match.winners), 1)


def test_a_leaver_who_abandons_has_not_resigned(table, home):
    room = table()
    room.isolate(2)
    room.do(2, room[2].leave_now())
    room.quit(2)
    assert abandon(None, Options(home=home.path)).filed.result == "abandoned"


def test_a_resignation_is_taken_back_by_being_let_in_again(table, home, figures):
    room = table(holes=2)
    room.do(2, room[2].resign())
    room.wait(2)
    assert results(home) == ["resigned"]
    room[2].ask_for_seat(("Cy",))
    room.wait(3)
    for peer in (0, 1):
        room.do(peer, room[peer].admit(room.identities[2].key))
    play_to_hole(room, 2)
    assert results(home) == []
    finish(room)
    assert results(home) == ["complete"]
    assert figures() == (1, int(2 in room[0].log.game.match.winners), 1)


def test_someone_who_joins_again_from_the_same_home_has_one_game(table, home, figures):
    room = table(holes=2)
    drop_cy(room)
    room.quit(2)
    room.kill(2)
    again = room.watch(through=0)
    room.open_journals[again] = journal = Journal.open(save_seat(home, room, again, seat=2))[0]
    room.recorders[again] = GameRecorder(room[again], home, journal, None)
    room[again].ask_for_seat(("Cy",))
    room.link(1, again)
    room.wait(3)
    for peer in (0, 1):
        room.do(peer, room[peer].admit(room.identities[again].key))
    finish(room)
    assert [game.result for game in home.filed_games()] == ["no answer", "complete"]
    assert figures() == (1, int(2 in room[0].log.game.match.winners), 1)


def test_the_game_stays_ours_when_somebody_else_has_our_seat(table, home, figures):
    room = table(bots=3, holes=3)
    play_to_hole(room, 2)
    room.do(2, room[2].resign())
    room.wait(2)
    room.link(1, let_in(room, ("Zoe",), voters=[0, 1]))
    finish(room)
    (game,) = home.history()
    assert (game.players[2], game.seat, game.name, game.result) == ("Zoe", None, "Cy", "resigned")
    assert figures() == (1, 0, 1)


def test_the_others_play_on_from_a_cheat_without_us(table, home, figures):
    room = table(peers=5)
    send_nonsense(room, 1)
    room.kill(1)
    room.wait(2)
    assert results(home) == ["cheat"]
    room.isolate(2)
    room.wait(2 * room.patience)
    for peer in (0, 3, 4):
        room.do(peer, room[peer].play_on())
    room.wait(3)
    room.rejoin(2)
    room.wait(5)
    assert results(home) == ["no answer"]
    finish(room)
    assert results(home) == ["complete"]
    assert figures() == (1, int(2 in room[0].log.game.match.winners), 0)


def test_a_journals_label_is_put_right_as_the_game_starts(home):
    home.prepare()
    with stand_in_deck():
        room = Room().run_to(steps.MoveStep)
        journal, frames = Journal.open(save_seat(home, room, 1, players=("Ano", "Ben"), seat=0))
        with closing(journal):
            session = open_session(room.table, room.identities[1], now=0.0)
            recorder, replayed = GameRecorder(session, home, journal, None), session.start(frames)
            recorder.take(replayed)
            recorder.write(replayed)
    assert (journal.summary.players, journal.summary.seat) == (("Ann", "Ben"), 1)


def test_a_peer_that_follows_a_leg_afresh_keeps_the_holes_that_it_saw(table, home):
    room = table(holes=2)
    play_to_hole(room, 2)
    for peer in (0, 1):
        room.do(peer, room[peer].play(peer, Flip((1, 2))))
    room.deliver()
    room.isolate(2)
    room.do(2, room[2].play(2, Flip((1, 2))))  # This completes a step that the others will void.
    drop(room, 2)
    room.idle = {0, 1}
    room.rejoin(2)
    room.run(lambda: not room[2].log.game.scored)
    room.quit(2)
    (record,) = (home.path / "records").iterdir()
    assert len(check(record.read_bytes()).scorecard) == 1
    filed = abandon(None, Options(home=home.path)).filed
    assert len(filed.scorecard) == len(check(record.read_bytes()).scorecard) == 1
    assert (filed.seat, home.history()) == (2, [replace(filed, when=home.history()[0].when)])
