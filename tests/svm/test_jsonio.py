import io
import os

import pytest

from svm.errors import InputError
from svm.files import AlreadyExists, write_text
from svm.jsonio import parse_json, read_json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_reads_paths_and_open_files_as_editors_save_them(tmp_path, encoding):
    path = tmp_path / "a.json"
    path.write_bytes('{\r\n"é": 1}\r\n'.encode(encoding))
    assert read_json(path).value == read_json(io.BytesIO(path.read_bytes())).value == {"é": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{\n"a": }', "f:2:6: not valid JSON"),
        ("[" * 300 + "]" * 300, "nested more than"),
        ("[" * 100_000, "nested more than"),
        ("9" * 5000, "more than 4000 digits"),
        ("[NaN]", "NaN is not a number"),
        ('{"a": 1, "a": 2}', '"a" appears twice'),
    ],
    ids=range(7),
)
def test_bad_text_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text, "f")


def test_errors_name_the_json_path():
    data = parse_json('{"a": {"#1": [true]}}', "f")
    with pytest.raises(InputError) as error:
        data["a"]["#1"].items()[0].integer()
    assert str(error.value) == 'f: $.a["#1"][0]: expected an integer, found true'


def test_a_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "a.json"
    write_text(path, "first")
    with pytest.raises(AlreadyExists):
        write_text(path, "second")
    assert path.read_text() == "first"
    write_text(path, "third", overwrite=True)
    assert path.read_text() == "third"
    assert os.listdir(tmp_path) == ["a.json"]


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "a.json"
    path.write_text("old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_text(path, "new", overwrite=True)
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["a.json"]
