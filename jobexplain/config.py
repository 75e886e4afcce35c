"""The service's settings, each declared once: `public_url` is JOBEXPLAIN_PUBLIC_URL. docs/settings.md lists them."""

import ipaddress
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct

from jobexplain.model.errors import BadInput

_HEADER = r"^[A-Za-z0-9-]*$"


def _about(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


class Config(Struct, frozen=True, kw_only=True):
    data_dir: Annotated[str, _about("Folder for the database, queue and key; `$XDG_DATA_HOME/jobexplain` if unset")] = (
        ""
    )
    database_url: Annotated[str, _about("`postgres://user:password@host/name`; SQLite in the data folder if unset")] = (
        ""
    )
    broker_url: Annotated[
        str, _about("`redis://host:6379/0`; a queue in the data folder if unset", pattern=r"^$|^[a-z+]+://")
    ] = ""
    secret_key: Annotated[str, _about("Signs sessions; the same on all machines. Made in the data folder if unset")] = (
        ""
    )
    clusters: Annotated[str, _about("Path of the clusters file; without it, only pastes are explained")] = ""
    advice: Annotated[str, _about("Path of the file with the site's own advice")] = ""
    help_desk: Annotated[
        str, _about("E-mail or web address of the help desk", pattern=r"^$|^https?://\S+$|^[^\s@:?]+@[^\s@?]+$")
    ] = ""
    time_zone: Annotated[str, _about("The site's time zone, such as `Europe/Prague`")] = "UTC"

    public_url: Annotated[
        str, _about("The address that users open, with its prefix if any", pattern=r"^$|^https?://[^\s/?#]+[^\s?#]*$")
    ] = ""
    allowed_hosts: Annotated[str, _about("More host names by which the server is reached, separated by commas")] = ""
    bind: Annotated[str, _about("The address to listen on, or `unix:PATH`; `serve --bind` overrides it")] = "127.0.0.1"
    anonymous_uploads: Annotated[
        bool | None, _about("Pasting without an account. If unset: on, until a proxy, host or other address is set")
    ] = None

    staff_group: Annotated[str, _about("Members of this LDAP, proxy or Unix group are staff")] = ""
    proxy_user_header: Annotated[str, _about("The header in which a proxy names the user", pattern=_HEADER)] = ""
    proxy_groups_header: Annotated[str, _about("The header in which it lists their groups", pattern=_HEADER)] = ""
    proxy_secret: Annotated[
        str, _about("What the proxy sends in `X-Proxy-Secret`; not needed over a Unix socket", pattern=r"^[!-~]*$")
    ] = ""
    ldap_url: Annotated[str, _about("`ldaps://host` turns LDAP sign-in on", pattern=r"^$|^ldap[si]?://")] = ""
    ldap_start_tls: Annotated[bool, _about("Use StartTLS on an `ldap://` address")] = False
    ldap_bind_dn: Annotated[str, _about("The entry that searches the directory; anonymous if unset")] = ""
    ldap_bind_password: Annotated[str, _about("Its password")] = ""
    ldap_base: Annotated[str, _about("Where users and groups are searched, such as `dc=example,dc=org`")] = ""
    ldap_name_attribute: Annotated[str, _about("The attribute that holds the cluster user name")] = "uid"

    submissions_per_minute: Annotated[int, _about("For each user or address; also the largest burst", ge=1)] = 30
    sign_ins_per_minute: Annotated[int, _about("Attempts for each name; five times as many for an address", ge=1)] = 5
    retention_days: Annotated[int, _about("Reports older than this are deleted, unless shared", ge=1)] = 90
    log_retention_days: Annotated[int, _about("How long the log of look-ups is kept", ge=1)] = 365

    web_processes: Annotated[int, _about("Web server processes, of eight threads each", ge=1)] = 2
    upload_processes: Annotated[int, _about("Processes of each worker that look-ups cannot take", ge=1)] = 2
    lookups_per_cluster: Annotated[int, _about("Look-ups that run at once on a cluster, over all workers", ge=1)] = 4
    shared_seconds: Annotated[float, _about("How long cluster-wide answers are reused; 0 never", ge=0)] = 30
    report_seconds: Annotated[int, _about("A report that takes longer fails", ge=1)] = 300
    lease_seconds: Annotated[float, _about("A worker that is silent this long is taken for dead", ge=1)] = 20

    email_url: Annotated[str, _about("The mail server: `smtp://host:25` or `smtp+tls://user:password@host:587`")] = (
        "smtp://localhost:25"
    )
    email_from: Annotated[str, _about("The sender of mail")] = "jobexplain@localhost"

    summary_hour: Annotated[int, _about("The hour of the nightly summary, in the site's zone", ge=0, le=23)] = 6
    summary_to: Annotated[
        str,
        _about(
            "Addresses that get it besides staff's own, separated by commas",
            pattern=r"^$|^[^\s@,]+@[^\s@,]+(, *[^\s@,]+@[^\s@,]+)*$",
        ),
    ] = ""
    summary_probed_jobs: Annotated[int, _about("How many running jobs of each cluster it probes", ge=0)] = 50
    summary_long_wait_hours: Annotated[float, _about("A job that has waited this long is listed", ge=0)] = 24

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        given = {}
        for field in msgspec.structs.fields(cls):
            variable = variable_of(field.name)
            try:
                if text := _value(environment, variable):
                    given[field.name] = msgspec.convert(text, field.type, strict=False)
            except (OSError, msgspec.ValidationError) as error:
                raise BadInput(f"{variable} is wrong: {error}. See docs/settings.md.") from error
        return cls(**given)

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError) as error:
            raise BadInput(f"JOBEXPLAIN_TIME_ZONE is wrong: {self.time_zone!r} is not a known zone.") from error
        if self.ldap_url and not self.ldap_base:
            raise BadInput("JOBEXPLAIN_LDAP_URL needs JOBEXPLAIN_LDAP_BASE.")

    @property
    def data_folder(self) -> Path:
        default = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share") / "jobexplain"
        return Path(self.data_dir or default).expanduser().absolute()

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url).path.rstrip("/")

    @property
    def origin(self) -> str:
        return urlsplit(self.public_url)._replace(path="").geturl()

    @property
    def host_names(self) -> list[str]:
        names = [urlsplit(self.public_url).hostname or "", *self.allowed_hosts.split(",")]
        return [name.strip() for name in names if name.strip()]

    @property
    def summary_addresses(self) -> list[str]:
        return self.summary_to.replace(",", " ").split()

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.bind).is_loopback
        except ValueError:
            return self.bind == "localhost"

    @property
    def takes_anonymous_uploads(self) -> bool:
        if self.anonymous_uploads is not None:
            return self.anonymous_uploads
        return self.on_loopback and not (self.host_names or self.proxy_user_header or self.proxy_secret)


def variable_of(name: str) -> str:
    return f"JOBEXPLAIN_{name.upper()}"


def _value(environment: Mapping[str, str], variable: str) -> str:
    if path := environment.get(f"{variable}_FILE"):
        return Path(path).read_text().strip()
    return environment.get(variable, "")
