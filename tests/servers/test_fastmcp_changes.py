"""A FastMCP server with nothing but its own tools is followed without being listed, whatever happens to it."""

import json

import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import Middleware
from fastmcp.server.providers import Provider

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
    listings, original = [], Provider.list_tools

    async def counted(self):
        listings.append(self)
        return await original(self)

    async with Client(server) as client:
        await client.list_tools()
        monkeypatch.setattr(Provider, "list_tools", counted)
        server.tool(water_plants)
        assert await offers(client, "water the office plants", "water_plants")
        assert await offers(client, "freeze the budget", "freeze_budget")
        assert not listings
        with pytest.raises(ToolError, match="Unknown tool"):
            await client.call_tool("no_such_tool")
    assert listings.count(server) == 1  # FastMCP's own, as it looks for the name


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
