"""Host keys. paramiko's own reader fails on `@revoked` and `@cert-authority`, and ignores wildcards."""

import base64
import fnmatch
import hmac
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

Key = tuple[str, str]  # its type and its base64


class KnownHosts:
    def __init__(self, files: Iterable[Path]) -> None:
        self._plain: dict[str, list[Key]] = defaultdict(list)
        self._patterned: list[tuple[str, Key]] = []
        self._revoked: set[Key] = set()
        for file in filter(Path.is_file, files):
            for line in file.read_text(errors="replace").splitlines():
                self._add(line.split())

    def keys_of(self, name: str) -> list[Key]:
        name = name.lower()
        keys = self._plain.get(name, []) + [key for names, key in self._patterned if _matches(names, name)]
        return [key for key in keys if key not in self._revoked]

    def _add(self, words: list[str]) -> None:
        match words:
            case ["@revoked", _, kind, key, *_]:
                self._revoked.add((kind, key))
            case [names, kind, key, *_] if names[0] not in "#@":
                if names.startswith("|1|") or set(names) & set("*?!"):
                    self._patterned.append((names, (kind, key)))
                else:
                    for name in names.lower().split(","):
                        self._plain[name].append((kind, key))


def _matches(names: str, name: str) -> bool:
    if names.startswith("|1|"):
        salt, _, digest = names[3:].partition("|")
        return base64.b64encode(hmac.digest(base64.b64decode(salt), name.encode(), "sha1")).decode() == digest
    patterns = names.lower().replace("[", "[[]").split(",")  # brackets hold a port here, not a range
    hits = [pattern for pattern in patterns if fnmatch.fnmatchcase(name, pattern.removeprefix("!"))]
    return bool(hits) and not any(pattern.startswith("!") for pattern in hits)
