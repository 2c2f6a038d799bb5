"""Every verb, once. Parsing, help, completion and the agent skill all come from here."""

from dinotty.cli import values
from dinotty.cli.grammar import Argument, OneOf, Option, Value, Verb

JSON = Option("--json", "Print the daemon's reply as JSON.")
DAEMON = Option(
    "--daemon", "The daemon. By default $DINOTTY_DAEMON, then this user's own.", values.DAEMON
)
CONNECTION = (
    JSON,
    DAEMON,
    Option("--token-file", "The token that a HOST:PORT daemon expects.", values.FILE),
    Option("--tls-ca", "The CA certificate (PEM) that verifies a HOST:PORT daemon.", values.FILE),
)

_PANE = Option("--pane", "The pane. By default $DINOTTY_PANE, then the active one.", values.PANE)
_PANES = Option(
    "--pane",
    "The pane, or a pattern of labels such as 'web-*'. It may be repeated. "
    "By default $DINOTTY_PANE, then the active one.",
    values.PANE,
    repeats=True,
)
_BLOCK = Argument(values.BLOCK, "A block's id or id suffix.", optional=True)
_TIMEOUT = Option("--timeout", "Give up with status 1. The command carries on.", values.SECONDS)
_ON_INPUT = Option("--return-on-input", "Return with status 1 if the command asks for input.")
_UNTIL = Option("--until", "Return once the output matches this RE2 pattern.", values.text("RE"))
_ANSWER = (
    Option("--block", "Give nothing, and fail, unless this block still runs.", values.BLOCK),
    Option("--wait", "Wait for the command that this starts or answers, and exit with its status."),
    _TIMEOUT,
    Option("--return-on-input", "Or until its next question. Prints the new output or the screen."),
    _UNTIL,
)
_SINCE = Option("--since", "Start here, and not at the last input or run.", values.text("CURSOR"))
_ENV = Option("--env", "Set a variable. It may be repeated.", values.VARIABLE, repeats=True)
_SECRET_VALUE = values.text("NAME")
_MAX_OUTPUT = Option("--max-output", "Print at most this many characters.", values.CHARACTERS)
_PORT = Option(
    "--port", "The HTTP port; 0 takes a free one.", values.whole_number("N", 0, high=65535)
)
_HISTORY_FILTERS = (
    Option("--text", "Only those that hold this text, in any case.", values.text("TEXT")),
    Option("--failed", "Only those whose exit code is not 0."),
    Option("--token", "Only this token's, or those of `person` or `owner`.", values.TOKEN),
    Option("--pane", "Only in this pane, open or closed.", values.PANE),
    Option("--since", "Only from this time, or this long ago: 2h.", values.MOMENT),
    Option("--until", "Only up to this time.", values.LAST_MOMENT),
)
_NEW_PANE = (
    Option("--cwd", "The folder to start in.", values.FOLDER),
    Option("--label", "A name to find the pane by.", Value("L")),
    Option("--no-focus", "Leave the active pane as it is."),
    Option("--shell", "A shell's name or path, in place of the default one.", values.text("SHELL")),
    Option("--profile", "Start it through this profile of config.toml.", values.text("NAME")),
    _ENV,
    Argument(Value("CMD"), "A program to run in place of a shell.", optional=True, repeats=True),
)
_ALLOW = Option(
    "--allow", "Commands that begin so need no consent.", values.text("WORDS"), repeats=True
)
_SECRET = Option("--secret", "Let it use this secret.", values.text("NAME"), repeats=True)
_TOKEN_LIMITS = (
    OneOf(
        Option("--profile", "Confine it to the panes of this profile.", values.text("NAME")),
        Option(
            "--sandbox",
            "Confine it to a sandbox that can change only this folder. It may be repeated.",
            values.FOLDER,
            repeats=True,
        ),
    ),
    Option("--no-network", "Turn the sandbox's network off."),
    Option("--ask", "Each command waits for your consent."),
    _ALLOW,
    _SECRET,
)
_TOKEN = Argument(values.TOKEN, "The token's name, id or id suffix.")

APP = Verb(
    "",
    "daemon.start_app",
    "Start the desktop app, or open its viewer if it already runs.",
    _PORT,
    Option("--background", "Open no browser, as when starting at login."),
    shared=(),
)

_WORKSPACE = (
    Verb(
        "ls",
        "ls.list_workspace",
        "List windows, tabs and panes. `*` marks the active ones.",
        Option("--window", "Only this window.", values.WINDOW),
        shared=CONNECTION,
        examples=["dinotty ls", "dinotty ls --json | jq -r '.windows[].tabs[].panes[].pane'"],
    ),
    Verb(
        "new",
        "panes.new",
        "Open a tab, and print its pane's id.",
        OneOf(
            Option("--window", "By default $DINOTTY_WINDOW, then the active one.", values.WINDOW),
            Option("--new-window", "Open a window for it."),
        ),
        *_NEW_PANE,
        shared=CONNECTION,
        details="On a local daemon it starts in your current folder.",
        examples=["dinotty new --label build", "dinotty new --no-focus --label top -- top"],
    ),
    Verb(
        "split",
        "panes.split",
        "Split a pane, and print the new pane's id.",
        _PANE,
        OneOf(
            Option("--right", "Put the new pane to the right, as by default."),
            Option("--below", "Put it below."),
        ),
        Option(
            "--ratio",
            "Its share of the room, in percent.",
            values.whole_number("PCT", 1, 99, suffix="%"),
            default=50,
        ),
        *_NEW_PANE,
        shared=CONNECTION,
        details="It starts in the folder of the pane that is split.",
        examples=["dinotty split --below --ratio 30 --no-focus --label tests"],
    ),
    Verb(
        "label",
        "panes.label",
        "Label a window, tab or pane.",
        Argument(values.OBJECT, "A target. `window:`, `tab:` or `pane:` before it says which."),
        Argument(Value("LABEL"), "An empty one clears the label."),
        shared=CONNECTION,
        examples=["dinotty label pane:018f logs", "dinotty label tab:2 ''"],
    ),
    Verb(
        "pane focus",
        "panes.focus",
        "Make a pane the active one.",
        _PANE,
        shared=CONNECTION,
        examples=["dinotty pane focus --pane build"],
    ),
    Verb(
        "pane give",
        "panes.give",
        "Make a pane an agent token's own.",
        Argument(values.text("TOKEN"), "The token's name, id or id suffix."),
        _PANE,
        shared=CONNECTION,
        examples=["dinotty pane give mcp --pane build"],
    ),
    Verb(
        "pane take",
        "panes.take",
        "Take a pane back from its agent token.",
        _PANE,
        shared=CONNECTION,
        examples=["dinotty pane take --pane build"],
    ),
    Verb(
        "pane hold",
        "panes.hold",
        "Keep every agent token from typing in a pane, and from closing it.",
        _PANE,
        shared=CONNECTION,
        examples=["dinotty pane hold --pane build"],
    ),
    Verb(
        "pane release",
        "panes.release",
        "End the hold on a pane.",
        _PANE,
        shared=CONNECTION,
        examples=["dinotty pane release --pane build"],
    ),
    Verb(
        "close",
        "panes.close",
        "Close a pane, or a tab with all its panes.",
        OneOf(_PANE, Option("--tab", "The tab.", values.TAB)),
        shared=CONNECTION,
        examples=["dinotty close --pane tests", "dinotty close --tab 2"],
    ),
)

_DRIVING = (
    Verb(
        "run",
        "run.run",
        "Run a command in a pane's shell, print its output, and exit with its status.",
        _PANES,
        Option("--cwd", "The folder, for this command only.", values.FOLDER),
        _ENV,
        Option(
            "--secret", "Give it this stored secret as a variable.", _SECRET_VALUE, repeats=True
        ),
        Option("--pipes", "Be a filter: pass standard input on, and keep both outputs exact."),
        _TIMEOUT,
        Option("--interrupt-on-timeout", "Press Ctrl+C at the timeout."),
        _MAX_OUTPUT,
        _ON_INPUT,
        _UNTIL,
        Argument(
            Value("CMD"),
            "One word is shell code; several are a program and its arguments. `-` reads the code "
            "from standard input.",
            repeats=True,
        ),
        shared=CONNECTION,
        details="It waits for the pane to be free. Output comes as it is written or, with --json, "
        "--max-output, --return-on-input, --until or --interrupt-on-timeout, at the end. "
        "Ctrl+C interrupts the command. In several panes it runs in all at once: each line has "
        "its pane's label, a summary follows, and the status is the first failure's.",
        examples=[
            "dinotty run --pane build -- git commit -m 'Fix the build'",
            "dinotty run --pane build --timeout 600 -- 'make && make test | tail'",
            "dinotty run --pane server --until 'listening on' -- npm start",
            "dinotty run --pane build --pipes -- gzip",
            "dinotty run --pane 'web-*' --pane db -- uptime",
        ],
    ),
    Verb(
        "cp",
        "copy.copy",
        "Copy a file into or out of a pane, wherever its shell is: across ssh, or in a container.",
        _PANE,
        Option("--timeout", "Give up with status 1.", values.SECONDS),
        Argument(Value("FROM"), "A file. `PANE:PATH` is in that pane, and `:PATH` in --pane."),
        Argument(Value("TO"), "A file or a folder. Exactly one of the two is in a pane."),
        shared=CONNECTION,
        details="A path in a pane starts from its shell's folder. The copy is checked before it "
        "takes the target's place, so a copy that fails leaves the target as it was.",
        examples=["dinotty cp app.tar build:/tmp/", "dinotty cp build:logs/app.log ."],
    ),
    Verb(
        "send",
        "keyboard.send",
        "Type text and keys into a pane.",
        _PANE,
        Option("--paste", "Give the text as a paste."),
        Option(
            "--key", "Press a key after the text. It may be repeated.", values.KEY, repeats=True
        ),
        Option("--enter", "Press Enter last."),
        Option(
            "--secret", "Type this stored secret and Enter, at a password prompt.", _SECRET_VALUE
        ),
        *_ANSWER,
        Argument(
            Value("TEXT"),
            "Words are joined by spaces. `-` reads standard input.",
            optional=True,
            repeats=True,
        ),
        shared=CONNECTION,
        details="Keys have names such as Enter, Escape, Tab, Up, PageDown, F5, C-c and M-x.",
        examples=[
            "dinotty send --pane build --enter --wait -- 'make test'",
            "dinotty send --pane build --key Up --enter",
        ],
    ),
    Verb(
        "click",
        "keyboard.click",
        "Click, or turn the wheel, in a program that takes the mouse.",
        Argument(values.text("TEXT"), "Where the screen shows this text.", optional=True),
        _PANE,
        Option("--row", "The row, from 0.", values.whole_number("N", 0, 999)),
        Option("--col", "The column, from 0.", values.whole_number("N", 0, 999)),
        Option(
            "--button",
            "left (the default), middle, right, wheel_up or wheel_down.",
            values.one_of("BUTTON", "left", "middle", "right", "wheel_up", "wheel_down"),
        ),
        Option("--count", "So many clicks, or notches.", values.whole_number("N", 1, 1000)),
        *_ANSWER,
        shared=CONNECTION,
        examples=["dinotty click --pane top Quit", "dinotty click --button wheel_down --count 5"],
    ),
    Verb(
        "interrupt",
        "keyboard.interrupt",
        "Press Ctrl+C for a block, or for the pane's running command, and say if it ended.",
        _BLOCK,
        _PANE,
        Option("--timeout", "Wait so long for its end; by default 2 seconds.", values.SECONDS),
        shared=CONNECTION,
        examples=["dinotty interrupt --pane server"],
    ),
    Verb(
        "wait",
        "waits.wait",
        "Wait for a command to end, and exit with its status; or wait for a condition.",
        _BLOCK,
        _PANES,
        _TIMEOUT,
        _ON_INPUT,
        Option(
            "--any", "Until a command in any pane, or any named, ends or asks. Prints its news."
        ),
        Option("--until", "With --any: or until one's output matches.", values.text("RE")),
        OneOf(
            Option("--text", "Until this text appears. Prints its line.", values.text("TEXT")),
            Option(
                "--regex", "Until this RE2 pattern matches. Prints its line.", values.text("RE")
            ),
        ),
        Option("--screen", "Seek the text on the screen, and not in new output."),
        Option("--quiet", "Until there is no output for this long.", values.SECONDS),
        Option("--prompt", "Until the shell is at its prompt."),
        Option("--input", "Until a command asks for input. Prints what it asks."),
        Option("--exit", "Until the pane's program exits. Exits with its status."),
        _SINCE,
        shared=CONNECTION,
        details="Without BLOCK it waits for the pane's next command to end. Of several conditions, "
        "the first to hold ends the wait. Text is sought in the output since the last input or "
        "run, so an early match is not missed.",
        examples=[
            "dinotty wait --pane build --timeout 600",
            "dinotty wait --pane server --regex 'listening on \\d+' --timeout 30",
            "dinotty wait --any --pane 'web-*' --until error",
        ],
    ),
    Verb(
        "attach",
        "attach.attach",
        "Use a pane in this terminal. Ctrl+] detaches.",
        _PANE,
        Option("--read-only", "Only watch: neither type nor resize."),
        Option("--detach-key", "Another key to detach with.", values.CONTROL_KEY, default="\x1d"),
        shared=CONNECTION,
        details="The pane has this terminal's size until you detach.",
        examples=["dinotty attach --pane build"],
    ),
)

_READING = (
    Verb(
        "pane capture",
        "reading.capture",
        "Print a pane's screen.",
        _PANE,
        OneOf(
            Option("--scrollback", "And this many lines above it.", values.whole_number("N", 0)),
            Option("--all", "And all the lines above it."),
        ),
        OneOf(
            Option("--ansi", "Keep colours."),
            Option("--marks", "Put «» around what is selected or highlighted."),
        ),
        shared=CONNECTION,
        examples=["dinotty pane capture --pane build --scrollback 100"],
    ),
    Verb(
        "pane screenshot",
        "reading.screenshot",
        "Draw a pane's screen as a PNG.",
        Argument(values.FILE, "Where to write it. By default standard output.", optional=True),
        _PANE,
        shared=CONNECTION,
        examples=["dinotty pane screenshot --pane top top.png"],
    ),
    Verb(
        "pane output",
        "reading.new_output",
        "Print only what is new in a pane, without prompts.",
        _PANE,
        _SINCE,
        Option("--filter", "Only the lines that this RE2 pattern matches.", values.text("RE")),
        Option("--tail", "Only the last so many lines.", values.COUNT),
        _MAX_OUTPUT,
        shared=CONNECTION,
        details="The cursor to go on from is on standard error, or in the reply with --json.",
        examples=["dinotty pane output --pane server"],
    ),
    Verb(
        "block list",
        "reading.list_blocks",
        "List a pane's commands, newest first: id, exit code, duration, command.",
        _PANE,
        Option("--limit", "At most this many; by default 20.", values.COUNT),
        shared=CONNECTION,
        examples=["dinotty block list --pane build --limit 5"],
    ),
    Verb(
        "block read",
        "reading.read_block",
        "Print a block's prompt and output; by default the last finished block's.",
        _BLOCK,
        _PANE,
        OneOf(
            Option("--prompt", "Only the prompt and the command."),
            Option("--output", "Only the output."),
        ),
        Option(
            "--from",
            "Start at this line of the output. -1 is the last.",
            values.whole_number("LINE", -values.MAX_COUNT),
        ),
        Option("--lines", "Print at most this many lines of it.", values.COUNT),
        _MAX_OUTPUT,
        shared=CONNECTION,
        examples=["dinotty block read --pane build --output --from -20"],
    ),
    Verb(
        "block search",
        "reading.search_block",
        "Print the lines of a block's output that match. Exits 1 if none does.",
        Argument(values.text("RE"), "An RE2 pattern."),
        _BLOCK,
        _PANE,
        Option("--from", "Start at this line.", values.whole_number("LINE", 1)),
        Option("--limit", "At most this many; by default 50.", values.whole_number("N", 1, 1000)),
        Option("--context", "And this many lines around each.", values.whole_number("N", 0, 20)),
        shared=CONNECTION,
        examples=["dinotty block search --pane build 'error|warning'"],
    ),
    Verb(
        "history",
        "history.history",
        "Find commands in all panes, open or closed. Newest first.",
        *_HISTORY_FILTERS,
        Option("--running", "Only those that have not ended."),
        Option("--output", "Only those whose output matches this RE2 pattern.", values.text("RE")),
        Option("--before", "Only those older than this block.", values.BLOCK),
        Option("--limit", "At most this many; by default 50.", values.whole_number("N", 1, 10_000)),
        shared=CONNECTION,
        details="A line has the block, the time, who ran it, the pane, the exit code, the duration "
        "and the command. `block read` opens a block, and `history forget` removes it.",
        examples=["dinotty history --failed --since 12h", "dinotty history --output 'panic|FAIL'"],
    ),
    Verb(
        "history forget",
        "history.forget",
        "Remove commands and their output from the disk. The audit log keeps its entries.",
        _BLOCK,
        *_HISTORY_FILTERS,
        Option("--all", "Every command."),
        shared=CONNECTION,
        examples=["dinotty history forget --text password"],
    ),
    Verb(
        "events",
        "events.watch",
        "Print the next event, of any pane.",
        Option("--follow", "Print every event, until Ctrl+C."),
        Option("--kind", "Only these, of those in `api list`.", values.KINDS, repeats=True),
        Option("--pane", "Only this pane's.", values.PANE),
        shared=CONNECTION,
        details="A line has the time in UTC, the type, the pane and the details.",
        examples=["dinotty events --follow --json --kind block.finished,pane.bell"],
    ),
)

_DAEMON = (
    Verb(
        "daemon",
        "daemon.serve",
        "Run a daemon in the foreground, with no tray and no pane.",
        _PORT,
        Option("--listen", "Also serve remote clients here, over TLS.", Value("HOST:PORT")),
        Option("--tls-cert", "The listener's certificate (PEM).", values.FILE),
        Option("--tls-key", "The certificate's key (PEM).", values.FILE),
        Option("--access-file", "The listener's tokens and their grants (TOML).", values.FILE),
        shared=(),
        examples=["dinotty daemon --port 9000"],
    ),
    Verb("status", "daemon.status", "Show the daemon's addresses and state.", shared=CONNECTION),
    Verb(
        "doctor",
        "doctor.doctor",
        "Check that runs work on this machine, in each of your shells.",
        Option("--json", "Print a report that holds no secret, for a bug report."),
        shared=(),
        details="It needs no daemon, and changes nothing of yours. It exits with 1 if runs fail.",
        examples=["dinotty doctor", "dinotty doctor --json"],
    ),
    Verb("enable", "daemon.enable", "Open the HTTP API and agent tokens.", shared=CONNECTION),
    Verb("disable", "daemon.disable", "Close them, and end their connections.", shared=CONNECTION),
    Verb(
        "viewer",
        "daemon.viewer",
        "Print a link to the viewer, which works once.",
        Option("--open", "Open it in the browser instead."),
        shared=CONNECTION,
    ),
    Verb("tray", "daemon.tray", "Show the tray icon for the daemon that is running.", shared=()),
    Verb(
        "restart",
        "daemon.restart",
        "Replace the daemon with this version of Dinotty. Every pane and command carries on.",
        Option("--force", "Even though that breaks the pipes of piped runs."),
        shared=CONNECTION,
    ),
    Verb(
        "stop",
        "daemon.stop",
        "Close every pane and end the daemon.",
        Option("--force", "Even though commands are running."),
        shared=CONNECTION,
    ),
)

_ACCESS = (
    Verb(
        "token show",
        "tokens.show",
        "Print the global token, which may do everything.",
        shared=CONNECTION,
        examples=[
            'curl -H "Authorization: Bearer $(dinotty token show)" localhost:8999/api/sessions'
        ],
    ),
    Verb(
        "token create",
        "tokens.create",
        "Make an agent token, and print it this once.",
        Argument(values.text("NAME"), "What to call it."),
        Option(
            "--capabilities",
            "Some of list, read, write, create and kill. By default read and write; with --own, "
            "--profile or --sandbox, all.",
            values.CAPABILITIES,
            repeats=True,
        ),
        Option("--pane", "Confine it to this pane. It may be repeated.", values.PANE, repeats=True),
        Option("--own", "Let it type in and close only the panes that it opens or is given."),
        Option("--expires-in", "Seconds, or a time such as 12h or 7d.", values.SECONDS),
        Option("--store", "Keep it with the global token, for `token get`, and do not print it."),
        *_TOKEN_LIMITS,
        shared=CONNECTION,
        details="Outside a sandbox, a token that can write can run anything that you can.",
        examples=[
            "dinotty token create monitor --capabilities read --expires-in 7d",
            "dinotty token create editor --store",
            "dinotty token create builder --sandbox ~/src/app --no-network",
        ],
    ),
    Verb(
        "token get",
        "tokens.get",
        "Print a token that was made with --store.",
        Argument(values.TOKEN, "The token's name."),
        shared=CONNECTION,
        examples=["dinotty token get editor"],
    ),
    Verb("token list", "tokens.list_tokens", "List the agent tokens.", shared=CONNECTION),
    Verb(
        "token update",
        "tokens.update",
        "Change what an agent token needs consent for, and which secrets it may use.",
        _TOKEN,
        OneOf(
            Option("--ask", "Each command waits for your consent."),
            Option("--no-ask", "No command does."),
        ),
        _ALLOW,
        _SECRET,
        Option("--remove", "Take the given --allow and --secret entries away, and add none."),
        shared=CONNECTION,
        examples=["dinotty token update mcp --ask --allow 'git status'"],
    ),
    Verb(
        "token pause",
        "tokens.pause",
        "Refuse an agent token's calls in every pane, until it is resumed.",
        _TOKEN,
        shared=CONNECTION,
        examples=["dinotty token pause mcp"],
    ),
    Verb(
        "token resume",
        "tokens.resume",
        "End an agent token's pause.",
        _TOKEN,
        shared=CONNECTION,
        examples=["dinotty token resume mcp"],
    ),
    Verb(
        "token revoke",
        "tokens.revoke",
        "Revoke an agent token, and end its connections.",
        _TOKEN,
        shared=CONNECTION,
        examples=["dinotty token revoke monitor"],
    ),
    Verb(
        "audit",
        "audit.audit",
        "List what tokens have typed, created and closed, and how it ended. Newest last.",
        Option("--token", "Only this token's: its name, id or id suffix.", values.TOKEN),
        Option("--pane", "Only in this pane, open or closed.", values.PANE),
        Option("--since", "Only from this time, or this long ago: 2h.", values.MOMENT),
        Option("--until", "Only up to this time.", values.LAST_MOMENT),
        Option("--text", "Only those that hold this text, in any case.", values.text("TEXT")),
        Option("--before", "Only those before this entry.", values.whole_number("ID", 1, 2**53)),
        Option(
            "--limit", "At most this many; by default 100.", values.whole_number("N", 1, 10_000)
        ),
        shared=CONNECTION,
        examples=["dinotty audit --token builder --since 2h"],
    ),
)

_REQUEST = Argument(values.text("ID"), "The request's id or id suffix.")
_SECRET_NAME = Argument(_SECRET_VALUE, "The secret's name, which is also its variable's.")
_SECRET_USERS = Option(
    "--token", "A token that may use it. Those not named no longer may.", values.TOKEN, repeats=True
)
_CONSENT = (
    Verb(
        "requests",
        "requests.list_requests",
        "List what waits for your consent, or for a secret.",
        shared=CONNECTION,
    ),
    Verb(
        "requests allow",
        "requests.allow",
        "Allow a request.",
        _REQUEST,
        Option("--always", "Also allow such commands, and grant its secrets, from now on."),
        Option(
            "--entry",
            "Like --always, but add this to the allow list. It may be repeated.",
            values.text("WORDS"),
            repeats=True,
        ),
        shared=CONNECTION,
        examples=["dinotty requests allow 9f2c --entry 'npm test'"],
    ),
    Verb(
        "requests refuse",
        "requests.refuse",
        "Refuse a request.",
        _REQUEST,
        Option("--reason", "What to tell the agent.", values.text("TEXT")),
        shared=CONNECTION,
        examples=["dinotty requests refuse 9f2c --reason 'Use the staging database.'"],
    ),
    Verb(
        "secret set",
        "secrets.set_secret",
        "Store a secret that runs can use by name.",
        _SECRET_NAME,
        _SECRET_USERS,
        shared=CONNECTION,
        details="It asks for the value, or reads it from standard input.",
        examples=["dinotty secret set NPM_TOKEN --token mcp"],
    ),
    Verb(
        "secret grant",
        "secrets.grant",
        "Say which tokens may use a secret.",
        _SECRET_NAME,
        _SECRET_USERS,
        shared=CONNECTION,
        examples=["dinotty secret grant NPM_TOKEN --token mcp --token ci"],
    ),
    Verb(
        "secret list",
        "secrets.list_secrets",
        "List the secrets, and the tokens that may use each.",
        shared=CONNECTION,
    ),
    Verb("secret delete", "secrets.delete", "Delete a secret.", _SECRET_NAME, shared=CONNECTION),
)

_INTEGRATION = (
    Verb(
        "api list",
        "api.list_entries",
        "List the API's methods and events.",
        Option("-q", "Only their names."),
        shared=CONNECTION,
    ),
    Verb(
        "api describe",
        "api.describe",
        "Print a method's or an event's schemas and examples.",
        Argument(values.METHOD, "A name from `api list`."),
        shared=CONNECTION,
        examples=["dinotty api describe pane.run"],
    ),
    Verb(
        "api call",
        "api.call",
        "Call any method, and print its reply, or a subscription's items.",
        Argument(values.METHOD, "A method from `api list`."),
        Argument(Value("JSON|@FILE|-"), "The request, which is sent as it is.", optional=True),
        shared=CONNECTION,
        examples=["""dinotty api call pane.resize '{"pane": "build", "cols": 80, "rows": 24}'"""],
    ),
    Verb("api wit", "api.wit", "Print the API as a WIT package.", shared=()),
    Verb(
        "agent setup",
        "agent.setup",
        "Write the skill that teaches coding agents to use Dinotty.",
        Option(
            "--agent",
            "Only for claude (Claude Code) or for agents (those that read ~/.agents).",
            values.one_of("AGENT", "claude", "agents"),
            repeats=True,
        ),
        Option("--force", "Replace a file that Dinotty did not write."),
        Option("--dry-run", "Only say what would happen."),
        Option("--mcp", "Instead, store a token for `dinotty mcp` and print its configuration."),
        *_TOKEN_LIMITS,
        shared=CONNECTION,
        examples=[
            "dinotty agent setup --agent claude --dry-run",
            "dinotty agent setup --mcp --sandbox .",
        ],
    ),
    Verb(
        "mcp",
        "mcp.serve_mcp",
        "Serve MCP on the standard streams, under an agent token.",
        Option("--token-name", "The stored token; by default mcp.", values.TOKEN, default="mcp"),
        shared=[DAEMON],
    ),
    Verb(
        "completions",
        "completion.print_script",
        "Print the script that completes this command in a shell.",
        Argument(
            values.one_of("SHELL", "bash", "zsh", "fish", "powershell"),
            "bash, zsh, fish or powershell.",
        ),
        shared=(),
        details="Put your shell's line in its startup file.",
        examples=[
            'eval "$(dinotty completions bash)"',
            'eval "$(dinotty completions zsh)"',
            "dinotty completions fish | source",
            "dinotty completions powershell | Out-String | Invoke-Expression",
        ],
    ),
    Verb(
        "help",
        "help.show",
        "Explain a verb, as its --help does.",
        Argument(values.VERB, "Such as `run` or `block read`.", optional=True, repeats=True),
        shared=(),
    ),
)

# Other programs call these, so they are listed nowhere.
_PLUMBING = (
    Verb("relay", "relay.relay", "Be the far end of an ssh:// daemon.", shared=[DAEMON]),
    Verb(
        "complete",
        "completion.complete",
        "Print the ways to complete the last word of a command line.",
        Argument(Value("LINE"), "The line, up to the cursor."),
        shared=(),
    ),
)

SECTIONS = {
    "Windows, tabs and panes": _WORKSPACE,
    "Running and typing": _DRIVING,
    "Reading": _READING,
    "The daemon": _DAEMON,
    "Tokens": _ACCESS,
    "Requests and secrets": _CONSENT,
    "Agents and scripts": _INTEGRATION,
}
LISTED = [verb for section in SECTIONS.values() for verb in section]
VERBS = {verb.name: verb for verb in (APP, *LISTED, *_PLUMBING)}

TARGETS = (
    "A pane, tab or window is named by its full id, its label (in any case), its position from 1 "
    "(tabs and windows), or the last four or more digits of its id. The first of these kinds that "
    "matches wins, and several matches are an error."
)
