"""Finds the programs and shared files that tests need, and skips with the reason without them."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


def missing(what):
    """Skip for want of `what`, or fail where everything is meant to be installed."""
    if os.environ.get("DINOTTY_TEST_NO_SKIPS"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def need(program):
    return shutil.which(program) or missing(program)


def shared(name):
    path = REPOSITORY.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent", allow_module_level=True)
    return path
