import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reports.models.reports


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("restored_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredReport",
            fields=[
                ("lane", models.TextField(default="", help_text="The cluster to ask; empty if none is needed")),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=7,
                    ),
                ),
                ("error", models.TextField(default="")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease_until", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "owner",
                    models.TextField(db_index=True, default="", help_text="The account that sees it, besides staff"),
                ),
                ("anonymous", models.BooleanField(default=False, help_text="Open to whoever has its address")),
                (
                    "from_cluster",
                    models.BooleanField(default=False, help_text="A look-up, or that of another job in it"),
                ),
                ("requested_by", models.TextField(default="")),
                ("changes", models.JSONField(default=list, help_text="Sentences on what differs from `previous`")),
                ("cluster", models.TextField(default="")),
                ("job", models.TextField(default="")),
                ("cause", models.TextField(default="")),
                ("action", models.TextField(default="")),
                ("headline", models.TextField(default="")),
                ("ticket", models.CharField(blank=True, max_length=100, verbose_name="ticket reference")),
                ("note", models.TextField(blank=True, max_length=4000, verbose_name="staff note")),
                (
                    "note_is_shown",
                    models.BooleanField(default=False, verbose_name="show the note to the user and on share links"),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="revisions",
                        to="reports.storedreport",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Lock",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("holder", models.UUIDField()),
                ("lease_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="SharedAnswer",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("asked_at", models.DateTimeField()),
                ("good_until", models.DateTimeField()),
                ("captures", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("label", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_on", models.DateField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Content",
            fields=[
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="reports.storedreport",
                    ),
                ),
                ("collection", models.BinaryField()),
                ("document", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="JobList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lane", models.TextField(default="", help_text="The cluster to ask; empty if none is needed")),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=7,
                    ),
                ),
                ("error", models.TextField(default="")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease_until", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("user", models.TextField()),
                ("jobs", models.JSONField(default=list)),
                ("left_out", models.PositiveIntegerField(default=0)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("lane", "user"), name="one_job_list")],
            },
        ),
        migrations.CreateModel(
            name="LookUp",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("user", models.TextField()),
                ("cluster", models.TextField()),
                ("job", models.TextField(default="")),
                ("jobs_of", models.TextField(default="")),
                (
                    "report",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="reports.storedreport"
                    ),
                ),
            ],
            options={
                "ordering": ["-at"],
            },
        ),
        migrations.CreateModel(
            name="ShareLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=reports.models.reports.new_share_token, max_length=40, unique=True)),
                ("created_by", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="share_links",
                        to="reports.storedreport",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
    ]
