"""The page and what it loads. None of it holds any data, so it needs no key."""

from pathlib import Path
from zoneinfo import available_timezones

from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from starlette.staticfiles import StaticFiles

from occupancy.api.identity import DOCS_ASSETS

# Home Assistant shows the page in a frame, from its own origin and under a path prefix. So every URL is relative.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # kept, but checked each time: an upgrade must not mix old modules with new
}
_FILES = StaticFiles(directory=Path(__file__).with_name("static"))

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def page(request: Request) -> Response:
    return await static_file(request, "index.html")


@router.get("/docs")
async def api_docs() -> Response:
    """FastAPI's own page has absolute URLs, which leave a proxy's prefix."""
    assets = DOCS_ASSETS.removeprefix("/")
    return get_swagger_ui_html(
        title="Occupancy API",
        openapi_url="openapi.json",
        swagger_js_url=f"{assets}/swagger-ui-bundle.js",
        swagger_css_url=f"{assets}/swagger-ui.css",
        swagger_favicon_url="static/icon.svg",
    )


@router.get("/static/time-zones.json")
def time_zones() -> list[str]:
    """Browsers list some zones only under former names, such as Asia/Calcutta."""
    return ["UTC", *sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))]


@router.get("/static/{path:path}")
async def static_file(request: Request, path: str) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
