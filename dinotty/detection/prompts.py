"""What the text of a prompt, or of the command before it, suggests. Never proof by itself."""

import re
import shlex
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from dinotty.detection import repls
from dinotty_platform.shells import shell_type, typed

# No prompt is longer, and the patterns below stay quick.
MAX_PROMPT = 1024

_QUESTION = re.compile(
    r"""(?: [:?：？>»›❯] \s* | [$#%\])=] \s+ | \(END\) | --More--.* ) $
      | \? \s | \b y(?:es)? \s* / \s* no? \b | \b (?:press|hit) \s .* \b (?:key|enter|return) \b""",
    re.VERBOSE | re.IGNORECASE,
)
_PROGRESS = re.compile(r"^(?!--More--).*\d\s?%|[=#]{3}>?\s*[\]|]")
# A label such as "Downloading model: ", which the result is to follow.
_ACTIVITY = re.compile(
    r"""^\W* (?: (?:down|up)?load | wait | fetch | pull | push | check | runn | build | compil
        | install | connect | scann | process | resolv | stopp | test | updat | read | writ | sav
        | generat | comput | calculat | search | copy | extract | analy[sz] | deploy | sync
      ) ing \b (?! .* \b (?:input|enter|key|press|answer|y/n) \b ) [^?]* : \s* $""",
    re.VERBOSE | re.IGNORECASE,
)
# A whole line, with the answer to be typed on the next.
_REQUEST = re.compile(
    r"""(?: [?？] | \b y(?:es)? \s* / \s* no? [\])]? [:?]? ) \s* $
      | ^\W* (?:please,?\s)? (?: (?:enter|type|paste|choose|select) \s .* : \s* $
          | (?:enter|type) \s \S+ \s to \s | (?:press|hit) \s \W? (?:any\skey|enter|return) \b )""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTER = re.compile(r"[ │]*[❯›●◉>] (?=\S)")
# A choice that the pointer is not at.
_CHOICE = re.compile(r"[ │]*(?:[○◯◻☐] |  )(?=\S)")
_MENU_TITLE = re.compile(r"[ │]*[?◆] \S")
_KEY_HINT = re.compile(r"(?i)[↑↓◆○◯◻☐]|\b(?:press|arrows?|enter|select|choose|pick)\b")
_READ = re.compile(r"(?i)\bread(?:-host)?\b[^;|&\n]*")
# The options with which fish and PowerShell draw a mask in the place of what is typed.
_MASK_OPTION = re.compile(r" (?:-[a-zA-Z]{0,3}s[a-zA-Z]{0,3}\b|--silent|(?i:-As|-Mask))")
_SECRET = re.compile(
    r"""pass\s?(?:word|phrase|code|wort) | \b(?:pin|secret|token|otp|2fa|api.key|kennwort|senha)\b
      | verification\scode | mot\sde\spasse | contraseña | пароль
      | 密码 | 密碼 | パスワード | 암호""",
    re.VERBOSE | re.IGNORECASE,
)
_SHELL_SIGN = re.compile(r"(?:[$#]|(?<!\d)%) $|[❯λ»] ?$|^➜ ")
# Programs that ask for input use these too.
_SHARED_SIGN = re.compile(r"\S> $|^[\w.()@-]+[>#$]$")
_ASKING = re.compile(r"(?:[:?]|\b[yY](?:es)?\]?(?:/| or )\[?[nN]o?\W*)\s*$")
_SHELL_CONTINUATION = re.compile(r"(?:[a-z]+(?: [a-z]+)*)?> |\s*")
_LAUNCHERS = frozenset({"su", "sudo", "doas", "chroot", "script", "docker", "podman", "kubectl"})
_LOGIN = re.compile(
    r"\bsu(?: -l?)?(?: \w+)?$|^(?:sudo|doas)(?: -u \S+)? -[is]$|(?: run| attach) .*"
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_TOKEN = re.compile(rf"(?:{_QUOTED.pattern}|\\.|[^\s;&|])+|[;&|\n]")
_ASSIGNMENT = re.compile(r"\w+=")
_LEAVING = re.compile(r"(?:\.|sys\.|process\.)?\b(?:exit|quit|logout|exec)\b|\\q$")
_SSH_OPTION_WITH_VALUE = re.compile(r"-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]")
_SHELL_OPTION_WITH_VALUE = frozenset({"-o", "+o", "-O", "+O", "--rcfile", "--init-file", "-C"})


def is_question(line: str) -> bool:
    is_label = _ACTIVITY.search(line) and not names_secret(line)
    return bool(_QUESTION.search(line)) and not (is_label or _PROGRESS.search(line))


def is_request(line: str) -> bool:
    """Whether a line that has been ended asks for an answer. Headings end in a colon too."""
    return bool(_REQUEST.search(line))


def is_menu(lines: Sequence[str]) -> bool:
    """Whether the lines have a list to choose from. A test runner's list has pointers too."""
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        pointer = _POINTER.match(line)
        choices = filter(None, map(_CHOICE.match, (above, below)))
        if _MENU_TITLE.match(line) or (pointer and any(c.end() == pointer.end() for c in choices)):
            return True
    return False


def offers_keys(lines: Sequence[str]) -> bool:
    """Whether the lines name keys to press, or have the symbol of a question or a choice."""
    return any(map(_KEY_HINT.search, lines))


def reads_masked(command: str, line: str) -> bool:
    """Whether fish or PowerShell, running this command, may be asking for a secret on this line."""
    reads, question = _READ.findall(command), line.strip(" :")
    quoting = [each for each in reads if question and question in each]
    return any(map(_MASK_OPTION.search, quoting or reads))


def names_secret(line: str) -> bool:
    return bool(_SECRET.search(line))


def asks(line: str) -> bool:
    """Whether the line asks for an answer, which a prompt for commands does not."""
    return bool(_ASKING.search(line)) and not repls.well_known(line)


def has_shell_sign(line: str) -> bool:
    return is_only_for_shells(line) or bool(_SHARED_SIGN.search(line))


def is_only_for_shells(line: str) -> bool:
    """Whether the line ends in a sign that little but a shell's prompt does."""
    return bool(_SHELL_SIGN.search(line)) and not _PROGRESS.search(line)


def continues_shell(line: str) -> bool:
    return bool(_SHELL_CONTINUATION.fullmatch(line))


def is_interactive(argv: Sequence[str]) -> bool:
    """Whether a shell or an interpreter with these arguments has no script to run."""
    arguments = iter(argv[1:])
    for argument in arguments:
        if argument in _SHELL_OPTION_WITH_VALUE:
            next(arguments, None)
        elif not argument.startswith(("-", "+")):
            return False
    return True


def ssh_target(argv: Sequence[str]) -> tuple[str | None, str]:
    """Where ssh with these arguments goes, and what it runs there: "" for a login shell."""
    arguments = iter(argv[1:])
    host = None
    for argument in arguments:
        if _SSH_OPTION_WITH_VALUE.fullmatch(argument):
            next(arguments, None)
        elif not argument.startswith("-"):
            if host:
                return host, " ".join([argument, *arguments])
            host = argument
    return host, ""


def remote_command(argv: Sequence[str]) -> str:
    return ssh_target(argv)[1]


def prints(command: str, prompt: str) -> bool:
    """Whether the command quotes the end of the prompt, as `read -p '$ '` does."""
    return len(prompt) > 1 and any(prompt[-2:] + quote in command for quote in "'\"")


def reads(command: str) -> bool:
    """Whether the command has a shell ask for input with the keyboard set as at its own prompt."""
    return bool(re.search(r"\b(?:read|vared)\s", command))


def sets_prompt(command: str) -> bool:
    """Whether the command assigns the prompt or removes it, so that it may look like anything."""
    return bool(re.search(r"\bPS1=|\bunset [\w ]{0,100}\bPS1\b", command))


def changes_prompt(command: str) -> bool:
    """Whether a different prompt is to be expected after the command."""
    moves = last_words(command)[:1] in ([], ["cd"], ["pushd"], ["popd"], ["."], ["source"])
    return moves or leaves(command) or opens_prompt(command)


def last_words(command: str) -> list[str]:
    """The words of the last simple command, unquoted, without the assignments before it."""
    tokens = _TOKEN.findall(command[-MAX_PROMPT:].rstrip("; \r\n"))
    last = list(takewhile(lambda token: token not in ";&|\n", reversed(tokens)))[::-1]
    return [
        _QUOTED.sub(lambda quoted: quoted[0][1:-1], word)
        for word in dropwhile(_ASSIGNMENT.match, last)
    ]


def leaves(command: str) -> bool:
    """Whether the command ends by ending its shell or REPL, or by putting another in its place."""
    return any(map(_LEAVING.match, last_words(command)[:1]))


def may_leave(command: str) -> bool:
    """Whether any part of the command could do that."""
    return bool(_LEAVING.search(command))


def may_kill_shell(command: str) -> bool:
    """Whether a signal that ends the shell could be the command's own doing."""
    return bool(re.search(r"\b(?:kill|exec|Stop-Process)\b", command))


def opens_prompt(command: str) -> bool:
    """Whether the command ends by starting a shell or a REPL, or something that leads to one."""
    return bool(program_opened(command))


def program_opened(command: str) -> str:
    """The name of that shell or REPL, or else of what leads to it, such as `ssh`. "" for none."""
    words = last_words(command)
    while words and (
        shell_type(words[0]) in ("exec", "env", "busybox") or _ASSIGNMENT.match(words[0])
    ):
        del words[0]
    if not words:
        return ""
    name = shell_type(words[0])
    if name == "ssh":
        return program_opened(remote) if (remote := remote_command(words)) else name
    if name in repls.INTERPRETERS or typed.dialect_of(name):
        module = shell_type(words[2]) if words[1:2] == ["-m"] and words[2:] else ""
        return module if repls.is_repl(module) else name if is_interactive(words) else ""
    if name in _LAUNCHERS:
        is_login = len(words) == 1 or _LOGIN.search(" ".join(words))
        return program_opened(shlex.join(_launched(words))) or (name if is_login else "")
    return name if repls.is_repl(name) else ""


def _launched(words: list[str]) -> list[str]:
    """The command that a launcher such as sudo or docker is given."""
    rest = words[1:]
    if shell_type(words[0]) in ("sudo", "doas"):
        while rest and rest[0].startswith("-"):
            del rest[: 2 if rest[0] in ("-u", "-g") else 1]
        return rest
    # A container may have the name of a REPL too, so the last such word is the program.
    starts = [at for at, word in enumerate(rest) if repls.is_repl(word) or typed.dialect_of(word)]
    if starts and {"exec", "run"} & set(rest):
        return rest[starts[-1] :]
    return last_words(rest[-1]) if rest else []


def goes_on_after_prompt(command: str) -> bool:
    """Whether the status of the command may be that of something run after the shell in it."""
    is_compound = any(token in ";&|\n" for token in _TOKEN.findall(command.strip()[-MAX_PROMPT:]))
    return is_compound and not opens_prompt(command)
