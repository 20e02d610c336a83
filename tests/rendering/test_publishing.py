import pytest

from derivations import InputError
from derivations.rendering.publishing import MANIFEST, publish


def test_our_own_pages_are_replaced_and_other_files_are_left(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    publish(tmp_path, {"a.html": "first"})
    publish(tmp_path, {"b.html": "other"})
    publish(tmp_path, {"a.html": "second"})
    assert (tmp_path / "a.html").read_text() == "second"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("written_before", [False, True])
def test_a_foreign_or_edited_file_stops_everything(tmp_path, written_before):
    if written_before:
        publish(tmp_path, {"b.html": "ours"})
    (tmp_path / "b.html").write_text("mine")
    with pytest.raises(InputError, match="b.html"):
        publish(tmp_path, {"a.html": "new", "b.html": "new"})
    assert (tmp_path / "b.html").read_text() == "mine"
    assert not (tmp_path / "a.html").exists()


def test_a_link_is_not_written_through(tmp_path):
    (tmp_path / "a.html").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="a.html"):
        publish(tmp_path, {"a.html": "new"})
    assert not (tmp_path / "elsewhere").exists()


def test_a_foreign_file_with_the_manifests_name_is_kept(tmp_path):
    (tmp_path / MANIFEST).write_text("mine")
    with pytest.raises(InputError, match=MANIFEST):
        publish(tmp_path, {"a.html": "new"})
    assert (tmp_path / MANIFEST).read_text() == "mine"
