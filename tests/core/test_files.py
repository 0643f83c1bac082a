import os

import pytest

from signaldesk.core.errors import InputError
from signaldesk.core.files import read_json, write_atomically


def test_replacing_waits_for_a_reader_to_let_go(tmp_path, monkeypatch):
    real, refusals = os.replace, [PermissionError(), PermissionError()]

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        real(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    def chunks():
        yield b"half"
        raise OSError

    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(OSError):
        write_atomically(tmp_path / "a", chunks())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{\n"a"：1}', "line 2"), ('{"a": 1, "a": 2}', "twice"), ("[" * 100_000, "limit of 50 levels")],
    ids=["colon", "repeat", "deep"],
)
def test_bad_json_is_explained(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_json(tmp_path / "a.json")
