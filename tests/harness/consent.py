"""An agent whose calls may wait for the person, and the person who answers."""

import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.harness.daemon import DEADLINE, until

PATIENT = DEADLINE * 750


class Agent:
    """A new token. Each call returns a future of its HTTP reply."""

    def __init__(self, daemon, **terms):
        self.daemon = daemon
        self.name = f"agent-{uuid.uuid4().hex[:8]}"
        self.token = daemon.agent_token("read", "write", "create", "kill", name=self.name, **terms)
        self._threads = ThreadPoolExecutor()

    def post(self, path, **body):
        body = {"timeout": PATIENT, **body}
        return self._threads.submit(self.daemon.request, "POST", path, body, token=self.token)

    def run(self, pane, command, **fields):
        return self.post(f"/api/sessions/{pane}/run", command=command, **fields)

    def send(self, pane, command, **fields):
        return self.post(f"/api/sessions/{pane}/send", command=command, **fields)

    def keys(self, pane, text="", **fields):
        return self.post(f"/api/sessions/{pane}/keys", text=text, **fields)

    def requests(self):
        listed = self.daemon.ok("GET", "/api/requests")["requests"]
        return [request for request in listed if request["token_name"] == self.name]

    def request(self, **facts):
        """Its request with these facts, once there is one."""
        return until(
            lambda: next((each for each in self.requests() if facts.items() <= each.items()), None),
            f"a request with {facts}",
        )

    def answer(self, request=None, allow=True, **fields):
        """Answer as the person. By default, the request for which a call waits."""
        request = request or self.request(waiting=True)
        self.daemon.ok("POST", f"/api/requests/{request['id']}", {"allow": allow, **fields})
        return request

    def allowed(self, call):
        """The body of a call that asks, and is allowed."""
        self.answer()
        return ok(call)

    def unanswered(self, call):
        """The request of a call that times out, as one with a short timeout does if it asks."""
        reply = call.result()
        assert reply.status == 409, reply.body
        (request,) = [each for each in self.requests() if each["id"] in reply.body["error"]]
        return request


def ok(call):
    reply = call.result()
    assert reply.status == 200, reply.body
    return reply.body


def details(request):
    return {each["label"]: each["text"] for each in request["details"]}
