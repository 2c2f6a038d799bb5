"""Why a call failed, where a program has to tell errors of one `code` apart."""

from typing import Literal

Reason = Literal[
    # `busy`: the context that the last reply named has ended, or someone else has opened another.
    "contextEnded",
    # `busy`: the block that the keys were meant for has ended.
    "blockEnded",
    # `busy`: the person holds the pane against agents.
    "held",
    # `busy`: the person has not answered the call's request. The same call joins that request.
    "unanswered",
    # `forbidden`: the person refused the call's request. The message has their reason.
    "refused",
    # `busy`: a token may not close another's pane while anything runs in it.
    "othersJobs",
    # `busy`: the person has paused the token.
    "paused",
    # `invalid`: the request names no pane, and none is open.
    "noActivePane",
    # `notFound`: what is missing is the method, and not its target.
    "noSuchMethod",
    # `unreachable`: the daemon is restarting. Commands carry on, and a new daemon will answer.
    "restarting",
    # `forbidden`: `open_api.enabled` is false.
    "switchOff",
    # `invalid`: the pane did not give that cursor out, or has come back since after a stop.
    "unknownCursor",
]
