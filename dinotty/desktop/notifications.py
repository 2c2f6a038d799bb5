"""Decides when to tell an absent person that a command or a request waits for them."""

from dinotty.desktop.menu import Json, one_line


class Notifications:
    def __init__(self) -> None:
        self._known: set[tuple[object, ...]] = set()
        self._known_requests: set[str] = set()
        self._is_attended = False

    def due(self, tree: Json) -> list[str]:
        """A text for each request for a secret that is new in this tree, unless someone looks."""
        asking = {
            (pane["pane"], pane["lastBlock"], pane["input"]["prompt"]): _text(tab, pane)
            for window in tree["windows"]
            for tab in window["tabs"]
            for pane in tab["panes"]
            if pane["input"] and pane["input"]["kind"] == "secret"
        }
        new = [text for request, text in asking.items() if request not in self._known]
        self._known = set(asking)
        self._is_attended = tree["attended"]
        return [] if self._is_attended else new

    def due_for_requests(self, requests: list[Json]) -> list[str]:
        """A text for each token that has a new request, unless someone looks."""
        new = [each for each in requests if each["id"] not in self._known_requests]
        self._known_requests = {each["id"] for each in requests}
        return [] if self._is_attended else list(dict.fromkeys(map(_request_text, new)))


def _request_text(request: Json) -> str:
    """Without the command, for the reason that `_text` gives."""
    wanted = "a secret" if request["missing"] or request["ungranted"] else "your consent"
    return f"{one_line(request['tokenName'])} is waiting for {wanted}."


def _text(tab: Json, pane: Json) -> str:
    """Without the command or its prompt: desktops keep notifications, and show them when locked."""
    name = pane["label"] or tab["title"] or pane["shellType"]
    return f"A command in {one_line(name)} is waiting for a secret."
