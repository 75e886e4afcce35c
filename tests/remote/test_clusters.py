import pytest

from jobexplain.model.errors import BadInput
from jobexplain.remote.clusters import load_clusters


def test_a_file_saved_on_windows_is_read(tmp_path):
    file = tmp_path / "clusters.toml"
    file.write_bytes(b'\xef\xbb\xbf[lab]\r\nscheduler = "slurm"\r\nhost = "login"\r\n')
    lab = load_clusters(str(file))["lab"]
    assert (lab.name, lab.scheduler, lab.host) == ("lab", "slurm", "login")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[lab]\nscheduler = "lsf"', r"\[lab\].*lsf"),
        ('[lab]\nscheduler = "slurm"\nhots = "login"', "unknown field `hots`"),
        ("[lab", "cannot be read"),
        ('scheduler = "slurm"', "cannot be read"),
    ],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "clusters.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        load_clusters(str(tmp_path / "clusters.toml"))
