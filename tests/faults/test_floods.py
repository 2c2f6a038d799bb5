"""Panes that write without end, and those who listen too slowly."""

import base64

import psutil

from tests.harness import loads
from tests.harness.daemon import until
from tests.harness.loads import FLOODS, MIB, Holdings
from tests.harness.systems import linux_only
from tests.harness.terminal import Probe

pytestmark = linux_only


def test_three_floods_spoil_no_run_take_bounded_memory_and_stop_for_ctrl_c(daemon):
    flooding = [loads.start_flood(daemon, command) for command in FLOODS.values()]
    loads.runs_beside_floods(daemon, runs=30, size=60 * MIB)
    for pane, block in flooding:
        loads.interrupt(daemon, pane, block)
        assert daemon.run(pane, "echo calm")["stdout"] == "calm\n"
    assert loads.peak_memory(daemon) < 300 * MIB


def test_a_flood_is_not_kept_and_closing_its_pane_gives_the_memory_back(daemon):
    before = Holdings.when_settled(daemon)
    pane, _ = loads.start_flood(daemon, f"yes {'x' * 100}")
    until(lambda: loads.bytes_read(daemon) > 150 * MIB)
    assert 15 * MIB < loads.peak_memory(daemon) - before.memory < 80 * MIB
    daemon.call("pane.close", {"pane": pane})
    extra = before.left_over(daemon, memory=8 * MIB)
    assert extra.is_nothing(memory=8 * MIB), extra


def test_a_pane_with_a_backlog_can_be_closed(capped):
    pane, block = loads.start_flood(capped, FLOODS["cursor-addressed"])
    shell = psutil.Process(capped.call("pane.get", {"pane": pane})["pid"])
    with capped.connect() as control:
        waiting = control.send("block.wait", {"block": block, "maxOutput": 10})
        control.call("pane.close", {"pane": pane})
        assert control.result(waiting)["exitCode"] == -1
    assert not shell.is_running()
    assert capped.run(capped.open_pane(), "echo calm")["stdout"] == "calm\n"


def test_a_subscriber_that_stops_reading_is_told_what_it_missed(capped, pane):
    with capped.connect() as control:
        events = control.subscribe("events.subscribe", {"kinds": ["pane.titleChanged"]})
        titles = r"printf '\033]0;%s\007' $(seq 20000); echo done"
        assert capped.run(pane, titles)["stdout"] == "done\n"
        heard = 0
        while (event := next(events))["type"] != "events.dropped":
            heard += 1
            assert event["payload"]["title"] == str(heard)
        assert event["payload"]["count"] > 0


def test_a_viewer_gets_a_large_scrollback_whole_in_its_first_frame(daemon):
    pane = daemon.open_pane("bash", cols=300, rows=10)
    daemon.run(pane, "printf '%0290d\\n' $(seq 4000)", max_output=1)
    with daemon.connect() as control:
        frame = next(control.subscribe("pane.attach", {"pane": pane}))
    shown = Probe(300, 10, output=base64.b64decode(frame["data"], validate=True)).everything()
    assert [int(row) for row in shown if row.isdigit()] == list(range(1, 4001))


def test_a_viewer_that_stops_reading_gets_the_present_when_it_returns(capped, pane):
    with capped.connect() as control:
        frames = control.subscribe("pane.attach", {"pane": pane})
        assert next(frames)["reset"]
        flood = f"yes {'x' * 99} | head -c 5000000; echo end"
        assert capped.run(pane, flood, max_output=10)["stdout"].endswith("end\n")
        capped.run(pane, "exit")
        assert any(frame["reset"] for frame in frames)


def test_ctrl_c_frees_a_pane_from_a_stream_that_nobody_reads(capped, pane):
    with capped.connect() as control:
        items = control.subscribe("pane.stream", {"pane": pane, "command": f"yes {'x' * 99}"})
        block = next(items)["block"]
        assert capped.call("pane.wait", {"pane": pane, "text": "xx"})["reason"] == "match"
        assert capped.call("pane.wait", {"pane": pane, "quiet": 300})["reason"] == "quiet"
        loads.interrupt(capped, pane, block)
        assert capped.run(pane, "seq 200000 | tail -n 1")["stdout"] == "200000\n"
        rest = list(items)
    assert not any(item["lost"] for item in rest)
    assert rest[-1]["finished"]["exitCode"] == 130
