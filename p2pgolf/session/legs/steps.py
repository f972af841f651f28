"""The two steps between the holes of a version 2 game: who goes, and then who comes."""

from collections import Counter
from collections.abc import Collection, Mapping

from p2pgolf.crypto.group import Forgery
from p2pgolf.rules.events import Event
from p2pgolf.session.events import Awaiting
from p2pgolf.session.game import Game
from p2pgolf.session.legs.succession import returns_unasked, seatable
from p2pgolf.session.steps import Step
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.bodies import Entrants, ReadyOrLeaving
from p2pgolf.wire.codec import Malformed


class ReadyOrLeavingStep(Step[ReadyOrLeaving]):
    """Every peer says whether it goes on, wants to finish, or is leaving."""

    body = ReadyOrLeaving
    is_checkpoint = True

    def check(self, peer: int, body: ReadyOrLeaving) -> None:
        """Every answer is allowed."""

    def complete(self, bodies: Mapping[int, ReadyOrLeaving]) -> list[Event]:
        game, staying = self.game, [body for body in bodies.values() if not body.leaving]
        if not staying:
            game.adjournments += 1  # Nobody is left to play, so the step is owed again.
        elif all(body.finish for body in staying):
            game.match.finish()
        else:
            game.leavers = tuple(peer for peer, body in bodies.items() if body.leaving)
        return []

    def progress(self, answered: Collection[int]) -> list[Event]:
        missing = [peer for peer in self.owed if peer not in answered]
        return [Awaiting(self.game.seats(missing), "next")] if missing else []


class SeatStep(Step[Entrants]):
    """Each peer that stays lists whom it lets in. The leg ends here if any seat changes hands."""

    body = Entrants
    is_checkpoint = True

    def __init__(self, game: Game, head: bytes) -> None:
        super().__init__(game, head)
        self.owed = game.stayers

    def check(self, peer: int, body: Entrants) -> None:
        keys = [knock.key for knock in body.knocks]
        if keys != sorted(set(keys)) or any(knock.head != self.head for knock in body.knocks):
            raise Forgery("listed knocks that are out of order, or for another step")
        try:
            for knock in body.knocks:
                knock.check(self.game.id)
        except Malformed:
            raise Forgery("listed a knock that is not valid") from None

    def complete(self, bodies: Mapping[int, Entrants]) -> list[Event]:
        game = self.game
        listed = [knock for body in bodies.values() for knock in body.knocks]
        # A knock is repeated with rising beats, so votes are counted for what it asks.
        votes = Counter((it.key, it.nonce_hash, it.names, it.take) for it in listed)
        admitted = {
            it.key: it
            for it in reversed(listed)
            if returns_unasked(game, it.key)
            or votes[it.key, it.nonce_hash, it.names, it.take] >= majority(self.owed)
        }
        game.entrants = tuple(seatable(game, admitted.values()))
        without_a_bot = (game.kept_seats | game.waiting_bots) - set(game.match.playing)
        if game.entrants or game.leavers or without_a_bot:
            game.at_break = True
        else:
            game.leavers, game.seated_after = None, len(game.match.scorecard)
        return []
