"""Records of version 2: games that people joined and left, and forgeries of them."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from p2pgolf.crypto.keys import Identity
from p2pgolf.session.events import Cheated
from p2pgolf.session.legs.chain import ChainSession
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.log import Log
from p2pgolf.session.steps import MoveStep, SeatStep
from p2pgolf.wire.bodies import Consent, Entrants, Ready
from p2pgolf.wire.codec import Frame, encode
from p2pgolf.wire.frames import Change, Message, Proof, Request
from p2pgolf.wire.legs import InLeg, Knock
from p2pgolf.wire.record import join_frames
from p2pgolf.wire.signing import UNSIGNED, Signatures
from p2pgolf.wire.table import Holder, LegTable, Seat, Version2Table
from scripts.tools.cheats.catalogue import CHEATS
from scripts.tools.simulator.liar_room import LiarRoom
from scripts.tools.simulator.room import identity
from scripts.tools.vectors.games import RecordVector, failing, run_until, sound_record


def chain_of(room: LiarRoom, peer: int) -> ChainSession:
    session = room[peer]
    assert isinstance(session, ChainSession)
    return session


def at_first_turn(room: LiarRoom, hole: int = 1) -> LiarRoom:
    return run_until(
        room, lambda due, view: isinstance(due, MoveStep) and view.hole == hole and view.turn
    )


def fixed_knock(log: Log, who: Identity, names: Sequence[str], take: int | None = None) -> Knock:
    """A live knock's beat depends on the timing of gossip, which must not change a vector."""
    knock = Knock(who.key, who.nonce_hash, tuple(names), take, log.head, 1, UNSIGNED)
    return replace(knock, signature=who.sign(knock.signed_bytes(log.game.id)))


def let_in(
    room: LiarRoom, voters: Sequence[int], who: int, names: Sequence[str], take: int | None = None
) -> None:
    """Has these peers list this knock at their leg's next Seat step."""
    chain_of(room, who).ask_for_seat(tuple(names))
    for voter in voters:
        log = room[voter].log
        local = room[voter].replica.local
        assert local is not None

        def entrants(_: SeatStep, log: Log = log) -> Entrants:
            return Entrants((fixed_knock(log, room.identities[who], names, take),))

        local.entrants = entrants


def play_to_the_end(room: LiarRoom, *peers: int) -> LiarRoom:
    return room.run(lambda: all(room[peer].log.finished for peer in peers))


def one_leg() -> LiarRoom:
    """Version 2. Nobody comes or goes, so two holes are one leg."""
    return LiarRoom(2, holes=2, version=2).run()


def latecomers() -> LiarRoom:
    """Two at one keyboard come in at hole 2: one takes the bot's seat, and one a new seat."""
    room = at_first_turn(LiarRoom(1, bots=1, holes=2, version=2))
    let_in(room, [0], room.watch(through=0), ["Zoe", "Yan"], take=1)
    return play_to_the_end(room, 0)


def too_few_votes() -> LiarRoom:
    """One of two peers lists a knock, which lets nobody in."""
    room = at_first_turn(LiarRoom(2, holes=2, version=2))
    let_in(room, [0], room.watch(through=0), ["Zoe"])
    return play_to_the_end(room, 0)


def leave_and_return() -> LiarRoom:
    """The host leaves after hole 1, a bot plays its seat in hole 2, and it is back for hole 3."""
    room = at_first_turn(LiarRoom(2, holes=3, version=2))
    room.do(0, chain_of(room, 0).leave())
    at_first_turn(room, hole=2)
    let_in(room, [1], 0, ["Ann"])
    return play_to_the_end(room, 0, 1)


def everyone_leaves() -> LiarRoom:
    """Both peers say that they are leaving, so Ready is owed again."""
    room = at_first_turn(LiarRoom(2, holes=2, version=2))
    for peer in 0, 1:
        room.do(peer, chain_of(room, peer).leave())
    return room.run()


def leave_now() -> LiarRoom:
    """Seat 2 leaves in the middle of hole 1. It is given that hole, with the penalty."""
    room = at_first_turn(LiarRoom(3, holes=2, version=2))
    room.do(2, chain_of(room, 2).leave_now())
    return play_to_the_end(room, 0)


def dropped_and_let_in() -> LiarRoom:
    """Seat 2 is dropped in hole 1, and let back in for hole 2."""
    room = at_first_turn(LiarRoom(3, holes=2, version=2))
    room.isolate(2)
    room.wait(12)
    for peer in 0, 1:
        room.do(peer, room[peer].drop(2))
    room.deliver()
    room.rejoin(2)
    room.wait(2)
    let_in(room, [0, 1], 2, ["Cy"])
    return play_to_the_end(room, 0)


def at_a_break() -> LiarRoom:
    """The record stops where its leg does, because a peer is leaving."""
    room = at_first_turn(LiarRoom(3, holes=2, version=2))
    room.do(2, chain_of(room, 2).leave())
    return room.run(lambda: room[0].log.game.at_break)


def play_on(room: LiarRoom, *peers: int) -> LiarRoom:
    room.run(lambda: all(room[peer].over for peer in peers))
    for peer in peers:
        room.do(peer, chain_of(room, peer).play_on())
    return play_to_the_end(room, *peers)


def played_on() -> LiarRoom:
    """Seat 1 sends a false share, and the others deal the hole again without it."""
    return play_on(LiarRoom(3, {1: CHEATS["false-draw"]}, version=2), 0, 2)


def cheat_of_two() -> LiarRoom:
    """One of two cheats at the Sign step. The other goes on to a leg of its own, and wins."""
    return play_on(LiarRoom(2, {1: CHEATS["false-nonce"]}, version=2), 0)


def _late_proof() -> LiarRoom:
    room = at_first_turn(LiarRoom(3, holes=2, version=2), hole=2)
    first = room[0].log.messages_at(1)[2]
    second = encode(room.sign(replace(first, body=b"")))
    room.hand(2, 0, InLeg(room.table.game, second))
    return room


def late_proof() -> LiarRoom:
    """In hole 2, seat 2 signs a second message for step 1. Hole 1 stands."""
    return play_on(_late_proof(), 0, 1)


def sound_games() -> Iterator[RecordVector]:
    games: list[Callable[[], LiarRoom]] = [
        one_leg,
        latecomers,
        too_few_votes,
        leave_and_return,
        everyone_leaves,
        leave_now,
        dropped_and_let_in,
        at_a_break,
        played_on,
        cheat_of_two,
        late_proof,
    ]
    for game in games:
        room = game()
        name, about, record, expected = sound_record(game, room, peer=0)
        cheats = [cheated.seat for cheated in room.events(0, Cheated)]
        yield name, about, record, expected | {"needs": "proofs", "cheats": cheats}


def signed_table(room: LiarRoom, table: LegTable) -> list[bytes]:
    """The table with its Sign step, so that nothing but the table is at fault."""
    frames: list[Frame] = [table]
    for peer, listed in enumerate(table.peers):
        (who,) = (player for player in room.identities if player.key == listed.key)
        consent = Message(0, table.game, encode(Consent(who.nonce)), peer, UNSIGNED)
        frames.append(Signatures(table).sign(consent, who))
    return [encode(frame) for frame in frames]


def forged_records() -> Iterator[RecordVector]:
    room = LiarRoom(3, seed="forged legs", holes=2, version=2)
    first = room.table
    assert isinstance(first, LegTable)
    log = at_first_turn(room)[0].log
    played = log.frames(log.step)
    steps = log.step
    head = log.head
    sound = next_table(log.game, head, [0, 1])
    assert isinstance(sound, Version2Table)
    stranger = fixed_knock(log, room.identities[room.watch(through=0)], ["Zoe"])
    tables = [
        ("minority-leg", "One of three goes on.", next_table(log.game, head, [0])),
        ("other-previous", "It names an earlier head.", replace(sound, previous=log.heads[1])),
        ("unproved-cheat", "It names a cheat with no proof.", replace(sound, cheat=2, left_out=())),
        ("more-holes", "It has more holes than the game.", replace(sound, holes=3)),
        ("renamed-seat", "A seat changes its name.", replace(sound, seats=_renamed(sound.seats))),
        (
            "unadmitted",
            "It seats someone whom no Seat step let in.",
            next_table(log.game, head, [0, 1, 2], [stranger]),
        ),
    ]
    for name, about, table in tables:
        record = join_frames([*played, *signed_table(room, table)])
        about = f"A second leg's table is wrong. {about}"
        yield name, about, record, failing("damaged", "succession", "rules", steps)

    def damaged(failure: str, step: int) -> dict[str, object]:
        return failing("damaged", failure, "rules", step)

    record = join_frames([*played, encode(sound)])
    yield "unsigned-leg", "Nobody signs the second leg.", record, damaged("order", 0)
    empty = replace(first, holders=(Holder.PERSON, Holder.PERSON, Holder.NOBODY))
    empty = replace(empty, peers=first.peers[:2], seats=(*first.seats[:2], Seat("Cy", 0)))
    record = join_frames(signed_table(room, empty))
    yield "empty-first-seat", "The first table has an empty seat.", record, damaged("table", 0)
    resigns = Change((room.sign(Request(0, None, 2, 2, UNSIGNED)),))
    record = join_frames([encode(first), encode(resigns)])
    yield "change-before-sign", "A change comes first.", record, damaged("withdrawal", 0)
    record = join_frames(signed_table(room, replace(first, rules=("gimme",))))
    unreadable = failing("unreadable", "not-a-record", "rules", None)
    yield "later-rule", "A version 2 table has an unknown house rule.", record, unreadable
    yield from _lies_between_holes(room)

    stopped = _late_proof()[0]
    assert stopped.replica.cheat is not None
    about = "A proof about step 1 follows the first discard of hole 2."
    yield (
        "proof-after-a-hole",
        about,
        stopped.record(),
        failing("cheat", "two-messages", "proofs", 1, 2),
    )
    yield from _late_single_messages(stopped.log)


def _late_single_messages(log: Log) -> Iterator[RecordVector]:
    def accusing(step: int, peer: int) -> bytes:
        message = Message(step, log.heads[step], b"", peer, UNSIGNED)
        proof = Proof((log.signatures.sign(message, identity((0, peer))),))
        return join_frames([*log.frames(log.checkpoint), encode(proof)])

    step = next(step for step in range(log.step) if 2 not in log.messages_at(step))
    about = "In hole 2, seat 2 signs a message for an earlier step that it did not owe."
    yield "late-out-of-turn", about, accusing(step, 2), failing("cheat", "turn", "proofs", step, 2)
    about = "A proof holds one bad message for a step in which its author has another."
    expected = failing("damaged", "accusation", "proofs", log.checkpoint)
    yield "late-lone-message", about, accusing(1, 2), expected


def _renamed(seats: tuple[Seat, ...]) -> tuple[Seat, ...]:
    return (Seat("Mallory", seats[0].peer), *seats[1:])


def _lies_between_holes(room: LiarRoom) -> Iterator[RecordVector]:
    log = room.run(lambda: len(room[0].log.game.scored) == 1 and room[0].between_holes)[0].log
    room.deliver()

    def lie(body: Frame, failure: str) -> tuple[bytes, dict[str, object]]:
        proof = Proof((room.message(1, encode(body), seen_by=0),))
        record = join_frames([*log.frames(log.step), encode(proof)])
        return record, failing("cheat", failure, "proofs", log.step, 1)

    yield "old-ready", "Seat 1 answers Ready as version 1 does.", *lie(Ready(False), "body")
    stale = fixed_knock(log, room.identities[-1], ["Zoe"])
    room.run_to(SeatStep)
    forged = replace(stale, head=log.head)
    yield "stale-knock", "Seat 1 lists a knock for another step.", *lie(Entrants((stale,)), "knock")
    yield (
        "forged-knock",
        "Seat 1 lists a knock that nobody signed.",
        *lie(Entrants((forged,)), "knock"),
    )
