"""Many panes and many clients, and nothing left of them afterwards."""

from tests.harness import loads
from tests.harness.loads import MIB, Holdings
from tests.harness.systems import linux_only

pytestmark = linux_only


def test_20_clients_on_200_panes_get_their_own_answers_and_leave_nothing(daemon):
    before = Holdings.when_settled(daemon)
    assert len(loads.crowd(daemon, panes=200, runs=1000, clients=20)) == 1000
    # Python keeps, for later use, most of the room that small objects have once taken.
    extra = before.left_over(daemon, memory=30 * MIB)
    assert extra.is_nothing(memory=30 * MIB), extra


def test_panes_that_are_given_up_as_they_start_leave_nothing(daemon):
    before = Holdings.when_settled(daemon)
    with daemon.connect() as control:
        for _ in range(10):
            opening = control.send("tab.create", {"shell": "bash"})
            control.send("call.cancel", {"id": opening})
            control.call("call.cancel", {"id": opening})
        for _ in range(5):
            pane = control.call("tab.create", {"shell": "bash"})["pane"]
            splitting = control.send("pane.split", {"pane": pane, "shell": "bash"})
            control.call("pane.close", {"pane": pane})
            control.receive(lambda message, wanted=splitting: message.get("id") == wanted)
        # On a busy machine, a start can win against its cancellation.
        for tab in control.call("tab.list")["tabs"]:
            control.call("tab.close", {"tab": tab["tab"]})
    extra = before.left_over(daemon, memory=8 * MIB)
    assert extra.is_nothing(memory=8 * MIB), extra
