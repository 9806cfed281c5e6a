"""Named keys."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from occupancy.access.keyring import Keyring
from occupancy.access.roles import Role
from occupancy.api.dependencies import needs
from occupancy.spaces.fields import Timestamp, View

router = APIRouter(prefix="/keys", tags=["Keys"], dependencies=[needs(Role.ADMIN)])


async def _keyring_of(request: Request) -> Keyring:
    keyring: Keyring = request.state.keyring
    return keyring


TheKeyring = Annotated[Keyring, Depends(_keyring_of)]


class KeyRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(examples=["home-assistant"])
    role: Role = Field(Role.HUB, description="hub can upload, label and predict. read-only changes nothing.")


class KeyView(View):
    name: str
    role: Role
    created_at: Timestamp


class NewKey(KeyView):
    key: str = Field(description="Shown only here.")


class Keys(View):
    keys: list[KeyView]


@router.get("")
def list_keys(keyring: TheKeyring) -> Keys:
    """The named keys that are in use. The key that the service starts with is not among them."""
    return Keys(keys=[KeyView.model_validate(key) for key in keyring.named_keys()])


@router.post("", status_code=201)
def create_key(keyring: TheKeyring, wanted: KeyRequest, response: Response) -> NewKey:
    stored, key = keyring.create(wanted.name, wanted.role)
    response.headers["Cache-Control"] = "no-store"
    return NewKey.model_validate(asdict(stored) | {"key": key})


@router.delete("/{name:text}", status_code=204)
def revoke_key(keyring: TheKeyring, name: str) -> None:
    """Every process refuses the key within a second."""
    keyring.revoke(name)
