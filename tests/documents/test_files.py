"""Replacing a file: a failure leaves the old one, and success changes only the content."""

import os
import stat

import pytest

from streamchunk._documents.output_files import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def replace(path, content):
    with replacing(path) as file:
        file.write(content)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_bytes(b"old text")
    return tmp_path / "old"


@pytest.mark.parametrize("name", ["old", "new"])
def test_a_failure_changes_nothing(tmp_path, old, name):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / name) as file:
        file.write(b"half")
        file.flush()
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["old"] and old.read_bytes() == b"old text"


@posix
@pytest.mark.parametrize("content", [b"", b"new", b"new and much longer"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_owner_mode_and_links_stay(tmp_path, old, link, content):
    if os.getuid() == 0:
        os.chown(old, 1234, 4321)
    old.chmod(0o2750)
    os.utime(old, (0, 0))
    link(old, tmp_path / "link")
    before = old.stat()
    replace(tmp_path / "link", content)
    after = old.stat()
    assert old.read_bytes() == content and old.samefile(tmp_path / "link") and after.st_mtime
    assert (after.st_uid, after.st_gid, after.st_mode) == (
        before.st_uid,
        before.st_gid,
        before.st_mode,
    )
    assert sorted(os.listdir(tmp_path)) == ["link", "old"]


@posix
def test_a_new_file_follows_the_umask_and_may_have_a_long_name(tmp_path, old):
    replace(tmp_path / ("窑" * 85), b"new")
    assert stat.S_IMODE((tmp_path / ("窑" * 85)).stat().st_mode) == stat.S_IMODE(old.stat().st_mode)


@pytest.mark.parametrize("name", ["new/", "new/.", "old/", "missing/file", "old/file", ""])
def test_an_impossible_path_is_named(tmp_path, old, name):
    with pytest.raises(OSError) as caught:
        replace(f"{tmp_path}/{name}", b"new")
    assert caught.value.filename == f"{tmp_path}/{name}"
    assert os.listdir(tmp_path) == ["old"] and old.read_bytes() == b"old text"


@posix
def test_a_descriptor_is_written_where_it_stands(tmp_path):
    with open(tmp_path / "log", "wb", buffering=0) as log:
        log.write(b"one ")
        replace(f"/dev/fd/{log.fileno()}", b"two ")
        log.write(b"three")
    assert (tmp_path / "log").read_bytes() == b"one two three"
