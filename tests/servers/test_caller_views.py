from toolask.catalog.model import Tool
from toolask.servers.caller_views import CallerViews
from toolask.servers.exchange import HostTools

TOOLS = (Tool("get_bill"), Tool("send_bill"))


def views_of(monkeypatch, callers, cost):
    """Views that were all listed at the time 0, and the clock."""
    clock = [0.0]
    monkeypatch.setattr("toolask.servers.caller_views.monotonic", lambda: clock[0])
    views = CallerViews(HostTools.of(TOOLS))
    for number in range(callers):
        views.keep(bytes([number]), TOOLS, complete=True, began=0.0, cost=cost)
    return views, clock


def test_with_few_callers_a_view_lasts_only_while_it_is_fresh(monkeypatch):
    views, clock = views_of(monkeypatch, callers=3, cost=0.01)
    assert views.get(b"\0", 1) is not None
    clock[0] = 1
    assert views.get(b"\0", 1) is None


def test_with_many_it_lasts_longer_unless_its_caller_lists_and_never_over_a_minute(monkeypatch):
    views, clock = views_of(monkeypatch, callers=200, cost=0.1)
    clock[0] = 59
    views.outdate(b"\1", 1)
    assert views.get(b"\0", 1) is not None and views.get(b"\1", 1) is None
    clock[0] = 60
    assert views.get(b"\0", 1) is None


def test_callers_share_a_view_only_if_they_are_listed_the_same(monkeypatch):
    views, _ = views_of(monkeypatch, callers=0, cost=0)

    def listed(key, *tools):
        return views.keep(key, tools, complete=True, began=0.0, cost=0)

    own = listed(b"a", Tool("get_bill", "For a."), TOOLS[1])
    assert listed(b"b", Tool("get_bill", "For a."), TOOLS[1]) is own
    assert listed(b"c", Tool("get_bill", "For c."), TOOLS[1]).tools.by_name["get_bill"].description == "For c."
    assert listed(b"d", Tool("get_bill", "For a.")).listed == {"get_bill"}
