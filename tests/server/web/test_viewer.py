"""The viewer's files as the daemon serves them."""

import re
from urllib.parse import urljoin

import pytest
from wcwidth import wcwidth

from dinotty.terminal import widens_as_emoji


def get(daemon, path):
    return daemon.request("GET", path, token=None)


def test_the_page_and_all_that_it_loads_need_no_credential(module_daemon):
    pending, types = ["/"], {}
    while pending:
        path = pending.pop()
        reply = get(module_daemon, path)
        assert reply.status == 200, path
        types[path] = reply.headers.get_content_type()
        named = re.findall(r'"((?:/viewer|\.\.?)/[\w/-]+\.\w+)"', reply.body.decode())
        pending += {urljoin(path, name) for name in named} - types.keys()
    assert types["/"] == "text/html"
    assert types["/viewer/vendor/xterm.js"] == "text/javascript"
    assert types["/viewer/vendor/xterm.css"] == "text/css"


def test_the_policy_allows_nothing_inline_or_from_elsewhere(module_daemon):
    policy = get(module_daemon, "/").headers["Content-Security-Policy"]
    directives = dict(each.split(" ", 1) for each in policy.split("; "))
    assert directives["default-src"] == directives["frame-ancestors"] == "'none'"
    assert set(directives.values()) == {"'none'", "'self'", "'script'"}


@pytest.mark.parametrize(
    "name",
    ["nothing.js", "vendor", "vendor/xterm.RECEIPT", "../__init__.py", "..%2f__init__.py", "%00"],
)
def test_nothing_but_its_files_is_served(module_daemon, name):
    assert get(module_daemon, f"/viewer/{name}").status == 404


def test_the_page_can_ask_whether_it_has_a_session(module_daemon):
    def signed_in(cookie):
        headers = {"Cookie": cookie}
        return module_daemon.ok("GET", "/api/auth/session", token=None, headers=headers)["signedIn"]

    cookie = module_daemon.request("POST", "/api/auth").headers["Set-Cookie"].partition(";")[0]
    assert [signed_in(each) for each in (cookie, cookie + "0", "")] == [True, False, False]


def test_the_widths_are_those_of_the_terminal(module_daemon):
    served = [1] * 0x110000
    for first, last, width in get(module_daemon, "/viewer/widths").body:
        served[first : last + 1] = [width] * (last + 1 - first)
    halves_of_flags = dict.fromkeys(range(0x1F1E6, 0x1F200), 1)
    unlike_wcwidth = {
        p: width for p, width in enumerate(served) if width != max(wcwidth(chr(p)), 0)
    }
    assert unlike_wcwidth == halves_of_flags


def test_the_emoji_that_widen_are_those_of_the_terminal(module_daemon):
    expected = list(filter(widens_as_emoji, range(0x20000)))
    assert get(module_daemon, "/viewer/emoji").body == expected
