"""The log's records, worded for a person: one line each, or all that is known of one reply."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from toolask.cli.terminal import plain
from toolask.log.export import moment
from toolask.log.records import AskRecord, CallRecord, Record
from toolask.log.traces import StepTrace, unpacked

_NO_TRACE = "No candidates, arguments or verdicts were stored: another version of toolask wrote this record."


def line_for(record: Record) -> str:
    if isinstance(record, AskRecord):
        action = record.action and f' as "{record.action[:200]}"'
        what = f'{"answered" if record.follows else "asked"} "{record.request[:200]}"{action} -> {_answer(record)}'
    else:
        what = f"called {_call(record)}"
    return f"{_time(record)}  {plain(_who(record))}  {plain(what)}{'  [sample]' * record.sample}"


def story_for(
    earlier: Sequence[AskRecord], thread: Sequence[AskRecord], calls: Mapping[str, Sequence[CallRecord]]
) -> str:
    """Each reply in full, in order. `calls` are by the id of the reply that they came after."""
    parts = [*(("earlier question", ask) for ask in earlier), ("reply", thread[0])]
    parts += [("follow-up", ask) for ask in thread[1:]]
    blocks = (_reply(title, ask, calls.get(ask.id)) for title, ask in parts)
    return "\n\n".join("\n".join("  " * depth + plain(line) for depth, line in block) for block in blocks)


def _reply(title: str, ask: AskRecord, calls: Sequence[CallRecord] | None) -> Iterator[tuple[int, str]]:
    yield 0, f"{title} {ask.id}, at {_time(ask)}, to {_who(ask)} on {ask.who.server}{' [sample]' * ask.sample}"
    yield 1, f"request: {ask.request}"
    yield 1, f"action: {ask.action or '(none)'}"
    if ask.follows:
        yield 1, f"answers: {ask.follows}" + (f", by choosing {ask.chosen}" if ask.chosen else "")
    yield 1, f"outcome: {_answer(ask)}" + (f" ({ask.confidence} confidence)" if ask.confidence else "")
    if ask.question:
        yield 1, f"question: {ask.question}"
    if ask.rule:
        yield 1, f"refused by: {ask.rule}"
    if (trace := unpacked(ask.trace)) is None:
        yield 1, _NO_TRACE
    else:
        is_a_plan = len(trace.steps) > 1
        for number, step in enumerate(trace.steps, 1):
            if is_a_plan:
                yield 1, f"step {number}: {_ending(step)}"
            yield from ((1 + is_a_plan + depth, line) for depth, line in _step(step))
        yield 1, f"versions: vocabulary {trace.vocabulary}, weights {trace.weights}"
    if calls is not None:
        yield from ((1, f"then called, after {call.at - ask.at:.0f} s: {_call(call, rule=True)}") for call in calls)
        if not calls:
            yield 1, "No call followed." if ask.who.user else "Calls cannot be linked to an anonymous caller."


def _step(step: StepTrace) -> Iterator[tuple[int, str]]:
    if step.ranking:
        yield 0, f"ranking: {step.ranking}"
        yield from ((1, f"{chance:.1%} {_name(intent)}") for intent, chance in step.candidates)
    yield from ((0, remark) for remark in step.remarks)
    if step.filled:
        yield 0, "arguments filled:"
        yield from ((1, f"{_name(intent)}: {', '.join(names) or '(none)'}") for intent, names in step.filled)
    yield 0, "rules:" if step.rules else "rules: none was judged"
    yield from ((1, f"{_name(intent) or 'gap'}: {rule} -> {outcome}") for intent, rule, outcome in step.rules)


def _ending(step: StepTrace) -> str:
    parts = (step.resolution, step.detail and f"({step.detail})", _name(step.intent), step.rule and f"by {step.rule}")
    return " ".join(filter(None, parts))


def _name(intent: str) -> str:
    return intent.removeprefix("tool:")


def _answer(ask: AskRecord) -> str:
    asked = "in a form" if ask.answer_by == "form" else ask.answer_by and f"for the {ask.answer_by}"
    detail = ask.cause or ("menu" if ask.topic == "menu" else asked)
    tools = ask.intent if ask.resolution == "unsupported" else ", ".join(ask.offered)
    shown = "" if ask.cause == "unrecognized" else tools
    return " ".join(filter(None, (ask.resolution, detail and f"({detail})", shown)))


def _call(call: CallRecord, *, rule: bool = False) -> str:
    by = f" by {call.rule}" if rule and call.rule else ""
    return f"{call.tool} -> {call.outcome} {call.cause and f'({call.cause})'}{by}"


def _time(record: Record) -> str:
    return f"{moment(record.at):%Y-%m-%d %H:%M:%S}Z"


def _who(record: Record) -> str:
    return "/".join(filter(None, (record.who.tenant, record.who.user or "anonymous")))
