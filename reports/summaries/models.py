"""A summary is one survey of each cluster. Its mail waits as letters until a mail server has taken it."""

from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from jobexplain.survey.items import Item, Overview
from reports.models import StoredReport, Work
from reports.models.packing import unpack


class Summary(models.Model):
    night = models.DateField(null=True, unique=True, help_text="In the site's zone; null for an extra one")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{timezone.localtime(self.created_at):%Y-%m-%d %H:%M %Z}"

    def get_absolute_url(self) -> str:
        return reverse("summary", args=[self.pk])


class Survey(Work):
    """Of the cluster that `lane` names."""

    summary = models.ForeignKey(Summary, on_delete=models.CASCADE, related_name="surveys")
    figures = models.JSONField(default=dict)
    gone = models.PositiveIntegerField(null=True, help_text="Items that the last survey had; null for the first")

    class Meta:
        ordering = ["lane"]

    def __str__(self) -> str:
        return self.lane

    @cached_property
    def overview(self) -> Overview:
        return msgspec.convert(self.figures, Overview)


class Entry(models.Model):
    """An item, with what it is searched and ordered by."""

    survey = models.ForeignKey(Survey, on_delete=models.CASCADE, related_name="entries")
    key = models.CharField(max_length=64, help_text="The same for the item in every summary")
    user = models.TextField(db_index=True)
    folded = models.BooleanField()
    for_admin = models.BooleanField()
    weight = models.FloatField()
    job_count = models.PositiveIntegerField()
    jobs_before = models.PositiveIntegerField(null=True, help_text="In the last survey; null if it was not there")
    first_seen = models.DateTimeField()
    content = models.BinaryField()
    report = models.ForeignKey(StoredReport, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        ordering = ["-for_admin", "-weight", "pk"]

    def __str__(self) -> str:
        return self.item.title

    @cached_property
    def item(self) -> Item:
        return unpack(self.content, Item)

    @property
    def is_new(self) -> bool:
        return self.jobs_before is None


class Mute(models.Model):
    key = models.CharField(max_length=64, unique=True)
    until = models.DateField(help_text="The last day on which it is muted")
    label = models.TextField()
    by = models.TextField()

    class Meta:
        ordering = ["until"]

    def __str__(self) -> str:
        return self.label

    @classmethod
    def current(cls) -> "models.QuerySet[Mute]":
        return cls.objects.filter(until__gte=timezone.localdate())


class Subscription(models.Model):
    """An account without one has the defaults."""

    user = models.OneToOneField(User, primary_key=True, on_delete=models.CASCADE)
    address = models.EmailField("your e-mail address", blank=True)
    own_part = models.BooleanField("mail me when something is wrong with my jobs", default=False)
    whole = models.BooleanField("mail me the staff's summary each night", default=True)

    def __str__(self) -> str:
        return self.address

    @classmethod
    def of(cls, user: User) -> "Subscription":
        return getattr(user, "subscription", None) or cls(user=user, address=user.email)


class Told(models.Model):
    """A job about which its owner has had mail."""

    user = models.TextField(db_index=True)
    cluster = models.TextField()
    job = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.user} about {self.job}"


class Letter(models.Model):
    summary = models.ForeignKey(Summary, on_delete=models.CASCADE, related_name="letters")
    address = models.TextField()
    message_id = models.TextField()
    subject = models.TextField()
    text = models.TextField()
    html = models.TextField()
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True, help_text="Null once it is settled")
    error = models.TextField(default="", help_text="Empty once it is sent")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"letter to {self.address}"


class Start(models.Model):
    """One row: when the schedule first ran. Nights before that were not missed."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.at.isoformat()
