"""A pwsh that is started inside another shell, and so has no hooks."""

import pytest

from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.mark.parametrize(("place", "kind"), [("pane bash", "nested"), ("ssh bash", "remote")])
def test_it_takes_runs_with_true_exit_codes(sit, place, kind):
    seat = sit(place)
    assert seat.run(f"{need('pwsh')} -NoLogo")["context"]["kind"] == kind
    assert seat.result("sh -c 'test -t 1 && exit 7'") == (7, "")
    assert seat.result("$v = $LASTEXITCODE; function f { '東' }; cd /usr; return") == (0, "")
    assert seat.result("$v\nf; exit 3; 'no'") == (3, "7\n東\n")
    assert seat.result("Get-Item absent; sh -c 'exit 7'")[0] == 7
    for failure in ("sh -c 'exit 7'; Get-Item absent", "throw 'bad'", "'open"):
        assert seat.result(failure)[0] == 1
    assert seat.result("$PWD.Path; $env:K", cwd="/", env={"K": "a'b"}) == (0, "/\na'b\n")
    seat.wait(prompt=True)
    seat.type("6 *")
    seat.see_last_line("6 *")
    assert seat.result("$PWD.Path; $env:K") == (0, "/usr\n")
    seat.see_last_line("6 *")
    seat.type(" 7\r")
    seat.see("\n42")
    began = seat.run("'up'; Start-Sleep 99", until="up")
    seat.type("\x03")
    assert seat.finish(began)["exit_code"] == 130
    assert "__dy" not in seat.screen()
    assert seat.result("exit 4")[0] == 4
    assert seat.result("test $BASH_VERSION") == (0, "")
