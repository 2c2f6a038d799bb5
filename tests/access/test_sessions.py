"""Codes and sessions are bounded in time and number."""

import time

from dinotty.access.sessions import CODE_LIFETIME, MAX_KEPT, Sessions


def test_a_code_expires(monkeypatch):
    sessions = Sessions(lambda: None)
    fresh, stale = sessions.new_code(), sessions.new_code()
    assert sessions.redeem(fresh)
    later = time.time() + CODE_LIFETIME + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not sessions.redeem(stale)


def test_the_oldest_session_and_code_give_way():
    sessions = Sessions(lambda: None)
    cookies = [sessions.start() for _ in range(MAX_KEPT + 1)]
    codes = [sessions.new_code() for _ in range(MAX_KEPT + 1)]
    assert [bool(sessions.identify(each)) for each in cookies] == [False] + [True] * MAX_KEPT
    assert [sessions.redeem(each) for each in codes] == [False] + [True] * MAX_KEPT
