"""Gives back the memory and the worker threads that panes needed, soon after they have closed."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

from dinotty.workspace import Workspace
from dinotty_platform.heap import release_free_memory, use_one_heap

# Seconds without a closing that come first, since a collection holds up every other pane.
_CALM = 0.5


async def tidy_forever(workspace: Workspace) -> None:
    use_one_heap()
    loop, closed = asyncio.get_running_loop(), workspace.closed
    while True:
        workers = ThreadPoolExecutor()
        loop.set_default_executor(workers)
        await closed.wait()
        seen = None
        while seen != closed.count:
            seen = closed.count
            await asyncio.sleep(_CALM)
        # A pool never ends its idle threads, so the next round makes a new one.
        workers.shutdown(wait=False)
        # A pane's parts refer to each other, and an idle daemon would never collect them.
        gc.collect()
        release_free_memory()
