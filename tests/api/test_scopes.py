"""Nothing of a pane outside a token's scopes shows to it, or changes for it."""

import json
from types import SimpleNamespace

import pytest

from tests.harness.daemon import RpcError

CAPABILITIES = ("list", "read", "write", "create", "kill")


@pytest.fixture(scope="module")
def scene(module_daemon):
    """A hidden tab, then one with a hidden pane and the token's own, all labelled alike."""
    daemon = module_daemon
    apart = daemon.open_pane(label="twin", title="private")
    beside = daemon.open_pane(label="hidden")
    own = daemon.call("pane.split", {"pane": beside, "label": "twin"})["pane"]
    scopes = {f"terminal:{each}": [own] for each in CAPABILITIES}
    token = daemon.agent_token(*CAPABILITIES, scopes=scopes)
    block = daemon.run(beside, "echo secret")["block_id"]
    with daemon.connect() as control:
        control.call("auth.login", {"token": token})
        yield SimpleNamespace(own=own, beside=beside, apart=apart, block=block, call=control.call)


def code_of(scene, method, **params):
    with pytest.raises(RpcError) as refusal:
        scene.call(method, params)
    return refusal.value.code


@pytest.mark.parametrize("method", ["workspace.list", "tab.list"])
def test_listings_and_layouts_name_only_its_own(scene, method):
    listing = json.dumps(scene.call(method))
    assert scene.own in listing
    assert not [
        each for each in (scene.beside, scene.apart, "hidden", "private") if each in listing
    ]


def test_only_a_full_id_tells_that_another_pane_or_block_exists(scene):
    assert scene.call("pane.get", {"pane": "twin"})["pane"] == scene.own
    assert code_of(scene, "pane.read", pane="hidden") == "notFound"
    assert code_of(scene, "pane.read", pane=scene.beside[-8:]) == "notFound"
    assert code_of(scene, "block.read", block=scene.block[-8:]) == "notFound"
    assert code_of(scene, "tab.close", tab="private") == "notFound"
    assert code_of(scene, "tab.close", tab="2") == "notFound"
    assert code_of(scene, "pane.read", pane=scene.beside) == "forbidden"
    assert code_of(scene, "block.read", block=scene.block) == "forbidden"
    assert code_of(scene, "events.subscribe", pane=scene.beside) == "forbidden"


def test_a_hidden_panes_label_does_not_find_its_tab(scene):
    assert code_of(scene, "tab.close", tab="hidden") == "notFound"


def test_it_cannot_change_a_neighbour_through_its_own_pane_or_tab(scene):
    assert code_of(scene, "pane.resize", pane=scene.own, cols=9, rows=9) == "forbidden"
    assert code_of(scene, "tab.resize", tab="1", cols=9, rows=9) == "forbidden"
    assert code_of(scene, "tab.close", tab="1") == "forbidden"
    assert code_of(scene, "label.set", target=scene.beside, label="x") == "forbidden"
