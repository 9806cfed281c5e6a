"""A key's rights. Each role has those of the ones below it."""

from enum import StrEnum

from occupancy.errors import ForbiddenError


class Role(StrEnum):
    READ = "read-only"
    HUB = "hub"
    ADMIN = "admin"

    def require(self, needed: "Role") -> None:
        if _RANK[self] < _RANK[needed]:
            raise ForbiddenError(f"This needs a key with the role {needed}, and this one's is {self}.")


_RANK = {role: rank for rank, role in enumerate(Role)}
