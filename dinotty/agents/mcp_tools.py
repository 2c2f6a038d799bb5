"""The MCP tools: methods of the catalog, with defaults and bounds that suit a model's context.

The methods' types are named here because importing the catalog would load the whole daemon.
A test holds them equal to the catalog's.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from dinotty.api.validation import validate
from dinotty.errors import InvalidRequest
from dinotty.protocol import blocks, history, keyboard, output, overview, runs, screens, tabs
from dinotty.protocol.base import Done, OnPane, Request
from dinotty.protocol.spelling import to_dicts

# Characters of output by default, and of any one result at most.
DEFAULT_OUTPUT = 16_000
MAX_RESULT = 100_000
# Milliseconds that a call waits at most. Many clients cancel one after a minute.
LONGEST_WAIT = 45_000

# The request and the result of each method that the server calls.
TYPES: dict[str, tuple[type[Request], type[Struct]]] = {
    "block.interrupt": (runs.Interrupt, runs.Interrupted),
    "block.read": (blocks.ReadBlock, blocks.BlockText),
    "block.search": (blocks.SearchBlock, blocks.Matches),
    "block.wait": (runs.WaitForBlock, runs.Outcome),
    "history.list": (history.ListHistory, history.HistoryPage),
    "pane.close": (tabs.InTab, Done),
    "pane.get": (OnPane, overview.PaneInfo),
    "pane.mouse": (keyboard.Mouse, keyboard.Typed),
    "pane.output": (output.ReadOutput, output.Output),
    "pane.read": (screens.ReadPane, screens.PaneText),
    "pane.resize": (tabs.ResizePane, Done),
    "pane.run": (runs.Run, runs.Outcome),
    "pane.screenshot": (OnPane, screens.Screenshot),
    "pane.type": (keyboard.Type, keyboard.Typed),
    "pane.wait": (output.Wait, output.Waited),
    "tab.create": (tabs.CreateTab, tabs.NewTab),
    "tab.list": (Request, overview.Tabs),
    "workspace.wait": (output.WaitForAny, output.AnyWaited),
}

_CEILINGS = {"max_output": MAX_RESULT // 2, "scrollback": 500, "quiet": LONGEST_WAIT - 1}
# Of a field's schema. A model that breaks another limit is told of it then.
_SCHEMA_KEYS = ("type", "enum", "items", "additionalProperties", "default")
# What a field means in every tool, unless a tool says otherwise. Most names say enough.
_MEANINGS = {
    "timeout": "Milliseconds.",
    "until": "Return once the output matches this regex.",
    "max_output": "Characters.",
}


@dataclass(frozen=True)
class Tool:
    name: str
    method_name: str
    description: str
    # The optional fields that its schema lists. The method's others are accepted too.
    offers: str = ""
    meanings: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # A model names its pane: the active one is whichever a person happens to look at.
    requires: tuple[str, ...] = ("pane_id",)
    only_reads: bool = False

    @property
    def request_type(self) -> type[Request]:
        return TYPES[self.method_name][0]

    def input_schema(self) -> dict[str, Any]:
        schema = msgspec.json.schema(self.request_type)["$defs"][self.request_type.__name__]
        required = [*self.requires, *schema["required"]]
        names = [*required, *self.offers.split()]
        properties = {name: self._field(name, schema["properties"][name]) for name in names}
        return {"type": "object", "properties": properties, "required": required}

    def request(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The checked fields of the method's request, for a call of this tool."""
        given = {name: value for name, value in arguments.items() if value is not None}
        if missing := [name for name in self.requires if name not in given]:
            raise InvalidRequest(f"{missing[0]} is required")
        request = validate({**self.defaults, **given}, self.request_type, from_text=False)
        for name, ceiling in _CEILINGS.items():
            if (getattr(request, name, 0) or 0) > ceiling:
                raise InvalidRequest(f"{name} is at most {ceiling} here")
        fields: dict[str, Any] = to_dicts(request)
        return fields

    def _field(self, name: str, schema: dict[str, Any]) -> dict[str, Any]:
        # Leaving a field out says all that null would, and some clients cannot read a union.
        (present,) = [each for each in schema.get("anyOf", [{}]) if each.get("type") != "null"]
        schema = {**present, **schema}
        schema["default"] = self.defaults.get(name, schema.get("default"))
        if "enum" in schema:
            schema["type"] = "string"
        described = {key: schema[key] for key in _SCHEMA_KEYS if schema.get(key)}
        if meaning := self.meanings.get(name, _MEANINGS.get(name)):
            described["description"] = meaning
        return described


_OUTPUT: dict[str, Any] = {"max_output": DEFAULT_OUTPUT}
_WAIT = {**_OUTPUT, "timeout": LONGEST_WAIT}
_COMMAND = {**_WAIT, "return_on_input": True}
_ANSWER = {**_WAIT, "wait": True}
_NEEDS_BLOCK = ("block_id",)

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "list_panes",
            "tab.list",
            "List the panes, with each one's folder and running command.",
            requires=(),
            only_reads=True,
        ),
        Tool(
            "open_pane",
            "tab.create",
            "Start here: open the user's own shell in a pane that they can watch, by default in "
            "the project's folder. Give a server or a watcher a pane of its own.",
            "label cwd shell argv env",
            {"label": "Serves as pane_id.", "argv": "A program to run in place of a shell."},
            {"focus": False, "unique_label": True},
            requires=(),
        ),
        Tool(
            "run",
            "pane.run",
            "Run a command in a pane's shell, and get its output and exit code. The folder, "
            "variables and functions persist. Without an `exit_code` it is still running, and "
            "`method` says why the call returned; no call waits over 45 s. Answer `waiting_input` "
            "with send_keys, or let the user type a `secret` in the viewer. Start a server with "
            "`until`. After ssh or python, later runs go to that prompt. If the user has yet to "
            "allow it, repeat the call.",
            "until timeout interrupt_on_timeout return_on_input max_output cwd env secrets pipes "
            "stdin",
            {
                "cwd": "For this command only.",
                "env": "For this command only.",
                "secrets": "Names of keys to get as variables. The user supplies them.",
                "pipes": "No terminal: stdout and stderr are apart and exact.",
            },
            {**_COMMAND, "interrupt_on_cancel": True},
        ),
        Tool(
            "send_keys",
            "pane.type",
            'Answer a question or work a program: {"text": "y", "keys": ["Enter"]}. Returns at the '
            "next question or the end, with the new output, or the screen or its changed rows. "
            "«» marks what is selected. For a shell command, use run.",
            "text keys secret paste wait until timeout block_id",
            {
                "keys": "Pressed after the text: Enter, C-c, Up, F5, M-x.",
                "secret": "At a password prompt: a name for the password, which the user supplies.",
                "block_id": "Type nothing unless it still runs.",
            },
            _ANSWER,
        ),
        Tool(
            "click",
            "pane.mouse",
            "Click or turn the wheel in a program that takes the mouse. Returns as send_keys does.",
            "on row col button count",
            {"on": "Text on the screen, in place of row and col, which count from 0."},
            _ANSWER,
        ),
        Tool(
            "interrupt",
            "block.interrupt",
            "Press Ctrl+C for the running command, and learn whether it ended.",
            "block_id",
            defaults={"timeout": 5000},
        ),
        Tool(
            "wait_for_command",
            "block.wait",
            "Wait on for a command that is still running. Gives what run gives, but only the "
            "output that you have not seen. It waits while the user types a secret.",
            "until timeout return_on_input max_output",
            defaults=_COMMAND,
            requires=_NEEDS_BLOCK,
            only_reads=True,
        ),
        Tool(
            "wait_for_any",
            "workspace.wait",
            "Wait until a command in any of your panes ends, asks or matches. Gives the new "
            "output of each that did. Nothing is missed between two calls.",
            "pane_ids until timeout",
            defaults=_WAIT,
            requires=(),
            only_reads=True,
        ),
        Tool(
            "wait_for",
            "pane.wait",
            "Instead of sleeping: wait for the first of these conditions. Text is sought only in "
            "output that you have not seen. You get that output up to the matching line, and the "
            "exit code if the command ended.",
            "text regex screen quiet prompt input exit timeout",
            {
                "screen": "Search the screen instead.",
                "quiet": "Milliseconds without output.",
                "prompt": "The shell is at its prompt.",
                "input": "A command waits for input.",
                "exit": "The pane's program exits.",
            },
            {**_WAIT, "max_output": DEFAULT_OUTPUT // 2},
            only_reads=True,
        ),
        Tool(
            "read_new_output",
            "pane.output",
            "Read the output that you have not yet seen, such as a server's log, and the exit "
            "code once the command has ended.",
            "tail filter max_output",
            {"tail": "Only the last so many lines.", "filter": "Only lines that match this regex."},
            _OUTPUT,
            only_reads=True,
        ),
        Tool(
            "read_screen",
            "pane.read",
            "Read the screen as text. «» marks what is selected or highlighted.",
            "scrollback marks",
            {"scrollback": "And so many lines above it."},
            {"marks": True},
            only_reads=True,
        ),
        Tool(
            "screenshot",
            "pane.screenshot",
            "See the screen as a picture, with its colours.",
            only_reads=True,
        ),
        Tool("resize_pane", "pane.resize", "Resize a pane, to see more of a program at once."),
        Tool(
            "read_block",
            "block.read",
            "Read a range of a command's output, such as lines that run left out.",
            "from_line from_column lines max_output",
            {"from_line": "A negative one counts from the end."},
            _OUTPUT,
            requires=_NEEDS_BLOCK,
            only_reads=True,
        ),
        Tool(
            "search_block",
            "block.search",
            "Find lines in all of a command's output, as grep -n does.",
            "context from_line limit",
            {"context": "Lines around each."},
            requires=_NEEDS_BLOCK,
            only_reads=True,
        ),
        Tool(
            "search_history",
            "history.list",
            "Find earlier commands in all panes, closed ones too. read_block opens one.",
            "text output failed token pane since before",
            {"output": "A regex.", "since": "RFC 3339.", "before": "The last page's `next`."},
            {"limit": 20},
            requires=(),
            only_reads=True,
        ),
        Tool("close_pane", "pane.close", "Close a pane that you opened, and end its programs."),
    )
}
