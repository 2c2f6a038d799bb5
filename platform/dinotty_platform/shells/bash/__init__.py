"""Starts bash with the hooks of this folder's scripts."""

import re
from collections.abc import Mapping

from dinotty_platform.pty.base import Launch
from dinotty_platform.shells import staging
from dinotty_platform.shells.base import NoticeFinder, Run
from dinotty_platform.shells.bourne import BourneInjector
from dinotty_platform.shells.job_notices import BASH_END, LISTS_JOBS, JobTable, Notices
from dinotty_platform.shells.keybound import LOGIN_SHELLS

_SCRIPTS = ("unwind", "scope", "jobs", "state", "run", "editor", "prompt", "ble", "startup")
# One line of `declare -p`, whose quotes may hold line ends.
_DECLARATION = re.compile(
    rb"""declare\ -\S+\ (?P<name>\w+)
        (?: \$'(?:[^'\\]|\\.)*+' | '[^']*+' | "(?:[^"\\]|\\.)*+" | \\. | [^\n] )*+ \n""",
    re.VERBOSE | re.DOTALL,
)
_OUR_FUNCTION = re.compile(rb"^__dinotty_\w+ \(\)", re.MULTILINE)


class Bash(BourneInjector):
    """bash 3.2 and newer, Git Bash included."""

    own_variables = (
        "__dinotty_.*|_|BASH|BASH_(ALIASES|ARG.*|CMDS|COMMAND|LINENO|MONOSECONDS|REMATCH|SOURCE"
        "|SUBSHELL|VERSI.*)|BASHOPTS|BASHPID|COLUMNS|COMP_WORDBREAKS|DIRSTACK|E?UID|EPOCH(REALTIME"
        "|SECONDS)|FUNCNAME|GROUPS|HISTCMD|LINENO|LINES|PIPESTATUS|PPID|PWD|S?RANDOM|SECONDS"
        "|SHELLOPTS|SHLVL"
    )

    def launch(self, env: Mapping[str, str]) -> Launch:
        # A real login shell would ignore --rcfile, so the script reads the profile itself.
        scripts = (f"bash/{name}.bash" for name in _SCRIPTS)
        rc = self.install("hooks.bash", *scripts, login=LOGIN_SHELLS)
        return Launch([self.program, "--rcfile", rc.as_posix(), "-i"], env)

    def stage(self, run: Run, *, line_is_clear: bool) -> bytes:
        """Also writes the file that each run sources, if it is missing or a full disk cut it."""
        path, code = self.folder / "evaluate", staging.compact_script("bash/evaluate.bash")
        if not path.exists() or path.stat().st_size != len(code):
            staging.StagedFile(path).write(code)
        return super().stage(run, line_is_clear=line_is_clear)

    def restoring_code(self, state: bytes) -> bytes:
        """Leaves out the variables that a new bash sets for itself, and the old shell's hooks."""
        own, kept, position = re.compile(self.own_variables.encode()), [], 0
        while declaration := _DECLARATION.match(state, position):
            position = declaration.end()
            if not own.fullmatch(declaration["name"]):
                kept.append(declaration[0])
        return b"".join(kept) + _OUR_FUNCTION.sub(b"__dinotty_unused ()", state[position:])

    def job_notices(self, command: str, before: str, after: str | None) -> NoticeFinder | None:
        has_no_job = not (before or after or "&" in command)
        if has_no_job or ("jobs" in command and LISTS_JOBS.search(command)):
            return None
        tables = _job_table(before), None if after is None else _job_table(after)
        return Notices((BASH_END,), command, *tables).finder()


def _job_table(field: str) -> JobTable:
    """The field has `$!`, and then for each job number a process id or, if it is free, a dash."""
    last_pid, *slots = field.split() or ["0"]
    taken = (number for number, slot in enumerate(slots, 1) if not slot.startswith("-"))
    return JobTable(int(last_pid) if last_pid.isdecimal() else 0, frozenset(taken))
