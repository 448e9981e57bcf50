"""What differs between two states of the tree."""

from typing import Literal

from msgspec import Struct

Kind = Literal["created", "modified", "deleted"]


class Change(Struct, frozen=True, array_like=True):
    """`old` and `new` are a git mode and object id, such as `100644 e69de2…`, or empty where there is no file."""

    path: str
    old: str
    new: str

    @property
    def kind(self) -> Kind:
        return "created" if not self.old else "modified" if self.new else "deleted"

    @property
    def labelled(self) -> tuple[str, Kind]:
        return self.path, self.kind
