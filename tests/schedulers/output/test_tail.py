import getpass
import os
import subprocess

from jobexplain.schedulers.output.tail import MOST_BYTES, tail_command, tail_query


def read(path, owner=None):
    command = tail_query(str(path), owner or getpass.getuser(), "7").command
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True, timeout=20)


def test_the_last_lines_of_the_owners_file_are_read_whatever_its_name(tmp_path):
    path = tmp_path / "it's $(a) {job}.out"
    path.write_text("".join(f"line {number}\n" for number in range(1000)))
    assert read(path).stdout.splitlines() == [f"line {number}" for number in range(800, 1000)]


def test_one_endless_line_is_capped(tmp_path):
    (tmp_path / "out").write_text("x" * 10 * MOST_BYTES)
    assert len(read(tmp_path / "out").stdout) == MOST_BYTES


def test_another_accounts_file_is_not_read_even_through_a_link(tmp_path):
    (tmp_path / "private").write_text("not for the job's owner")
    (tmp_path / "out").symlink_to(tmp_path / "private")
    done = read(tmp_path / "out", owner="nobody")
    assert (done.returncode, done.stdout) == (1, "")
    assert "does not belong" in done.stderr


def test_a_pipe_a_folder_and_a_missing_file_are_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path, tmp_path / "missing"):
        assert "no regular file" in read(path).stderr


def test_a_leading_home_folder_is_left_for_the_shell_and_the_rest_is_quoted():
    assert tail_command("~ann/a b.e7") == "tail -n 200 ~ann/'a b.e7'"
    assert tail_command("~$(id)/a") == "tail -n 200 '~$(id)/a'"
