"""Follows a FastMCP server whose tools are just those registered on it, without having it list them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.providers import LocalProvider
from fastmcp.server.transforms.visibility import is_enabled
from fastmcp.tools import Tool as FastTool

from toolask.servers.adapters.base import Snapshot
from toolask.servers.adapters.fastmcp_tools import ToolTracer
from toolask.servers.exchange import HostTools

_LOOKUPS = ("list_tools", "_list_tools", "get_tool", "_get_tool")


class Registry:
    """A server's tools, at the cost of what has changed where the server `is_plain`."""

    def __init__(self, server: FastMCP[Any], tracer: ToolTracer) -> None:
        self._server, self._tracer = server, tracer
        self._snapshot: Snapshot | None = None  # kept only while the server is plain
        self.open_to_all = False  # none of the latest `tools()` is disabled, or has an `auth=`

    def is_plain(self) -> bool:
        """No provider, transform, injecting middleware or overridden method adds to its tools, or changes them."""
        server, local = self._server, self._server.local_provider
        return (
            server.providers == [local]
            and not (server.transforms or local.transforms or self._tracer.injected())
            and _looks_up_as(server, FastMCP)
            and _looks_up_as(local, LocalProvider)
        )

    async def lacks(self, name: str) -> bool:
        """Whether there is surely no such tool. FastMCP goes through all of its tools to find that out."""
        return self.is_plain() and await self._server.local_provider.get_tool(name) is None

    def names(self) -> list[str]:
        return [tool.name for tool in _tools_in(self._registered())]

    def has_changed(self) -> bool:
        return self._snapshot is not None and not self._snapshot.is_of(self._registered())

    async def tools(self) -> HostTools:
        if not self.is_plain():
            self._snapshot, self.open_to_all = None, False
            return await self._tracer.every_tool()
        snapshot = self._snapshot = self._snapshot or Snapshot()
        registered = self._registered()
        unchanged = snapshot.unchanged(registered)
        new = _tools_in(registered[unchanged:])
        if unchanged and any(each.version is not None for each in new):  # perhaps a new version of an earlier tool
            unchanged, new = 0, _tools_in(registered)
        described = await self._tracer.described(new)
        self.open_to_all = (self.open_to_all or not unchanged) and all(map(_is_open, new))
        return snapshot.take(registered, unchanged, described)

    def _registered(self) -> list[Any]:
        return list(self._server.local_provider._components.values())


def _looks_up_as(provider: object, kind: type) -> bool:
    """With FastMCP's own methods. One that is patched in may copy a function's name, but not its globals."""
    return all(
        (function := getattr(getattr(provider, name), "__func__", None)) is getattr(kind, name)
        and getattr(function, "__globals__", {}).get("__name__", "").startswith("fastmcp.")
        for name in _LOOKUPS
    )


def _tools_in(components: Sequence[object]) -> list[FastTool]:
    return [each for each in components if isinstance(each, FastTool)]


def _is_open(tool: FastTool) -> bool:
    return tool.auth is None and is_enabled(tool)
