import subprocess
from pathlib import Path

import pytest

from jobexplain.checks.folder import check_folder, file_system_of
from jobexplain.config import Config
from tests.support import need_root


@pytest.fixture
def small_disk(tmp_path):
    need_root()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k", "none", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def test_a_folder_that_cannot_be_made_fails(tmp_path):
    (tmp_path / "file").touch()
    outcome = check_folder(Config(data_dir=str(tmp_path / "file" / "data")))
    assert outcome.status == "failed"
    assert "Not a directory" in outcome.text


def test_a_nearly_full_disk_is_a_warning_and_a_full_one_fails(small_disk):
    config = Config(data_dir=str(small_disk))
    assert check_folder(config).status == "warning"
    (small_disk / "filler").write_bytes(bytes(64 * 1024))
    assert check_folder(config).status == "failed"


@pytest.mark.parametrize(
    ("folder", "kind"),
    [("/home/ada/data", "nfs4"), ("/homework", "ext4"), ("/home/local disk/data", "xfs")],
)
def test_a_folder_is_on_the_deepest_and_latest_mount_above_it(folder, kind):
    mounts = "/dev/a / ext4 rw\nauto /home autofs rw\nfs:/ /home nfs4 rw\n/dev/b /home/local\\040disk xfs rw\n"
    assert file_system_of(Path(folder), mounts) == kind
