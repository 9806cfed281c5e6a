"""A stand-in for the Supervisor, on loopback and Core's Python: run_supervisor.py FOLDER.

It reads FOLDER/setup.json at each request, so that a test can change the app's token, and it notes the options that the
app sets in FOLDER/options.json. It does what the real one's source does for the routes that the app and Core use.
"""

import asyncio
import dataclasses
import json
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import aiohttp
from aiohasupervisor.models import InstalledAddonComplete
from aiohttp import web

FOLDER = Path(sys.argv[1])
SLUG = "local_occupancy"
_NOT_PASSED_ON = {"content-length", "content-encoding", "transfer-encoding"}
routes, messages, pushes = web.RouteTableDef(), {}, set()


def setup():
    return json.loads((FOLDER / "setup.json").read_text())


def ok(data=None):
    return web.json_response({"result": "ok", "data": data or {}})


def as_core():
    return {"Authorization": f"Bearer {setup()['core_token']}"}


@web.middleware
async def check_token(request, handler):
    is_open = request.path.startswith(("/ingress/", "/core/api/websocket"))
    given = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if not is_open and given not in (setup()["app_token"], "core"):
        raise web.HTTPUnauthorized
    return await handler(request)


@routes.get("/addons/{slug}/info")
async def app_info(_):
    """With every field that Core's client insists on."""
    blanks = {bool: False, int: 0, str: ""}
    info = {
        field.metadata.get("alias") or field.name: blanks.get(field.type, None if "None" in str(field.type) else [])
        for field in dataclasses.fields(InstalledAddonComplete)
    }
    info |= {"slug": SLUG, "name": "Occupancy", "hostname": "127.0.0.1", "ip_address": "127.0.0.1", "options": {}}
    info |= {"stage": "stable", "state": "started", "apparmor": "default", "hassio_role": "default", "translations": {}}
    return ok(info | {"boot": "auto", "boot_config": "auto", "startup": "application", "log_format": "plain"})


@routes.post("/addons/self/options")
async def set_options(request):
    (FOLDER / "options.json").write_text(await request.text())
    return ok()


@routes.get("/services")
async def list_services(_):
    return ok({"services": [{"slug": "mqtt", "available": bool(setup()["broker"]), "providers": []}]})


@routes.get("/services/mqtt")
async def broker(_):
    return ok(setup()["broker"])


@routes.post("/discovery")
async def announce(request):
    message = await request.json()
    known = messages.setdefault(message["service"], {"uuid": uuid.uuid4().hex, "addon": SLUG})
    if known.get("config") != message["config"]:
        known |= message
        pushes.add(asyncio.create_task(push(known)))
    return ok({"uuid": known["uuid"]})


async def push(message):
    with suppress(aiohttp.ClientError):
        url = f"{setup()['core_url']}/api/hassio_push/discovery/{message['uuid']}"
        async with aiohttp.request("POST", url, headers=as_core()):
            pass


@routes.get("/discovery")
async def list_messages(_):
    return ok({"discovery": list(messages.values())})


@routes.get("/discovery/{uuid}")
async def get_message(request):
    return ok(next(one for one in messages.values() if one["uuid"] == request.match_info["uuid"]))


async def relay(request, url, headers, **connection):
    body = await request.read()
    try:
        async with (
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(**connection)) as session,
            session.request(request.method, url, params=request.query, headers=headers, data=body or None) as answer,
        ):
            kept = {name: value for name, value in answer.headers.items() if name.lower() not in _NOT_PASSED_ON}
            response = web.StreamResponse(status=answer.status, headers=kept)
            await response.prepare(request)
            with suppress(aiohttp.ClientError, ConnectionError):
                async for chunk in answer.content.iter_any():
                    await response.write(chunk)
            return response
    except aiohttp.ClientError:
        raise web.HTTPBadGateway from None


@routes.route("*", "/ingress/{token}/{path:.*}")
async def ingress(request):
    """Like the real one, it passes the path on decoded, from an address of its own."""
    headers = {name: value for name, value in request.headers.items() if name.lower() not in _NOT_PASSED_ON}
    url = f"{setup()['app_url']}/{request.match_info['path']}"
    return await relay(request, url, headers, local_addr=(setup()["address"], 0))


@routes.get("/core/api/websocket")
async def core_socket(request):
    async def copy(source, target):
        with suppress(ConnectionError):
            async for message in source:
                await target.send_str(message.data)
        await target.close()

    async with aiohttp.ClientSession() as session:
        try:
            core = await session.ws_connect(f"{setup()['core_url']}/api/websocket", max_msg_size=64 * 2**20)
        except aiohttp.ClientError:
            raise web.HTTPBadGateway from None
        await (app := web.WebSocketResponse()).prepare(request)
        await app.send_json(await core.receive_json())
        if (await app.receive_json())["access_token"] != setup()["app_token"]:
            await app.send_json({"type": "auth_invalid", "message": "Invalid access"})
            return app
        await core.send_json({"type": "auth", "access_token": setup()["core_token"]})
        await asyncio.gather(copy(core, app), copy(app, core))
        return app


@routes.route("*", "/core/api/{path:.*}")
async def core_api(request):
    return await relay(request, f"{setup()['core_url']}/api/{request.match_info['path']}", as_core())


application = web.Application(middlewares=[check_token])
application.add_routes(routes)
web.run_app(application, host="127.0.0.1", port=setup()["port"], print=lambda _: (FOLDER / "ready").touch())
