"""A pane's terminal in the viewer: what it shows, and what it sends."""

import random
import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.harness.daemon import until
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only


def python(code):
    return shlex.join([sys.executable, "-c", code])


def test_a_person_types_even_with_the_switch_off(viewer, daemon, pane):
    daemon.switch(False)
    viewer.enter("echo héllo-$((6 * 7))")
    viewer.shows(pane, "héllo-42")
    expect(viewer.page.locator("#blocks li")).to_contain_text(["exit 0"])
    (block,) = daemon.call("block.list", {"pane": pane})["blocks"]
    assert block["actor"] == "person"


def test_a_reload_restores_the_screen_and_the_scrollback(viewer, daemon, pane):
    daemon.run(pane, "echo first-$((0 + 1)); seq 100; printf '\\e[38;2;250;120;10m%s\\e[m\\n' x{1}")
    viewer.page.reload()
    viewer.mirrors(pane)
    coloured = viewer.rows(pane).get_by_text("x{1}")
    viewer.page.emulate_media(color_scheme="dark")
    expect(coloured).to_have_css("color", "rgb(250, 120, 10)")
    assert "first-1" not in viewer.lines(pane)
    for _ in range(3):
        viewer.page.keyboard.press("Shift+PageUp")
    viewer.shows(pane, "first-1")


def test_a_file_is_edited_in_vim_across_a_reload(viewer, daemon, pane):
    viewer.enter(f"{need('vim')} -u NONE -N note.txt")
    viewer.shows(pane, "[New]")
    viewer.page.keyboard.type("iwritten in")
    viewer.shows(pane, "written in")
    viewer.page.reload()
    viewer.mirrors(pane)
    viewer.page.keyboard.type(" the viewer")
    viewer.page.keyboard.press("Escape")
    viewer.enter(":wq")
    viewer.shows(pane, "ready>")
    assert (daemon.user_home / "note.txt").read_text() == "written in the viewer\n"


def test_watching_answers_no_query_and_types_nothing(viewer, make_viewer, daemon, pane):
    asks = r"\x1b[c\x1b[>c\x1b[5n\x1b[6n\x1b[?1$p\x1b]11;?\x07\x1bP$qm\x1b\\\x1b[18t\x1b[?1004h"
    program = f"""
import os, tty
tty.setraw(0)
os.write(1, b"{asks}" + b"ASKED")
heard = b""
while not heard.endswith(b"!"):
    heard += os.read(0, 1000)
print(heard.count(b"\\x1b[") + heard.count(b"\\x1b]") + heard.count(b"\\x1bP"), "replies")
"""
    daemon.run(pane, python(program), timeout=1)
    viewer.shows(pane, "ASKED")
    make_viewer(beside=viewer).sign_in().shows(pane, "ASKED")
    viewer.page.keyboard.type("!")
    viewer.shows(pane, "ASKED8 replies")


def test_characters_take_as_many_cells_as_in_the_daemon(viewer, daemon, pane):
    # Wide, combining and zero-width ones, some of which are newer than xterm.js's own tables.
    alphabet = ["a", "b", "漢", "🦖", "🫠", "🩷", "☰", "e\u0301", "x\u200d", "ก\u0e31", "❯"]
    alphabet += ["❤\ufe0f", "1\ufe0f\u20e3", "a\ufe0f", "❤", "❤\u0301\ufe0f"]
    text = "".join(random.Random(5).choices(alphabet, k=900))
    (daemon.user_home / "wide.txt").write_text(text + "\n", "utf-8")
    daemon.run(pane, "cat wide.txt")
    viewer.mirrors(pane)


def test_an_emoji_of_several_characters_takes_the_cells_that_a_shell_counts(viewer, daemon, pane):
    cells = {"❤\ufe0f": 2, "👍🏽": 4, "👨\u200d👩\u200d👧": 6, "🇩🇪": 2, "🇩🇪🇯🇵": 4, "☝🏽": 3}
    rows = [text for emoji, count in cells.items() for text in (emoji, "x" * count)]
    lines = "".join(f"{text}\x1b[31m|\x1b[m\n" for text in rows)
    (daemon.user_home / "emoji.txt").write_text(lines, "utf-8")
    daemon.run(pane, "clear; cat emoji.txt")
    viewer.mirrors(pane)
    bars = [bar.bounding_box()["x"] for bar in viewer.rows(pane).get_by_text("|", exact=True).all()]
    assert len(bars) == len(rows)
    assert bars[0::2] == pytest.approx(bars[1::2], abs=1)


def test_reverse_video_has_the_backgrounds_colour_in_the_light_theme(viewer, daemon, pane):
    daemon.run(pane, r"clear; printf '\e[7mreversed\e[m\n'")
    expect(viewer.rows(pane).get_by_text("reversed", exact=True)).to_have_css(
        "color", "rgb(255, 255, 255)"
    )


def test_programs_are_told_the_themes_background(viewer, daemon, pane):
    def background(pane):
        ask = r"read -rs -d $'\a' -p $'\e]11;?\a' reply; echo ${reply#*rgb:}"
        return daemon.run(pane, ask)["stdout"].strip()

    assert background(pane) == "ffff/ffff/ffff"
    viewer.button("Light or dark").click()
    until(lambda: background(pane) == "1212/1616/1d1d")
    assert background(daemon.open_pane("bash")) == "1212/1616/1d1d"


def test_it_catches_up_with_a_flood_and_survives_leaving_in_the_middle(viewer, daemon, pane):
    other = daemon.open_pane("bash", title="other", focus=False)
    expect(viewer.tab("other")).to_be_visible()
    daemon.run(pane, "yes 'a line of a flood'", timeout=300, max_output=10)
    viewer.shows(pane, "a line of a flood")
    viewer.shortcut("J")
    viewer.shows(other, "ready>")
    viewer.shortcut("K")
    viewer.shows(pane, "a line of a flood")
    viewer.page.keyboard.press("Control+C")
    daemon.until_at_prompt(pane)
    viewer.mirrors(pane)
    daemon.run(pane, "seq 500000; echo end-$((1 + 1))", max_output=10)
    viewer.shows(pane, "end-2")
    viewer.mirrors(pane)


def test_a_selection_is_copied_and_pasted_by_shortcut(viewer, daemon, pane):
    daemon.run(pane, "clear; echo word$((40 + 2))")
    viewer.shows(pane, "word42")
    viewer.pane(pane).locator(".xterm-screen").dblclick(position={"x": 10, "y": 6})
    viewer.shortcut("C")
    viewer.page.keyboard.type("echo got-")
    viewer.shortcut("V")
    viewer.shows(pane, "echo got-word42")


def test_an_exited_pane_keeps_its_screen_and_follows_the_layout(viewer, daemon, pane):
    viewer.enter("echo last-$((1 + 2)); exit 3")
    expect(viewer.pane(pane)).to_contain_text("Exited with 3")
    viewer.page.keyboard.type("x")
    rows = len(viewer.lines(pane))
    viewer.page.set_viewport_size({"width": 1280, "height": 500})
    until(lambda: len(viewer.lines(pane)) < rows)
    viewer.shows(pane, "last-3")
    expect(viewer.page.locator("#toasts")).to_be_empty()


def test_the_browser_notifies_of_a_secret_only_while_nobody_looks(viewer, daemon, pane):
    page = viewer.page
    page.evaluate("""() => {
      window.notified = [];
      window.Notification = class {
        static requestPermission = async () => "granted";
        constructor(_, { body }) { notified.push(body); }
      };
    }""")
    viewer.shortcut("H")
    page.get_by_label("Notify me").check()
    page.keyboard.press("Escape")

    def ask(label):
        daemon.run(daemon.open_pane("bash", label=label), "read -s", return_on_input=True)
        expect(viewer.button(f"Waiting for a secret in {label}")).to_be_visible()

    assert daemon.call("workspace.list")["attended"]
    ask("seen")
    page.evaluate("document.hasFocus = () => false; dispatchEvent(new Event('blur'))")
    until(lambda: not daemon.call("workspace.list")["attended"])
    ask("unseen")
    assert page.evaluate("notified") == ["A command in unseen is waiting for a secret."]


def test_a_person_is_called_to_a_hidden_pane_and_types_its_secret(viewer, daemon, pane):
    asking = daemon.open_pane("bash", label="deploy", focus=False)
    token = daemon.agent_token("read", "write")
    command = 'read -rsp "Passphrase: " word; echo "length ${#word}"'
    daemon.run(asking, command, token=token, return_on_input=True)

    expect(viewer.page).to_have_title("● Waiting for a secret · Dinotty")
    expect(viewer.tab("deploy: Waiting for a secret")).to_be_visible()
    viewer.button("Waiting for a secret in deploy").click()
    viewer.has_keyboard(asking)
    expect(viewer.pane(asking).locator("header")).to_contain_text("Passphrase:")

    # A script that takes the focus now must not get the secret.
    daemon.open_pane("bash", title="intruder")
    expect(viewer.tab("intruder")).to_be_visible()
    viewer.enter("hunter2")
    viewer.shows(asking, "length 7")
    expect(viewer.page.locator("#waiting")).to_be_empty()
    assert "hunter2" not in viewer.page.content() + (daemon.home / "audit.log").read_text()
