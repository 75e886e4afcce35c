"""What is kept about people, besides Django's own accounts."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class ApiToken(models.Model):
    """Only the token's digest is kept. Revoking deletes it."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.label or f"token {self.pk}"


class Allowance(models.Model):
    """How much of a rate limit someone has used: all is restored at `restored_at`."""

    key = models.CharField(max_length=64, primary_key=True)
    restored_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key


class LookUp(models.Model):
    """Who asked a cluster about which job, or for whose list of jobs. It outlives the report."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.TextField()
    cluster = models.TextField()
    job = models.TextField(default="")
    jobs_of = models.TextField(default="")
    report = models.ForeignKey("StoredReport", null=True, on_delete=models.SET_NULL)

    class Meta:
        ordering = ["-at"]

    def __str__(self) -> str:
        return f"{self.user} looked up {self.job or self.jobs_of}"
