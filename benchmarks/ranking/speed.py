"""Latency, index time and memory on the largest catalogue, as ratios within one run."""

from __future__ import annotations

import asyncio
import random
import time
import tracemalloc
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from fastmcp import Client, FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform

import toolask
from benchmarks.ranking import sets
from benchmarks.ranking.baselines import NearestExample, Search, fastmcp_tool
from benchmarks.ranking.sets import RequestSet
from toolask.catalog.intents import Intent
from toolask.catalog.model import Catalog, Tool
from toolask.ranking.encoder import Encoder
from toolask.ranking.matcher import Matcher
from toolask.resolve.resolver import resolver_for

REQUESTS = 100
ROUNDS = 3
GROWTH = 10
NO_OP, SEARCH = "no-op tool round trip", "FastMCP search_tools round trip"
ASK, WITH_ACTION = "toolask ask round trip", "toolask ask round trip, with an action"

Job = Callable[[str], object]


async def _milliseconds(jobs: dict[str, Job], requests: Sequence[str], rounds: int = ROUNDS) -> dict[str, float]:
    """Mean CPU time of a warm request: the median of rounds in which the jobs take turns."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + rounds):
        for name, job in jobs.items():
            start = time.process_time()
            for request in requests:
                if isinstance(result := job(request), Awaitable):
                    await result
            times[name].append(1000 * (time.process_time() - start) / len(requests))
    return {name: median(values[1:]) for name, values in times.items()}


def _cost(build: Callable[[], object]) -> tuple[float, float]:
    """Seconds to build an index, and the megabytes that it holds."""
    start = time.process_time()
    build()
    seconds = time.process_time() - start
    tracemalloc.start()
    held = build()
    megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    del held
    return seconds, megabytes


def _grown(intents: Sequence[Intent], times: int) -> list[Intent]:
    """Copies of the catalogue. In each, a third of the words are new, as they would be in another product."""

    def varied(text: str, copy: int) -> str:
        return " ".join(w + "qxzjkvwyfb"[copy] * 2 if copy and len(w) % 3 == copy % 3 else w for w in text.split())

    return [
        replace(
            i,
            name=f"{i.name}_{copy}",
            description=varied(i.description, copy),
            examples=tuple(varied(e, copy) for e in i.examples),
        )
        for copy in range(times)
        for i in intents
    ]


def _server(intents: Sequence[Intent]) -> FastMCP:
    return FastMCP("benchmark", tools=[fastmcp_tool(intent) for intent in intents])


async def _latency(source: RequestSet, requests: Sequence[str], encoder: Encoder) -> dict[str, float]:
    catalog = Catalog(tuple(Tool(i.name, i.description, i.schema) for i in source.intents))
    words, vectors = resolver_for(catalog), resolver_for(catalog, semantic=encoder)
    jobs: dict[str, Job] = {
        "FastMCP index query": Search(source.intents).answer,
        "toolask, ranking only": Matcher(source.intents, {}).understand,
        "toolask, resolving": words.ask,
        "bare encoder": lambda request: encoder.encode([request]),
        "nearest example": NearestExample(source.intents, encoder).answer,
        "toolask semantic, resolving": vectors.ask,
    }
    return await _milliseconds(jobs, requests) | await _round_trips(source, requests, {})


async def _round_trips(source: RequestSet, requests: Sequence[str], actions: Mapping[str, str]) -> dict[str, float]:
    """Through FastMCP's in-memory client. The no-op is on a server with the same tools and nothing attached."""

    async def noop(request: str) -> str:
        return "ok"

    bare, searching, asking = (_server(source.intents) for _ in range(3))
    bare.tool(noop)
    searching.add_transform(BM25SearchTransform())
    toolask.attach(asking, toolask.Resolver(store=None))
    async with Client(bare) as idle, Client(searching) as search, Client(asking) as ask:
        jobs: dict[str, Job] = {
            NO_OP: lambda request: idle.call_tool("noop", {"request": request}),
            SEARCH: lambda request: search.call_tool("search_tools", {"query": request}),
            ASK: lambda request: ask.call_tool("ask", {"request": request}),
        }
        if actions:
            jobs[WITH_ACTION] = lambda request: ask.call_tool("ask", {"request": request, "action": actions[request]})
        return await _milliseconds(jobs, requests)


def _round_trip_ratios(ms: Mapping[str, float]) -> dict[str, float]:
    ratios = {
        "search_tools / ask, round trips (aim: 9 or more)": ms[SEARCH] / ms[ASK],
        "search_tools / no-op, which no ask can beat by much": ms[SEARCH] / ms[NO_OP],
        "ask / no-op, round trips (aim: 3 or less)": ms[ASK] / ms[NO_OP],
    }
    if WITH_ACTION in ms:
        ratios["ask with an action / without, round trips (aim: 1.33 or less)"] = ms[WITH_ACTION] / ms[ASK]
    return ratios


def round_trips(source: RequestSet) -> str:
    """The round trips of a set whose requests have actions."""
    actions = {case.request: case.action for case in sets.sampled(source, REQUESTS).cases}
    ms = asyncio.run(_round_trips(source, list(actions), actions))
    return "\n".join(
        [
            f"\n| warm request on {source.name}, with actions | CPU ms |\n|---|--:|",
            *(f"| {name} | {value:.2f} |" for name, value in ms.items()),
            "\n| ratio | measured |\n|---|--:|",
            *(f"| {name} | {value:.2f} |" for name, value in _round_trip_ratios(ms).items()),
        ]
    )


def report(source: RequestSet, encoder: Encoder) -> str:
    requests = [case.request for case in random.Random(0).sample(source.cases, min(REQUESTS, len(source.cases)))]
    ms = asyncio.run(_latency(source, requests, encoder))
    taught = sets.partly_taught(source, 1.0, seed=0).intents
    small, large = _grown(taught, 1), _grown(taught, GROWTH)
    builds: dict[str, Callable[[], object]] = {
        "FastMCP": partial(Search, source.intents),
        "nearest example": partial(NearestExample, source.intents, encoder),
        "toolask": partial(Matcher, source.intents, {}),
        "toolask semantic, vectors on disk": partial(Matcher, source.intents, {}, encoder=encoder),
        "toolask, with examples": partial(Matcher, small, {}),
        f"toolask, with examples, {GROWTH} times": partial(Matcher, large, {}),
    }
    costs = {name: _cost(build) for name, build in builds.items()}
    before, after = list(costs.values())[-2:]
    unseen = [" ".join(request.split()[1:]) for request in requests]  # a taught phrase would skip the ranking
    jobs: dict[str, Job] = {"small": Matcher(small, {}).understand, "large": Matcher(large, {}).understand}
    grown = asyncio.run(_milliseconds(jobs, unseen))
    added = ms["toolask semantic, resolving"] - ms["toolask, resolving"]
    ratios = {
        "resolving / FastMCP index query": ms["toolask, resolving"] / ms["FastMCP index query"],
        **_round_trip_ratios(ms),
        "time that semantic adds / bare encoder": added / ms["bare encoder"],
        f"latency at {GROWTH} times": grown["large"] / grown["small"],
        f"index time at {GROWTH} times": after[0] / before[0],
        f"memory at {GROWTH} times": after[1] / before[1],
    }
    return "\n".join(
        [
            f"| warm request on {source.name} | CPU ms |\n|---|--:|",
            *(f"| {name} | {value:.2f} |" for name, value in ms.items()),
            "\n| cold start | CPU s | MB held |\n|---|--:|--:|",
            *(f"| {name} | {seconds:.2f} | {megabytes:.1f} |" for name, (seconds, megabytes) in costs.items()),
            "\n| ratio | measured |\n|---|--:|",
            *(f"| {name} | {value:.2f} |" for name, value in ratios.items()),
        ]
    )


def cost_of_an_action(sources: Sequence[RequestSet]) -> str:
    """The time to understand a request with its action, over the time without. Then the largest set's round trips."""
    rows: dict[str, sets.Figures] = {}
    for source in sources:
        matcher = Matcher(source.intents, source.synonyms)
        actions = {case.request: case.action for case in sets.sampled(source, REQUESTS // 2).cases}
        jobs: dict[str, Job] = {"without": matcher.understand, "with": partial(_with_action, matcher, actions)}
        ms = asyncio.run(_milliseconds(jobs, list(actions)))
        rows[source.name] = {"percent added": 100 * (ms["with"] / ms["without"] - 1)}
    added = sets.table("time of an action", {**rows, "mean": sets.mean(list(rows.values()))}, ["percent added"])
    return f"{added}\n{round_trips(max(sources, key=lambda source: len(source.intents)))}"


def _with_action(matcher: Matcher, actions: dict[str, str], request: str) -> object:
    return matcher.understand(request, action=actions[request])
