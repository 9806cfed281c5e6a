"""Recent uploads, and undoing one."""

from fastapi import APIRouter

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, Id, PathSpace, TheService, needs
from occupancy.spaces.fields import View
from occupancy.spaces.ingest import undoing
from occupancy.spaces.ingest.undoing import UndoneUpload, UploadView

router = APIRouter(prefix=SPACE_PATH + "/uploads", tags=["Training"])


class Uploads(View):
    uploads: list[UploadView]


@router.get("")
def list_uploads(service: TheService, space: PathSpace) -> Uploads:
    """The last 10, for 30 days. Newest first."""
    return Uploads(uploads=undoing.list_uploads(service, space))


@router.delete("/{upload_id}", dependencies=[needs(Role.ADMIN)])
def undo_upload(service: TheService, space: PathSpace, upload_id: Id) -> UndoneUpload:
    """Put readings, labels and settings back as they were, and go back to the version from before it."""
    return undoing.undo_upload(service, space, upload_id)
