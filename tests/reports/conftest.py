import pytest
from msgspec.structs import replace

from jobexplain.model.errors import NoSuchJob
from jobexplain.remote.clusters import Cluster
from tests.lab.service import PS
from tests.reports.app import signed_in
from tests.support import pasted


@pytest.fixture
def alice(db):
    return signed_in("alice")


@pytest.fixture
def bob(db):
    return signed_in("bob")


@pytest.fixture
def staff(db):
    return signed_in("sam", staff=True)


@pytest.fixture
def cluster(settings, monkeypatch):
    """A cluster "lab" that has alice's job 27 and bob's job 28. tests/service has the real one."""
    settings.CLUSTERS = {"lab": Cluster(name="lab", scheduler="slurm")}

    def collect(cluster, job, *, user, shared):
        owner = {"27": "alice", "28": "bob"}.get(job)
        if owner is None or user not in (None, owner):
            raise NoSuchJob(job, cluster.name)
        return replace(pasted(PS), job=job, scheduler="slurm", cluster=cluster.name, owner=owner)

    monkeypatch.setattr("reports.work.making.collect", collect)
    monkeypatch.setattr("reports.work.joblists.list_jobs", lambda cluster, user: [])
