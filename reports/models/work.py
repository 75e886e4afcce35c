"""What workers share: work to do, locks, and answers from clusters."""

from django.db import models
from django.utils import timezone

UPLOADS = ""  # the lane of work that needs no cluster


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Work(models.Model):
    lane = models.TextField(default=UPLOADS, help_text="The cluster to ask; empty if none is needed")
    status = models.CharField(max_length=7, choices=Status, default=Status.QUEUED, db_index=True)
    error = models.TextField(default="")
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def pending(self) -> bool:
        return self.status in (Status.QUEUED, Status.RUNNING)


class JobList(Work):
    """One user's recent jobs on the cluster that `lane` names."""

    user = models.TextField()
    jobs = models.JSONField(default=list)
    left_out = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lane", "user"], name="one_job_list")]

    def __str__(self) -> str:
        return f"jobs of {self.user} on {self.lane}"


class Lock(models.Model):
    name = models.TextField(primary_key=True)
    holder = models.UUIDField()
    lease_until = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class SharedAnswer(models.Model):
    """The captures of some cluster-wide queries. They name other users, so no view shows them."""

    key = models.CharField(max_length=64, primary_key=True)
    asked_at = models.DateTimeField()
    good_until = models.DateTimeField()
    captures = models.BinaryField()

    def __str__(self) -> str:
        return self.key


class Heartbeat(models.Model):
    """One row: when a worker last answered."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.at.isoformat()
