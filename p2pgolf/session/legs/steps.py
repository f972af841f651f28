"""The steps at which a leg can end because people are to be seated."""

from collections import Counter
from collections.abc import Mapping

from p2pgolf.crypto.group import Forgery
from p2pgolf.rules.events import Event
from p2pgolf.session.game import Game
from p2pgolf.session.legs.succession import returns_unasked, seatable
from p2pgolf.session.steps import SignStep, Step
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.bodies import Consent, Entrants
from p2pgolf.wire.codec import Malformed


class LegSignStep(SignStep):
    """The leg ends as soon as it is signed if others were admitted with its newcomer."""

    def complete(self, bodies: Mapping[int, Consent]) -> list[Event]:
        game = self.game
        if game.past and game.past.entrants and not game.match.over:
            game.admit(seatable(game, game.past.entrants))
        return super().complete(bodies)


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
        game.admit(seatable(game, admitted.values()))
        game.seat_step_due, game.seated_after = False, len(game.match.scorecard)
        return []
