"""What a run's reply says of background jobs that have stopped, failed or may have written output.

The `jobs=` field of a D mark is the table that `job_notices` reads and, after a slash, pairs of
words: `running PID`, `stopped PID`, `ended PID:STATUS`, and `writing PID` for a job whose output
may go to the terminal.
"""

import re

from msgspec import Struct

_FACT = re.compile(r"(running|stopped|writing|ended) (\d{1,9})(?::(\d{1,3}))?")
# After SIGHUP, SIGINT or SIGTERM, which someone has sent on purpose.
_ENDED_ON_REQUEST = ("0", "129", "130", "143")
_MAX_JOBS = 64
_MAX_QUOTED = 60


class Job(Struct):
    # The start of the run that began it. None for a person's job, whose fate is their own affair.
    origin: str | None
    is_stopped: bool = False
    is_writing: bool = False


class JobWatch(Struct):
    """Follows one shell's jobs from command to command."""

    jobs: dict[str, Job] = {}
    # A shell may tell of one job's end several times.
    last_ended: list[str] = []
    untold: list[str] = []

    def update(self, field: str, run: str | None, *, has_output: bool) -> list[str]:
        """Take in the D mark of a run or, for None, of a typed command. Returns a run's notes."""
        facts = _FACT.findall(field.partition("/")[2])[: 4 * _MAX_JOBS]
        ended = {pid: status for kind, pid, status in facts if kind == "ended"}
        earlier, self.jobs = self.jobs, {}
        for pid in dict.fromkeys(pid for _, pid, _ in facts if pid not in self.last_ended):
            old = earlier.get(pid) or Job(run and _quoted(run))
            job = Job(old.origin, ("stopped", pid, "") in facts, ("writing", pid, "") in facts)
            if pid not in ended:
                self.jobs[pid] = job
            if job.origin and job.is_stopped and not old.is_stopped:
                self.untold.append(
                    f"{_named(pid, job)} has stopped, as a job does that uses the terminal from "
                    "the background. End it and start it again with `</dev/null`, or resume it "
                    "with `fg`."
                )
            if job.origin and not old.is_stopped and ended.get(pid, "0") not in _ENDED_ON_REQUEST:
                self.untold.append(
                    f"{_named(pid, job)} has failed with status {ended[pid]}. "
                    "Read its output, and start it again if it is still needed."
                )
        self.last_ended = list(ended) or self.last_ended
        if run is None:
            return []
        notes, self.untold = self.untold, []
        return notes + [
            f"{_named(pid, job)} may have written into this output. "
            "To keep a job's output apart, start it with `>FILE 2>&1`."
            for pid, job in earlier.items()
            if has_output and job.is_writing and not job.is_stopped
        ]


def _quoted(command: str) -> str:
    start = " ".join(command[: 4 * _MAX_QUOTED].split())
    return start if len(start) <= _MAX_QUOTED else f"{start[:_MAX_QUOTED]}..."


def _named(pid: str, job: Job) -> str:
    origin = f", started by `{job.origin}`," if job.origin else ""
    return f"The background job with process id {pid}{origin}"
