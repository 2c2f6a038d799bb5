"""Every shell/case pair of the shared cases, and the bash ones in older versions too."""

import json

import pytest

from tests.harness.programs import shared
from tests.harness.shells import BASHES

PAIRS = [
    pytest.param(name, case, id=f"{name}-{case['name']}")
    for case in map(json.loads, shared("cases/run.jsonl").read_text("utf-8").splitlines())
    for shell in case["shells"]
    for name in (BASHES if shell == "bash" else [shell])
]


@pytest.mark.parametrize(("name", "case"), PAIRS)
def test_case(open_shell, name, case):
    shell = open_shell(name, rc=case.get("rc"))
    for step in case["steps"]:
        code, stdout = shell.run(step["command"])
        assert code > 0 if step["exit_code"] == "nonzero" else code == step["exit_code"]
        assert stdout == step.get("stdout", stdout)
