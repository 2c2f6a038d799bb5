"""`agent setup` and `mcp`."""

from __future__ import annotations

from dinotty.cli import markdown, output, table
from dinotty.cli.invocation import Invocation
from dinotty.cli.statuses import UsageError
from dinotty.cli.verbs.tokens import EVERYTHING, limits, note_if_switched_off, scopes
from dinotty.errors import NotFound
from dinotty_platform.environment import own_command

MCP_TOKEN = "mcp"
_LIMITS = ("--profile", "--sandbox", "--no-network", "--ask", "--allow", "--secret")

_REPORTS = {
    "created": ("Created", "Would create"),
    "updated": ("Updated", "Would update"),
    "unchanged": ("Already current:", "Already current:"),
    "kept": ("Kept", "Would keep"),
}


def serve_mcp(cli: Invocation) -> int:
    from dinotty.agents.mcp_server import serve

    return serve(cli["--token-name"], cli["--daemon"])


def setup(cli: Invocation) -> None:
    if cli["--mcp"]:
        _set_up_mcp(cli)
    elif given := [option for option in _LIMITS if cli[option]]:
        raise UsageError(f"{given[0]} limits the token of --mcp, and does not go with the skill")
    else:
        _write_skills(cli)


def _write_skills(cli: Invocation) -> None:
    from dinotty.agents import setup, skill

    files = skill.render(
        targets=table.TARGETS, statuses=markdown.exit_statuses(), verbs=markdown.verbs()
    )
    dry_run = bool(cli["--dry-run"])
    outcomes = [
        setup.install(agent, files, force=bool(cli["--force"]), dry_run=dry_run)
        for agent in dict.fromkeys(cli["--agent"] or setup.AGENTS)
    ]
    if cli.printed_json([{**outcome._asdict(), "dryRun": dry_run} for outcome in outcomes]):
        return
    for agent, path, outcome in outcomes:
        why = ", which Dinotty did not write; --force replaces it" if outcome == "kept" else ""
        output.lines([f"{agent}: {_REPORTS[outcome][dry_run]} {path}{why}"])


def _set_up_mcp(cli: Invocation) -> None:
    """Only the configuration goes to standard output, so that it can be saved as it is."""
    if cli["--agent"] or cli["--force"]:
        raise UsageError("--agent and --force are for the skill, and do not go with --mcp")
    fate = _store_token(cli)
    output.note(f"The agent token {MCP_TOKEN!r} {fate}. Add this to your MCP client's settings:")
    output.json({"mcpServers": {"dinotty": _server_entry(cli)}}, indent=not cli["--json"])
    note_if_switched_off(cli)


def _store_token(cli: Invocation) -> str:
    """Make the token or give it the limits that were asked for, and say what became of it."""
    listed = cli.call("token.list")["tokens"]
    earlier = next((each for each in listed if each["stored"] and each["name"] == MCP_TOKEN), None)
    try:
        cli.call("token.secret", name=MCP_TOKEN)
        is_usable = True
    except NotFound:
        is_usable = False
    if is_usable and not any(cli[option] for option in _LIMITS):
        return "is already stored"
    if cli["--dry-run"]:
        return "would be changed" if earlier else "would be made"
    wanted = limits(cli, MCP_TOKEN)
    if earlier is None:
        rights = {"capabilities": EVERYTHING, "scopes": scopes(EVERYTHING, [], own=True)}
        cli.call("token.create", name=MCP_TOKEN, store=True, **rights, **wanted)
        return "is now stored"
    profile = wanted.pop("profile", earlier["profile"])
    if is_usable and profile == earlier["profile"]:
        cli.call("token.update", token=earlier["id"], **wanted)
        return "is already stored, and now has these limits"
    # A token's profile never changes. Its successor keeps every other limit.
    if profile and profile not in cli.call("settings.get")["profiles"]:
        raise NotFound(f"config.toml has no profile {profile!r}")
    kept = {name: earlier[name] for name in ("capabilities", "scopes", "ask", "allow", "secrets")}
    cli.call("token.revoke", token=earlier["id"])
    cli.call("token.create", name=MCP_TOKEN, store=True, profile=profile, **kept | wanted)
    return "replaces the earlier one, so restart any MCP client that is running"


def _server_entry(cli: Invocation) -> dict[str, object]:
    command, *arguments = [*own_command(), "mcp"]
    if not cli.is_local:
        return {"command": command, "args": [*arguments, "--daemon", str(cli.endpoint)]}
    # MCP clients pass on few variables, and so the server would look in the default home.
    home = cli.call("daemon.status")["home"]
    return {"command": command, "args": arguments, "env": {"DINOTTY_HOME": home}}
