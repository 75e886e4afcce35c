"""A report's row, its large content, and its share links."""

import secrets
import uuid
from functools import cached_property

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from jobexplain.model.capture import Collection
from jobexplain.model.report import Report
from reports.models.packing import unpack
from reports.models.work import Work


class StoredReport(Work):
    """Holds what lists show. The document and the captures are loaded only when asked for."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.TextField(default="", db_index=True, help_text="The account that sees it, besides staff")
    anonymous = models.BooleanField(default=False, help_text="Open to whoever has its address")
    from_cluster = models.BooleanField(default=False, help_text="A look-up, or that of another job in it")
    requested_by = models.TextField(default="")
    previous = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="revisions")
    changes = models.JSONField(default=list, help_text="Sentences on what differs from `previous`")

    cluster = models.TextField(default="")
    job = models.TextField(default="")
    cause = models.TextField(default="")
    action = models.TextField(default="")
    headline = models.TextField(default="")

    ticket = models.CharField("ticket reference", max_length=100, blank=True)
    note = models.TextField("staff note", max_length=4000, blank=True)
    note_is_shown = models.BooleanField("show the note to the user and on share links", default=False)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"job {self.job}" if self.job else "upload"

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.id])

    @cached_property
    def document(self) -> Report:
        """Only once the report is done."""
        return unpack(self._content("document"), Report)

    @cached_property
    def document_json(self) -> msgspec.Raw:
        """The document exactly as it was stored."""
        return unpack(self._content("document"), msgspec.Raw)

    @cached_property
    def collection(self) -> Collection:
        """From the start for an upload, and once it is done for a look-up."""
        return unpack(self._content("collection"), Collection)

    def _content(self, column: str) -> bytes:
        packed: bytes = Content.objects.values_list(column, flat=True).get(report=self)
        return packed


class Content(models.Model):
    report = models.OneToOneField(StoredReport, primary_key=True, on_delete=models.CASCADE)
    collection = models.BinaryField()
    document = models.BinaryField()

    def __str__(self) -> str:
        return f"content of {self.report_id}"


def new_share_token() -> str:
    return secrets.token_hex(20)  # no punctuation, which mail and ticket markup would cut off


class ShareLink(models.Model):
    """Opens one report without sign-in. Revoking deletes it."""

    token = models.CharField(max_length=40, unique=True, default=new_share_token)
    report = models.ForeignKey(StoredReport, on_delete=models.CASCADE, related_name="share_links")
    created_by = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"share link for {self.report_id}"

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.token])

    @classmethod
    def valid(cls) -> "models.QuerySet[ShareLink]":
        return cls.objects.exclude(expires_at__lte=timezone.now())
