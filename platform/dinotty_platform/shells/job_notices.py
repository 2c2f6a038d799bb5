"""Takes what bash and zsh say of background jobs out of a command's output.

Neither can be silenced short of giving up job control. So their C and D marks carry the table of
jobs, and a line goes only if it has a notice's form and the two tables account for it.
"""

import re
from collections import Counter
from dataclasses import dataclass

# bash lays a job's text out anew, and it runs on wherever a line leaves something open.
_BASH_TEXT = r"""(?:
    '[^']*+' | "(?:[^"\\]|\\[\s\S])*+" | \\.
    | \ <<-?['"]?(?P<end>\w+).*\n(?:.*\n)*?(?P=end)$(?:\n(?=\n))?
    | \bcase\ .*\ in\ ?\n(?:\ .*\n)*
    | (?:;|;\ then|;\ do|^\ *do|^\ *else|\ &)\n
    | .
)*+"""
# The state is in the user's language, and padded to 24 columns.
BASH_END = re.compile(
    r"\[(?P<job>\d{1,9})\][-+\ ]\ \ (?!Running|Stopped)\w.{21}\ \ "
    + _BASH_TEXT
    + r"\n(?:\(wd\ now:\ .*\)\n)?",
    re.VERBOSE | re.MULTILINE,
)
# Each part of a pipeline may have a line of its own.
ZSH_END = re.compile(
    r"\[(?P<job>\d{1,9})\]  [-+ ] (?!(?:\d+ )?(?:running|suspended))(?:.* \| \n)*.+\n"
)
ZSH_START = re.compile(r"\[\d+\](?: \d+)* (?P<pid>\d{1,9})\n")


@dataclass(frozen=True)
class JobTable:
    """The process id of the last job to start, and the numbers of the jobs that the shell holds."""

    last_pid: int
    numbers: frozenset[int]


@dataclass(frozen=True)
class Notices:
    """The notices that a shell may have given while `command` took it between two tables."""

    forms: tuple[re.Pattern[str], ...]
    command: str
    before: JobTable
    after: JobTable

    def remove(self, output: str) -> str:
        seen: Counter[str] = Counter()

        def unless_notice(line: re.Match[str]) -> str:
            if not self._accounts_for(line):
                return line[0]
            # What the command spells out, it has printed itself.
            seen[line[0]] += 1
            return line[0] if seen[line[0]] <= self.command.count(line[0].rstrip()) else ""

        for form in self.forms:
            output = form.sub(unless_notice, output)
        return output

    def _accounts_for(self, line: re.Match[str]) -> bool:
        earlier, last = self.before.last_pid, self.after.last_pid
        if "job" in line.re.groupindex:
            return earlier != last or int(line["job"]) in self.before.numbers - self.after.numbers
        # Process ids count up, and start again at the system's limit.
        pid = int(line["pid"])
        return earlier < pid <= last if earlier <= last else not last < pid <= earlier
