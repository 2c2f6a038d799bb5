"""Runs at each start of Python under Wine."""

import sys

# `platform.system()`, which aiohttp calls on import, would wait two seconds for Wine's WMI to fail.
sys.modules["_wmi"] = None
