"""Tests what the service stands on. Django is set up, and nothing is migrated."""

import os
from collections.abc import Iterator

from django.conf import settings
from django.core import checks, mail
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from jobexplain.celery import app
from jobexplain.model.outcome import Outcome
from jobexplain.text.phrases import say_count
from reports.health import worker_answers

_MAIL_SECONDS = 10


def check_service() -> Iterator[Outcome]:
    yield from _proxy()
    yield from _deployment()
    yield (database := _database())
    yield (broker := _broker())
    if database.status == broker.status == "ok":
        yield _worker()
    if os.environ.get("JOBEXPLAIN_EMAIL_URL") or os.environ.get("JOBEXPLAIN_EMAIL_URL_FILE"):
        yield _mail()


def _proxy() -> Iterator[Outcome]:
    """Only a warning, since `serve` may get its socket on the command line."""
    config = settings.CONFIG
    if config.proxy_user_header and not config.proxy_secret and not config.bind.startswith("unix:"):
        text = "With a proxy's user header and no secret, the web server starts only on a Unix socket."
        yield Outcome("warning", "settings", text, "Set JOBEXPLAIN_PROXY_SECRET, or JOBEXPLAIN_BIND=unix:PATH.")


def _deployment() -> Iterator[Outcome]:
    """Django's own checks, for a site that has a public address."""
    origin = settings.CONFIG.origin
    if origin.startswith("https:"):
        for message in checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True):
            if not message.is_silenced():
                yield Outcome("warning", "settings", message.msg, "See 'In production' in docs/settings.md.")
    elif origin:
        text = f"At {origin}, passwords and sessions travel unencrypted."
        yield Outcome("warning", "settings", text, "Put a proxy with TLS in front, and use an https public URL.")


def _database() -> Outcome:
    name = f"{connection.display_name} database {connection.settings_dict['NAME']}"
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("CREATE TABLE jobexplain_check (id integer)")  # the right that migrations need
            transaction.set_rollback(True)
        executor = MigrationExecutor(connection)
    except Error as error:
        mend = (
            "See that the server runs, that JOBEXPLAIN_DATABASE_URL is right, and that its user owns the database."
            if connection.vendor == "postgresql"
            else "Give the file to the service's account, or restore a backup if it is damaged."
        )
        return Outcome("failed", "database", f"The {name} cannot be used: {error}", mend)
    if unknown := sorted(executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys()):
        text = f"The {name} is of a later version of jobexplain: it has the migration {'.'.join(unknown[-1])}."
        return Outcome("failed", "database", text, "Upgrade jobexplain here, or restore the backup of this version.")
    if pending := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        text = f"The {name} lacks {say_count(len(pending), 'migration')}."
        return Outcome("warning", "database", text, "Start `jobexplain serve`, which migrates it.")
    return Outcome("ok", "database", f"The {name} is up to date.")


def _broker() -> Outcome:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            app.send_task("sweep", connection=broker, retry=False)
            name = broker.as_uri() if settings.CONFIG.broker_url else "The queue in the data folder"
    except Exception as error:  # each transport has its own errors
        mend = (
            "See that Redis runs, and that JOBEXPLAIN_BROKER_URL has its host, port and password."
            if settings.CONFIG.broker_url
            else "Give all of the data folder to the service's account."
        )
        return Outcome("failed", "broker", f"It takes no messages: {error}", mend)
    return Outcome("ok", "broker", f"{name} takes messages.")


def _worker() -> Outcome:
    if worker_answers():
        return Outcome("ok", "worker", "A worker answers.")
    mend = "Start `jobexplain serve`, with the same database and broker."
    return Outcome("warning", "worker", "No worker answers, so reports would wait.", mend)


def _mail() -> Outcome:
    """Connects and signs in, but sends nothing."""
    try:
        with mail.get_connection(timeout=_MAIL_SECONDS):
            pass
    except (OSError, ValueError) as error:
        mend = "See that the server runs, and that JOBEXPLAIN_EMAIL_URL has its scheme, host, port and password."
        return Outcome("failed", "mail", f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT} cannot be used: {error}", mend)
    return Outcome("ok", "mail", f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT} answers.")
