"""`mcp`."""

import gc

from dinotty.cli.invocation import Invocation


def serve_mcp(cli: Invocation) -> int:
    # The MCP library builds its models as it loads. None is garbage, so collecting only costs time.
    gc.disable()
    from dinotty.agents.mcp_server import serve

    gc.freeze()
    gc.enable()
    return serve(cli["--token-name"], cli["--daemon"])
