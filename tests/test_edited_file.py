"""Following a file that a person edits."""

from dinotty.edited_file import FollowedFile, read_text
from dinotty.errors import UnusableFile


def test_a_passing_fault_is_told_once_and_ends_without_another_edit(tmp_path, caplog):
    path, locked, seen = tmp_path / "file", [], []

    def load(path):
        if locked:
            raise UnusableFile("in use")
        return read_text(path)

    path.write_text("old")
    followed = FollowedFile(path, load, lambda: seen.append((followed.value, followed.fault)))
    followed.refresh()
    path.write_text("newer")
    locked.append(True)
    followed.refresh()
    followed.refresh()
    locked.clear()
    followed.refresh()
    assert seen == [("old", "in use"), ("newer", None)]
    assert caplog.messages == ["in use"]
