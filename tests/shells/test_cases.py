"""Every shell/case pair of the cases in tests/data, and the bash ones in older versions too."""

import pytest

from tests.harness.cases import cases, check_steps
from tests.harness.shells import BASH_3, BASHES, FISHES

NAMES = {"bash": BASHES, "fish": FISHES, "pwsh": []}  # PowerShell has its own tests.

PAIRS = [
    pytest.param(name, case, id=f"{name}-{case['name']}")
    for case in cases("run.jsonl", "everyday.jsonl", "state.jsonl")
    for shell in case["shells"]
    for name in NAMES.get(shell, [shell])
    # bash 3.2 has no ${name@P}.
    if not (BASH_3 and name == "bash-legacy" and case["name"] == "printed-prompt")
]


@pytest.mark.parametrize(("name", "case"), PAIRS)
def test_case(open_shell, name, case):
    check_steps(case, open_shell(name, rc=case.get("rc")).run)
