"""A run lands where its caller's last reply said, whatever the order of events."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty.detection.tty import Sight
from dinotty.history.blocks import PERSON, Actor
from dinotty.pane.machine import contexts, events, routing
from dinotty_platform.inspection import Evidence, Program, Reader
from dinotty_platform.shells.typed import Dialect
from tests.pane.machine.simulation import SECRET, Machine

CALLERS = [Actor("one", "token:1"), Actor("two", "token:2")]


def sight(name, evidence, line):
    reader = Reader(Program(0, name, (name,)), "keys", evidence)
    return Sight(reader, None, line, True, False, True, False, True, 1.0)


PROGRAMS = {
    "ssh far": sight("ssh", Evidence.RELAY, "far$ "),
    "psql": sight("psql", Evidence.POLL, "shop=# "),
    "zsh": sight("zsh", Evidence.POLL, "% "),
}


class World:
    """A pane whose shell starts one program at a time. It knows where keys really go."""

    def __init__(self):
        self.machine = Machine()
        # The program that is running, who started it, and what the terminal shows of it.
        self.program = None
        self.starter = self.sight = None
        self.started = 0
        # By caller: the program whose prompt its last reply named, or None for the shell.
        self.told = {}

    def start(self, command, actor):
        if self.program is None:
            self.machine.type(f"{command}\r".encode(), actor)
            self.machine.mark("C", cmd=command)
            self.started += 1
            self.program, self.starter = (command, self.started), actor

    def draw_prompt(self):
        if self.program:
            shown = PROGRAMS[self.program[0]]
            program = replace(shown.reader.program, pid=100 + self.started)
            self.sight = replace(shown, reader=replace(shown.reader, program=program))

    def die(self):
        if self.program:
            self.program = self.sight = None
            self.machine.prompt(255)
            self.machine.wait()

    def look(self):
        """As a timer, a wait or the queue does."""
        prompt = self.sight and routing.prompt_in(self.machine.state, self.sight)
        if prompt:
            self.machine.see(prompt)
        return prompt

    def type_line(self, actor):
        if self.look():
            self.machine.send(events.KeysTyped(b"ls\r", actor, 1.0, at_prompt=True))

    def reply(self, caller, stops_at_prompt):
        is_at_prompt = stops_at_prompt and self.look() is not None
        is_inside = contexts.current(self.machine.state).kind != "shell"
        assert is_inside or not is_at_prompt
        self.machine.send(events.ContextReported(caller))
        self.told[caller] = self.program if is_inside else None

    def run(self, caller):
        machine, prompt = self.machine, self.look()
        route = routing.route(machine.state, prompt)
        if route is routing.Route.PROBE:
            machine.send(events.ProbeSent("nonce", ""))
            machine.mark("A", secret="nonce", quoting=Dialect.POSIX.value)
            prompt = self.look()
            route = routing.route(machine.state, prompt)
        assert (route is None) == bool(self.program and not self.sight)
        if route is None:
            return
        state, told = machine.state, self.told.get(caller, self.program)
        is_expected = told == self.program or (told is None and self.starter == caller)
        if contexts.surprise(state, caller, contexts.expectations_of(state, caller)):
            # Only what another caller has yet to hear of can refuse a run that is as expected.
            assert not is_expected or set(self.told.values()) - {None, self.program}
            self.reply(caller, stops_at_prompt=False)
            state = machine.state
            assert not contexts.surprise(state, caller, contexts.expectations_of(state, caller))
            return
        assert is_expected
        secret = {routing.Route.HOOKS: SECRET, routing.Route.REPL: None}.get(route, "inner")
        machine.send(events.RunStaged("true", caller, secret))
        if secret:
            machine.mark("C", secret=secret, run=machine.state.count)
        if route is routing.Route.HOOKS:
            machine.prompt(0)
        elif secret:
            machine.mark("D", 0, secret=secret)
        else:
            machine.send(events.ReplRunEnded(prompt))
        self.reply(caller, stops_at_prompt=False)


anyone, callers = st.sampled_from([PERSON, *CALLERS]), st.sampled_from(CALLERS)
actions = st.one_of(
    st.tuples(st.just(World.start), st.sampled_from(sorted(PROGRAMS)), anyone),
    st.tuples(st.sampled_from([World.draw_prompt, World.die, World.look])),
    st.tuples(st.just(World.type_line), anyone),
    st.tuples(st.just(World.reply), callers, st.booleans()),
    st.tuples(st.just(World.run), callers),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(actions, min_size=15, max_size=40))
def test_a_run_lands_where_the_last_reply_said_or_is_refused_once(sequence):
    world = World()
    for action, *arguments in sequence:
        action(world, *arguments)
