"""What `tokens.json` may hold."""

import json
import math

import pytest

from dinotty.access.token_file import load
from dinotty.errors import UnusableFile


@pytest.mark.parametrize("field", ["created_at", "expires_at"])
@pytest.mark.parametrize("moment", [math.nan, math.inf, 1e18])
def test_a_time_that_is_no_date_is_refused(tmp_path, field, moment):
    token = {"id": "a", "name": "a", "sha256": "0", "capabilities": [], "scopes": {}}
    token |= {"created_at": 0, "expires_at": None, "stored": False, field: moment}
    (tmp_path / "tokens.json").write_text(json.dumps({"version": 1, "tokens": [token]}))
    with pytest.raises(UnusableFile, match=field):
        load(tmp_path / "tokens.json")
