"""Windows, tabs, panes and their command blocks: running, waiting and events."""

from dinotty.workspace.blocks import Actor, Block
from dinotty.workspace.pane import Pane
from dinotty.workspace.startup import Startup
from dinotty.workspace.tabs import Tab, Window
from dinotty.workspace.workspace import Workspace

__all__ = ["Actor", "Block", "Pane", "Startup", "Tab", "Window", "Workspace"]
