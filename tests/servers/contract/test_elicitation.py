import time

import pytest
from mcp import types

from tests.servers.clients import connect, serve, wire
from tests.servers.projects import EDITOR, Projects, bearer
from tests.servers.sites import SITES
from toolask import insight

pytestmark = pytest.mark.anyio


class User:
    def __init__(self, action, choice=0):
        self.action, self.choice, self.forms = action, choice, []

    async def __call__(self, context, params):
        self.forms.append(wire(params))
        answer = self.forms[-1]["requestedSchema"]["properties"]["answer"]["enum"][self.choice]
        return types.ElicitResult(action=self.action, content={"answer": answer} if self.action == "accept" else None)


async def test_the_users_choice_comes_back_as_a_match(kind, era):
    user = User("accept", choice=1)
    async with (
        serve(Projects(kind, auth=True, elicit=True).site.app()) as url,
        connect(url, era, token=bearer(EDITOR), elicitation_callback=user) as client,
    ):
        reply = await client.ask("archive the project Comet")
    (form,) = user.forms
    choices = form["requestedSchema"]["properties"]["answer"]["enum"]
    assert len(choices) == 3 and "Comet South" in choices[1]
    assert reply["tools"][0]["arguments"] == {"project_id": 108}


@pytest.mark.parametrize(
    ("action", "choice", "resolution"),
    [("accept", -1, "unsupported"), ("decline", 0, "unsupported"), ("cancel", 0, "ambiguous")],
)
async def test_a_user_who_chooses_nothing_is_not_asked_again(kind, era, action, choice, resolution):
    user = User(action, choice)
    async with connect(Projects(kind, elicit=True).site, era, elicitation_callback=user) as client:
        assert (await client.ask("show the project Comet"))["resolution"] == resolution
    assert len(user.forms) == 1


@pytest.mark.parametrize(
    ("elicit", "response", "cause"),
    [(True, "cancel", "abandoned"), (True, "decline", "unrecognized"), (False, "cancel", "unrecognized")],
)
async def test_a_shortlist_whose_form_is_closed_is_a_dropped_question(kind, era, tmp_path, elicit, response, cause):
    store, user = tmp_path / "log.db", User(response)
    projects = Projects(kind, elicit=elicit, resolver={"store": store, "clock": lambda: time.time() - 3_600})
    async with connect(projects.site, era, elicitation_callback=user) as client:
        await client.ask("do the project thing")
    assert len(user.forms) == elicit
    found = insight.gaps(store)
    assert [gap.cause for gap in (*found.gaps, *found.possible)] == [cause]


@pytest.mark.parametrize("response", ["cancel", "decline"])
async def test_a_request_that_is_served_after_its_form_is_no_gap(kind, era, tmp_path, response):
    store = tmp_path / "log.db"
    projects = Projects(kind, elicit=True, resolver={"store": store, "clock": lambda: time.time() - 3_600})
    async with connect(projects.site, era, elicitation_callback=User(response)) as client:
        await client.ask("do the project thing")
        assert (await client.ask("do the project thing", action="list_invoices"))["resolution"] != "unsupported"
        await client.call("list_invoices")
    found = insight.gaps(store)
    assert not found.gaps and not found.possible


async def test_it_takes_both_the_option_and_a_client_that_can_show_forms(kind, era):
    user = User("accept")
    async with connect(Projects(kind, elicit=True).site, era) as client:
        assert (await client.ask("show the project Comet"))["resolution"] == "ambiguous"
    async with connect(Projects(kind).site, era, elicitation_callback=user) as client:
        assert (await client.ask("show the project Comet"))["resolution"] == "ambiguous"
    assert user.forms == []


@pytest.mark.parametrize("auth", [False, True])
@pytest.mark.parametrize("kind", {"fastmcp"} & set(SITES))
async def test_a_server_that_answers_in_json_gives_an_older_client_the_ordinary_reply(kind, auth):
    async with (
        serve(Projects(kind, auth=auth, elicit=True).site.server.http_app(json_response=True)) as url,
        connect(url, "legacy", token=bearer(EDITOR), elicitation_callback=User("accept")) as client,
    ):
        assert (await client.ask("show the project Comet"))["resolution"] == "ambiguous"


async def test_a_stateless_server_gives_an_older_client_the_ordinary_reply(kind):
    async with (
        serve(Projects(kind, auth=True, elicit=True).site.app(stateless=True)) as url,
        connect(url, "legacy", token=bearer(EDITOR), elicitation_callback=User("accept")) as client,
    ):
        assert (await client.ask("show the project Comet"))["resolution"] == "ambiguous"


async def test_with_an_action_only_the_users_questions_get_a_form(kind, era):
    user = User("accept", choice=1)
    async with connect(Projects(kind, elicit=True).site, era, elicitation_callback=user) as client:
        choice = await client.ask("do the project thing", action="handle project")
        assert (choice["answer_by"], user.forms) == ("caller", [])
        reply = await client.ask("show the project Comet", action="show project")
        assert (reply["tools"][0]["arguments"], len(user.forms)) == ({"project_id": 108}, 1)


async def test_without_an_action_the_user_settles_the_wording_too(kind, era):
    user = User("cancel")
    async with connect(Projects(kind, elicit=True).site, era, elicitation_callback=user) as client:
        assert (await client.ask("do the project thing"))["answer_by"] == "caller"
    assert len(user.forms) == 1


async def test_a_menu_is_never_a_form(kind, era):
    user = User("accept")
    async with connect(Projects(kind, elicit=True).site, era, elicitation_callback=user) as client:
        for reply in (await client.ask("what can you do?"), await client.ask("hilfe", menu="all")):
            assert reply["menu"]["available"]
    assert user.forms == []
