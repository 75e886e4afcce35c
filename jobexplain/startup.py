"""Brings Django up for a command: settings checked, database migrated."""

import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from jobexplain import datafolder
from jobexplain.model.errors import Unreachable
from jobexplain.model.thresholds import Thresholds

_MIGRATION_LOCK = 0x6A6F6265  # any number that all our machines agree on


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "jobexplain.settings"
    os.umask(0o077)
    Thresholds.from_environment()
    django.setup()


def start_django() -> None:
    set_up_django()
    try:
        with datafolder.locked(settings.DATA_DIR):
            _migrate()
    except DatabaseError as error:
        raise Unreachable(f"The database cannot be used: {error}") from error
    finally:
        connection.close()


def _migrate() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:  # machines that start together take turns; closing lets go
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
