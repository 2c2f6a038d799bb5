"""Expiry is announced for every token, whatever the keyring is doing."""

import asyncio

from dinotty.access.tokens import AgentTokens
from tests.harness.daemon import DEADLINE


class StuckVault:
    """A keyring whose unlock prompt nobody answers."""

    async def put(self, name, secret):
        pass

    async def remove(self, name):
        await asyncio.Event().wait()


async def test_a_stuck_keyring_holds_up_neither_expiry_nor_revocation(tmp_path):
    counts = asyncio.Queue()
    tokens = AgentTokens(
        tmp_path / "tokens.json", StuckVault(), lambda: counts.put_nowait(len(tokens.live()))
    )
    _, lasting = await tokens.create("lasting", [], {}, None, store=False)
    await tokens.create("stored", [], {}, 0.001, store=True)
    for number in range(10):
        await tokens.create("brief", [], {}, 0.1 + number / 1000, store=False)
    expiring = asyncio.create_task(tokens.expire_forever())
    async with asyncio.timeout(DEADLINE):
        await tokens.revoke(lasting)
        while await counts.get():
            pass
    assert tokens.live() == []
    expiring.cancel()
