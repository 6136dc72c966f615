"""A FastMCP server with nothing but its own tools is followed without being listed, whatever happens to it."""

import asyncio
import json
from functools import wraps

import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import Middleware
from key_value.aio.stores.memory import MemoryStore

from toolask import Resolver, attach

pytestmark = pytest.mark.anyio


def freeze_budget() -> str:
    """Freeze the budget."""
    return "frozen"


def water_plants() -> str:
    """Water the office plants."""
    return "watered"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("toolask.servers.live_tools.FRESH_SECONDS", 0)
    server = FastMCP("office", on_duplicate="replace")
    server.tool(freeze_budget)
    attach(server, Resolver(store=None))
    return server


async def offers(client, request, tool):
    return tool in json.dumps((await client.call_tool("ask", {"request": request})).structured_content)


async def test_it_is_not_listed_for_an_ask_or_a_new_tool(server, monkeypatch):
    listings, collect = [], FastMCP._collect_list_results

    def counted(self, results, operation):
        listings.append(operation)
        return collect(self, results, operation)

    monkeypatch.setattr(FastMCP, "_collect_list_results", counted)
    async with Client(server) as client:
        await client.list_tools()
        listings.clear()
        server.tool(water_plants)
        assert await offers(client, "water the office plants", "water_plants")
        assert await offers(client, "freeze the budget", "freeze_budget")
        assert not listings
        with pytest.raises(ToolError, match="Unknown tool"):
            await client.call_tool("no_such_tool")
    assert len(listings) <= 1  # newer versions of FastMCP list once themselves, to look for the name


class Hiding(Middleware):
    async def on_list_tools(self, context, call_next):
        return [tool for tool in await call_next(context) if tool.name != "freeze_budget"]


def override_the_listing(server):
    async def list_tools(**options):
        return [tool for tool in await FastMCP.list_tools(server, **options) if tool.name != "freeze_budget"]

    server.list_tools = list_tools


def set_auth(server):
    (tool,) = server.local_provider._components.values()
    tool.auth = lambda context: False


@pytest.mark.parametrize(
    "hide",
    [
        lambda server: server.disable(names={"freeze_budget"}),
        lambda server: server.local_provider.disable(names={"freeze_budget"}),
        lambda server: server.local_provider.remove_tool("freeze_budget"),
        lambda server: server.tool(freeze_budget, auth=lambda context: False),
        lambda server: server.tool(freeze_budget, meta={"fastmcp": {"_internal": {"visibility": False}}}),
        lambda server: server.add_middleware(Hiding()),
        override_the_listing,
        set_auth,
    ],
)
async def test_a_tool_that_is_hidden_later_is_no_longer_named(server, hide):
    async with Client(server) as client:
        assert await offers(client, "freeze the budget", "freeze_budget")
        hide(server)
        server.tool(water_plants)
        assert not await offers(client, "freeze the budget", "freeze_budget")
        server.tool(lambda: "", name="open_windows")
        assert not await offers(client, "freeze the budget", "freeze_budget")
        assert await offers(client, "water the office plants", "water_plants")


async def test_a_tool_that_one_session_hides_is_named_only_to_the_others(server):
    @server.tool
    async def lock_down(context: Context) -> None:
        await context.disable_components(names={"freeze_budget"})

    async with Client(server, mode="legacy") as locked, Client(server, mode="legacy") as other:
        assert await offers(locked, "freeze the budget", "freeze_budget")
        await locked.call_tool("lock_down")
        assert not await offers(locked, "freeze the budget", "freeze_budget")
        assert await offers(other, "freeze the budget", "freeze_budget")


@pytest.mark.parametrize("order", ["12", "21"])
async def test_a_later_version_is_the_one_described(server, order):
    descriptions = {"1": "Feed the fish.", "2": "Water the office plants."}
    async with Client(server) as client:
        for version in order:
            server.tool(water_plants, name="chore", description=descriptions[version], version=version)
            await client.call_tool("ask", {"request": "feed the fish"})
        assert await offers(client, "water the office plants", "Water the office plants")
        assert not await offers(client, "feed the fish", "Feed the fish")


async def test_a_listing_that_is_patched_on_the_class_is_followed(server, monkeypatch):
    @wraps(original := FastMCP.list_tools)
    async def list_tools(self, **options):
        return [tool for tool in await original(self, **options) if tool.name != "freeze_budget"]

    monkeypatch.setattr(FastMCP, "list_tools", list_tools)
    async with Client(server) as client:
        assert not await offers(client, "freeze the budget", "freeze_budget")


async def test_a_tool_that_is_read_while_an_ask_waits_for_its_session_is_not_taken_for_open():
    class Slow(MemoryStore):
        waiting, go_on = None, asyncio.Event()

        async def get(self, *arguments, **options):
            if self.waiting and not self.waiting.is_set():
                self.waiting.set()
                await self.go_on.wait()
            return await super().get(*arguments, **options)

    server = FastMCP("office", session_state_store=(store := Slow()))
    server.tool(freeze_budget)
    attach(server, Resolver(store=None))
    async with Client(server, mode="legacy") as first, Client(server, mode="legacy") as second:
        store.waiting = asyncio.Event()
        asking = asyncio.create_task(offers(first, "water the office plants", "water_plants"))
        await store.waiting.wait()
        server.tool(water_plants, auth=lambda context: False)
        assert not await offers(second, "water the office plants", "water_plants")
        store.go_on.set()
        assert not await asking


async def test_a_tool_that_is_registered_again_behind_auth_is_gone_at_once(server, monkeypatch):
    monkeypatch.setattr("toolask.servers.live_tools.FRESH_SECONDS", 60)
    async with Client(server) as client:
        assert await offers(client, "freeze the budget", "freeze_budget")
        server.tool(freeze_budget, auth=lambda context: False)
        assert not await offers(client, "freeze the budget", "freeze_budget")
