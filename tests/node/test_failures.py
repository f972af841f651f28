"""No error is lost when several of a peer's tasks fail together."""

import pytest
import trio
import trio.testing

from p2pgolf.net.errors import BadAddress
from p2pgolf.net.tasks import background, errors_in
from p2pgolf.node.failures import PlayerLeft, as_failure
from p2pgolf.node.plans import Failure
from p2pgolf.store.files import StoreError


async def fail_together(*errors):
    def job(error):
        async def fail():
            raise error

        return fail

    with as_failure():
        async with background(*map(job, errors)):
            await trio.sleep_forever()


async def test_one_failure_gives_every_cause():
    with pytest.raises(Failure) as failure:
        await fail_together(StoreError("The disk is full."), BadAddress("No such address."))
    assert set(failure.value.message.splitlines()) == {"The disk is full.", "No such address."}


async def test_a_failure_outranks_the_player_leaving():
    with pytest.raises(Failure, match="The disk is full"):
        await fail_together(PlayerLeft(), StoreError("The disk is full."))


async def test_a_bug_is_not_hidden_behind_an_expected_failure():
    with pytest.raises(ExceptionGroup) as group:
        await fail_together(Failure("The table is full."), KeyError("bug"))
    assert {type(error) for error in errors_in(group.value)} == {Failure, KeyError}
