"""The part of an adapter that `MCPServer` and the `FastMCP` of `mcp` 1 share."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from toolask.catalog.model import Json, Tool, Version
from toolask.servers.adapters.base import Adapter, Snapshot, ToolDescriptions
from toolask.servers.call_readers import CallReader, TypedParameters, aliases, read_by_model
from toolask.servers.exchange import HostTools
from toolask.servers.wire import INVALID_PARAMS, Declined, declined, logger, to_wire


class ToolManagerAdapter(Adapter):
    """A server whose tools are functions in the SDK's tool manager, which is alike in `mcp` 1 and 2."""

    finds_every_tool = True

    def __init__(self, server: Any) -> None:
        self.name = server.name
        self._manager = server._tool_manager
        self._descriptions = ToolDescriptions(_describe)
        self._snapshot = Snapshot()

    async def tools(self) -> HostTools:
        tools = self._manager.list_tools()
        unchanged = self._snapshot.unchanged(tools)
        new = tools[unchanged:]
        described = {tool.name: self._descriptions.of(tool, tool.fn) for tool in new}
        return self._snapshot.take(tools, unchanged, HostTools(described, {tool.name: tool.fn for tool in new}))

    def has_changed(self) -> bool:
        return not self._snapshot.is_of(self._manager.list_tools())

    def known_names(self) -> Collection[str]:
        return [tool.name for tool in self._manager.list_tools()]

    def replaced(self, name: str, tools: HostTools) -> bool:
        return getattr(self._manager.get_tool(name), "fn", None) is not tools.functions.get(name)

    async def called_tool(self, name: str) -> Version | None:
        tool = self._manager.get_tool(name)
        return None if tool is None else (self._descriptions.of(tool, tool.fn), tool.fn)

    async def complaint(self, tool: Tool, given: Json, error: Exception) -> Declined:
        # A validator may pass the second time, so the call goes to a copy that has no function.
        if (registered := self._manager.get_tool(tool.name)) is not None:
            try:
                await registered.model_copy(update={"fn": None, "resolved_params": {}}).run(given, None)
            except Exception as said:
                if not isinstance(error, ValidationError):
                    logger.error("Validating the arguments of %r raised %s", tool.name, type(error).__name__)
                return Declined(str(said), INVALID_PARAMS)
        return declined(error)

    async def reader(self, tool: Tool) -> CallReader:
        if (registered := self._manager.get_tool(tool.name)) is None:
            return await super().reader(tool)
        return partial(read_by_model, registered.fn_metadata)


def _describe(tool: Any) -> Tool:
    entry = {
        "name": tool.name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": tool.parameters,
        "outputSchema": tool.output_schema,
        "annotations": to_wire(tool.annotations),
        "_meta": tool.meta,
    }
    fields = tool.fn_metadata.arg_model.model_fields
    typed = TypedParameters(partial(read_by_model, tool.fn_metadata), lambda: fields)
    return replace(Tool.from_wire(entry), renamed=aliases(fields), typed=typed)
