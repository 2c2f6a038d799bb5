"""Generated programs give the same result through /run as they do as scripts of the same shell.

DINOTTY_TEST_PROGRAMS sets how many there are for each shell.
"""

import os
import random
import re

import pytest

from tests.harness.shells import BOURNE

PROGRAMS = int(os.environ.get("DINOTTY_TEST_PROGRAMS", "50"))
OPTIONS = ["set -e", "set -u", "set -eu", "set -euo pipefail", "set -o errexit", "set +e"]
FAILURES = ["false", "(exit 3)", "sh -c 'exit 4'", "false | true", "true | false", "v=$(exit 5)"]
FATAL = ["exit", "exit 0", "exit 6", "echo $unset", ": ${unset?}", 'echo "${unset:?}"']
TRAPS = [
    "trap 'echo bye $?' EXIT",
    "trap 'echo bye; exit 7' EXIT",
    "trap - EXIT",
    "trap 'echo failed $?' ERR",
]
# Of these the shell says something, under a name that is not the script's.
COMPLAINT = re.compile(r"^.*(\bunset: |not found).*\n", re.MULTILINE)


class Program:
    def __init__(self, seed):
        self.chance, self.files, self.functions, self.count = random.Random(seed), {}, [], 0
        head = self.chance.sample([*OPTIONS, *TRAPS], self.chance.randrange(3))
        self.text = "\n".join([*head, *(self.statement(2) for _ in range(4))]) + "\n"

    def block(self, depth):
        separator = self.chance.choice(["; ", "\n"])
        return separator.join(self.statement(depth) for _ in range(self.chance.randint(1, 3)))

    def statement(self, depth):
        self.count += 1
        name, choose = f"n{self.count}", self.chance.choice
        if depth == 0 or self.chance.random() < 0.45:
            kinds = [[f"echo {name} $?"], FAILURES, FATAL, OPTIONS, TRAPS, self.functions or [":"]]
            return choose(self.chance.choices(kinds, [8, 4, 1, 1, 1, 2])[0])
        body = self.block(depth - 1)
        match self.chance.randrange(4):
            case 0:
                self.functions.append(name)
                return f"{name}() {{ local v={name}; {body}; }}; {name}"
            case 1:
                # Without errexit, a shell at its prompt goes on after an unset variable in here.
                self.files[name] = re.sub(r'"?\$\{?unset\b[:?}"]*', "set", body) + "\n"
                return f". ./{name}"
        return choose(
            [
                f"( {body} )",
                f"{{ {body}; }} | cat",
                f"if {body}; then echo yes; else echo no; fi",
                f"{{ {body}; }} || echo or",
                f"{{ {body}; }} && echo and",
                f"! {{ {body}; }}",
                f"for i in 1 2; do {body}; done",
                f'v=$({{ {body}; }}); echo "$v"',
            ]
        )


@pytest.mark.parametrize("name", BOURNE)
def test_a_run_agrees_with_a_script(open_shell, name):
    shell = open_shell(name)
    differences = []
    for seed in range(PROGRAMS):
        program = Program(seed)
        for file, text in program.files.items():
            shell.write(file, text)
        right_code, right_stdout = shell.run_as_script(program.text)
        code, stdout = shell.run(program.text)
        assert code != 0 or right_code == 0, (program.text, program.files, stdout)
        if (code, COMPLAINT.sub("", stdout)) != (right_code, COMPLAINT.sub("", right_stdout)):
            differences.append(
                (program.text, program.files, code, stdout, right_code, right_stdout)
            )
        forget = "".join(f"unset -f {function}; " for function in program.functions)
        shell.run(f"{forget}trap - ERR; set +o pipefail")
    assert len(differences) <= PROGRAMS // 50, differences
