"""The base of everything that a reader yields."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

from msgspec import Struct, structs

from jobexplain.model.capture import Line


class Fact(Struct, frozen=True, kw_only=True):
    """A value that the text does not give is None, never 0.

    Times are naive and in the cluster's zone, durations are seconds, and sizes are bytes.
    """

    line: Line
    field_lines: Mapping[str, Line] | None = None  # for a record that spans lines

    @property
    def key(self) -> Hashable | None:
        """Facts of one class with one key describe one thing and are joined. None is never joined."""
        return None

    def at(self, field: str) -> Line:
        """The line that gave a field."""
        return self.field_lines.get(field, self.line) if self.field_lines else self.line

    def outdated(self, earlier: Self) -> frozenset[str]:
        """The fields of an earlier description that no longer hold."""
        return frozenset()

    def joined(self, earlier: Self) -> Self:
        """This description, with its gaps filled from an earlier one."""
        skipped = self.outdated(earlier) | {"field_lines"}
        filled: dict[str, Any] = {
            name: value
            for name in self.__struct_fields__
            if getattr(self, name) is None and name not in skipped and (value := getattr(earlier, name)) is not None
        }
        if not filled:
            return self
        lines = {**(self.field_lines or {}), **{name: earlier.at(name) for name in filled}}
        return structs.replace(self, field_lines=lines, **filled)
