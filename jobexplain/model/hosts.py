"""What counts as a host name."""

import re

_HOST = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}")


def is_host_name(text: str) -> bool:
    return bool(_HOST.fullmatch(text))


def short_name(host: str | None) -> str | None:
    """Without its domain, which one tool prints and another does not."""
    return host if host is None or host.replace(".", "").isdigit() else host.partition(".")[0]
