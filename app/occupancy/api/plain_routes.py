"""The busiest routes read their own parameters, because FastAPI's handling of a request costs more than their work."""

from dataclasses import dataclass
from inspect import signature

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from occupancy.api.problems import logged_problem


def plain_routes(*routers: APIRouter) -> list[Route]:
    """Starlette's plain form of each route that asks FastAPI for nothing but the request."""
    declared = [route for router in routers for route in router.routes if isinstance(route, APIRoute)]
    return [
        Route(route.path, _Endpoint(route), methods=route.methods)
        for route in declared
        if not route.dependencies and list(signature(route.endpoint).parameters) == ["request"]
    ]


@dataclass
class _Endpoint:
    declared: APIRoute

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self.declared  # as FastAPI would
        try:
            response = await self.declared.endpoint(Request(scope, receive))
        except Exception as error:
            response = logged_problem(scope, error)
        await response(scope, receive, send)
