"""Taking turns, timeouts, refusals and blocks. What commands mean is tested with each shell."""

import pytest

from tests.harness.daemon import RpcError, until


def test_runs_queue_in_order_and_each_gets_its_own_output(module_daemon, bash):
    with module_daemon.connect() as control:
        commands = [f"echo $((n += 1)) {number}" for number in range(1, 41)]
        calls = [control.send("pane.run", {"pane": bash, "command": each}) for each in commands]
        outputs = [control.result(each)["stdout"] for each in calls]
    assert outputs == [f"{number} {number}\n" for number in range(1, 41)]


def test_after_a_timeout_the_command_carries_on_and_its_block_can_be_awaited(call):
    early = call("pane.run", command="echo one; read -s; echo two; (exit 3)", timeout=200)
    assert (early["method"], early["exitCode"]) == ("timeout", -1)
    call("pane.wait", text="one")
    until(lambda: call("block.wait", returnOnInput=True)["method"] == "waiting_input")
    call("pane.type", keys=["Enter"])
    late = call("block.wait", block=early["block"])
    assert (late["method"], late["exitCode"], late["stdout"]) == (
        "shell_integration",
        3,
        "one\ntwo\n",
    )


def test_a_busy_pane_names_its_command_and_the_refused_one_never_runs(call):
    call("pane.run", command="cat", timeout=50)
    with pytest.raises(RpcError, match="busy running 'cat'") as caught:
        call("pane.run", command="refused=1", timeout=300)
    assert caught.value.code == "busy"
    call("block.interrupt")
    assert call("pane.run", command='echo "[$refused]"')["stdout"] == "[]\n"


def test_a_refusal_does_not_quote_a_command_to_a_token_that_may_not_read(module_daemon, bash, call):
    call("pane.run", command="cat # private", timeout=50)
    token, body = module_daemon.agent_token("write"), {"command": "true", "timeout": 50}
    reply = module_daemon.request("POST", f"/api/sessions/{bash}/run", body, token=token)
    assert reply.status == 409
    assert "private" not in reply.body["error"]


def test_a_run_is_not_typed_into_a_command_that_was_typed_ahead(call):
    call("pane.input", data="sleep 0.2\rcat\r")
    with pytest.raises(RpcError, match="busy"):
        call("pane.run", command="echo mine", timeout=1500)
    until(lambda: call("block.list")["blocks"][0]["command"] == "cat")
    call("pane.type", keys=["C-d"])
    assert call("block.wait", block=call("block.list")["blocks"][0]["id"])["stdout"] == ""


def test_a_run_waits_for_a_command_that_a_person_has_half_entered(call):
    call("pane.input", data="for n in 1 2\r")
    with pytest.raises(RpcError, match="busy"):
        call("pane.run", command="echo mine", timeout=500)
    cursor = call("pane.type", text="do echo $n; done\r")["cursor"]
    assert call("block.wait", since=cursor)["stdout"] == "1\n2\n"
    assert call("pane.run", command="echo mine")["stdout"] == "mine\n"


def test_interrupting_a_block_that_has_ended_leaves_the_next_alone(call):
    ended = call("pane.run", command="true")["block"]
    running = call("pane.run", command="read word; echo got $word", returnOnInput=True)["block"]
    call("block.interrupt", block=ended)
    call("pane.type", text="it\r")
    assert call("block.wait", block=running)["stdout"] == "it\ngot it\n"


def test_a_missing_folder_is_refused_and_nothing_runs(call):
    with pytest.raises(RpcError, match="no-such-folder"):
        call("pane.run", command="ran=1", cwd="no-such-folder")
    assert call("pane.run", command='echo "[$ran]"')["stdout"] == "[]\n"


def test_a_command_past_the_limit_is_refused_by_its_bytes(call):
    with pytest.raises(RpcError, match="1 MiB"):
        call("pane.run", command=": " + "é" * 2**19)


def test_truncation_keeps_head_and_tail_and_says_how_to_read_the_rest(call):
    whole = "".join(f"{number}\n" for number in range(1, 5001))
    result = call("pane.run", command="seq 5000", maxOutput=101)
    text, omitted = result["stdout"], result["omitted"]
    assert (len(text), result["truncated"]) == (101, True)
    rest = call(
        "block.read",
        block=result["block"],
        fromLine=omitted["fromLine"],
        fromColumn=omitted["fromColumn"],
    )
    assert text[: omitted["at"]] + rest["output"] == whole
    assert whole.endswith(text[omitted["at"] :])


def test_a_block_is_read_by_range_and_searched(call):
    call("pane.run", command="seq 200000")
    middle = call("block.read", fromLine=10, lines=2)
    assert (middle["output"], middle["totalLines"]) == ("10\n11\n", 200000)
    assert middle["next"] == {"fromLine": 12, "fromColumn": 0}
    assert call("block.read", fromLine=-2)["output"] == "199999\n200000\n"
    assert call("block.read", fromLine=300000)["output"] == ""
    found = call("block.search", regex="^1?99999$")
    assert [(each["line"], each["text"]) for each in found["matches"]] == [
        (99999, "99999"),
        (199999, "199999"),
    ]
    first = call("block.search", regex="7", limit=2)
    assert ([each["line"] for each in first["matches"]], first["more"]) == ([7, 17], True)
    every = call("block.search", regex="000$", limit=1000)["matches"]
    assert [each["line"] for each in every] == list(range(1000, 200001, 1000))


def test_a_typed_command_becomes_a_block(call):
    call("pane.run", command="cd /usr")
    cursor = call("pane.type", text="echo typed; (exit 7)", keys=["Enter"])["cursor"]
    result = call("block.wait", since=cursor)
    assert (result["stdout"], result["exitCode"]) == ("typed\n", 7)
    read = call("block.read")
    assert read["prompt"] == "ready> echo typed; (exit 7)\n"
    assert (read["block"]["command"], read["block"]["cwd"]) == ("echo typed; (exit 7)", "/usr")


def test_waiting_for_typed_input_cannot_miss_a_fast_command(call):
    for number in range(30):
        cursor = call("pane.type", text=f"(exit {number})\r")["cursor"]
        assert call("block.wait", since=cursor)["exitCode"] == number


def test_input_typed_ahead_is_awaited_as_its_own_command(call):
    call("pane.run", command="sleep 0.3; (exit 1)", timeout=50)
    cursor = call("pane.type", text="(exit 2)\r")["cursor"]
    assert call("block.wait", since=cursor)["exitCode"] == 2


def test_an_answer_is_awaited_as_the_command_that_took_it(call):
    call("pane.run", command="read n; (exit $n)", returnOnInput=True)
    assert call("block.wait", since=call("pane.type", text="9\r")["cursor"])["exitCode"] == 9


def test_input_that_starts_nothing_is_not_waited_for(call):
    with pytest.raises(RpcError, match="started no command"):
        call("block.wait", since=call("pane.type", keys=["Enter"])["cursor"])


def test_old_blocks_give_way_to_the_budget_and_the_latest_is_whole(call):
    first = call("pane.run", command="echo first")
    for _ in range(5):
        last = call("pane.run", command="seq 450000", maxOutput=0)
    assert call("block.read", block=first["block"])["missing"]
    assert call("block.read", block=last["block"])["totalLines"] == 450000
    assert call("pane.output", since=first["cursor"], maxOutput=10)["lost"]


@pytest.mark.parametrize(
    "command",
    [
        "printf 'a\\rb'; sleep 0.1; printf '\\rcd\\n'; sleep 0.1; printf end",
        "printf 'one\\ntwo\\n'; sleep 0.1; printf '\\033[2AONE\\n\\nthree\\n'",
        "seq 400000",
        "head -c 3000000 /dev/zero | tr '\\0' x",
        "true",
    ],
)
def test_a_stream_adds_up_to_the_output_of_a_run(module_daemon, bash, call, command):
    text = ""
    with module_daemon.connect() as control:
        for item in control.subscribe("pane.stream", {"pane": bash, "command": command}):
            assert not item["lost"]
            text = text[: len(text) - item["erase"]] + item["text"]
    assert item["finished"]["exitCode"] == 0
    assert text == call("pane.run", command=command)["stdout"]


def test_a_stream_longer_than_a_block_holds_loses_nothing_to_a_slow_reader(module_daemon, bash):
    size = 40_000_000
    command = f"yes {'x' * 99} | head -c {size}"
    with module_daemon.connect() as control:
        items = control.subscribe("pane.stream", {"pane": bash, "command": command})
        module_daemon.call("pane.wait", {"pane": bash, "quiet": 300})
        assert sum(len(item["text"]) - item["erase"] for item in items) == size


def test_a_stream_ends_at_a_prompt_that_its_command_opens(module_daemon, bash):
    with module_daemon.connect() as control:
        *_, last = control.subscribe("pane.stream", {"pane": bash, "command": "sh"})
    assert last["finished"]["state"] == "running"
    assert module_daemon.run(bash, "echo $0")["stdout"] == "sh\n"


def test_lines_sent_before_the_first_prompt_keep_their_order(module_daemon, tmp_path):
    (tmp_path / ".bashrc").write_text("sleep 0.3\n")
    pane = module_daemon.open_pane("bash", env={"HOME": tmp_path})
    with module_daemon.connect() as control:
        sends = [
            control.send("pane.send", {"pane": pane, "command": f"s+=' {n}'"}) for n in range(20)
        ]
        assert all(control.result(each)["ok"] for each in sends)
    assert module_daemon.run(pane, "echo $s")["stdout"].split() == list(map(str, range(20)))


def test_a_block_is_not_found_in_another_pane(module_daemon, call):
    block = module_daemon.run(module_daemon.open_pane("bash"), "true")["block_id"]
    with pytest.raises(RpcError, match="in another pane"):
        call("block.read", block=block)


def test_a_run_that_returns_on_input_does_not_queue_behind_a_question(call):
    call("pane.run", command="read -p 'Name? '", returnOnInput=True)
    with pytest.raises(RpcError, match=r"waits for input at 'Name\? '; the command did not run"):
        call("pane.run", command="true", returnOnInput=True, timeout=3_600_000)
