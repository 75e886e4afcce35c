"""What counts as a host name."""

import re

_HOST = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}")


def is_host_name(text: str) -> bool:
    return bool(_HOST.fullmatch(text))
