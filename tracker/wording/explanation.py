"""An event explained, under headings."""

from collections.abc import Sequence
from datetime import UTC, tzinfo

from tracker.campaign.answers import Dispute, Explanation, Line
from tracker.rules.events import Called, Checked, DisputeClosed, DisputeOpened, Event, SessionMark, Settled
from tracker.rules.trace import Reason
from tracker.rules.words import either
from tracker.wording.events import Wording, worked_out


def recorded(line: Line, zone: tzinfo | None = UTC) -> str:
    """A `zone` of None is the reader's own."""
    return f"{line.recorded_at.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"


def explain(words: Wording, found: Explanation, zone: tzinfo | None = UTC) -> list[tuple[str, list[str]]]:
    line, now, event = found.line, found.now, found.line.event
    assert event
    # The script's numbers have a heading of their own, and stand here only if a correction has changed them.
    asides = (now or line).told.asides
    with_script = worked_out(line.told.asides) != worked_out(asides)
    told = _said(words, line, with_script)
    holds = told if now is line else _said(words, now, with_script) if now else []
    if line.standing == "correction":
        holds = []
    elif not now:
        holds = [f"Nothing: it is {line.standing}."]
    elif now.id != line.id:
        holds = [f"#{now.id} {words.headline(now)}", *holds]
    elif holds == told:
        holds = ["The same."] if told else []
    check = (now or line).told.check
    dice = []
    if event.dice_were:
        dice = [{"typed": "Typed in.", "generated": "Rolled by the program."}[event.dice_were]]
    if check and check.target is not None:
        dice.append(f"Target {check.target}, margin {check.margin}.")
    cause = found.sources.get(event.cause) if isinstance(event, Settled) else None
    sections = {
        "When": [words.when(line.time)],
        "Entered": [f"by {line.author}, {recorded(line, zone)}", words.amendment(line)],
        "Private": [_seen_by(line)],
        "Note": [line.note],
        "Reason": [line.reason],
        "Owed for": [_cited(words, cause)] if cause else [],
        "Dice": [" ".join(dice)] if isinstance(event, Checked) or event.dice_were == "generated" else [],
        "Told then": told,
        "Holds now": holds,
        "Modifiers": [text for reason in (now or line).told.reasons for text in _modifier(words, found, reason)],
        "Script": _script(words, found, asides),
        "Rule": [_rule(words, event, cause)],
        "Corrections": [_correction(words, other, zone) for other in found.corrections],
        "Disputes": [text for one in found.disputes for text in dispute(words, one)],
    }
    return [(heading, [text for text in texts if text]) for heading, texts in sections.items() if any(texts)]


def _seen_by(line: Line) -> str:
    if line.audience:
        return f"Only the GM and the seats that play {either(line.audience)} see it."
    return "The GM and your seat see it, but the table at large does not." if line.private else ""


def _rule(words: Wording, event: Event, cause: Line | None) -> str:
    if cause and isinstance(cause.event, Called):
        return cause.event.rule
    action = words.system.actions.get(event.check) if isinstance(event, Settled) and event.scripted else None
    return (action and action.event.rule) or event.rule


def dispute(words: Wording, one: Dispute) -> list[str]:
    opened, closed = one.opened, one.closed
    assert isinstance(opened.event, DisputeOpened)
    said = f"#{opened.id} {opened.author}: {opened.event.text}"
    if not closed:
        return [said, "  still open"]
    answer = closed.event.text if isinstance(closed.event, DisputeClosed) else closed.reason or words.headline(closed)
    return [said, f"  closed by #{closed.id}, {closed.author}: {answer}"]


def _said(words: Wording, line: Line, with_script: bool) -> list[str]:
    said = [detail.text for detail in words.result(line, with_script)]
    if (line.who and line.standing != "correction") or isinstance(line.event, SessionMark):
        return said
    return said + [f"{name}: {text}" for name, change in line.now if (text := words.change(change, bool(line.who)))]


def _cited(words: Wording, line: Line) -> str:
    return f"#{line.id} {words.headline(line)} ({words.when(line.time)})"


def _modifier(words: Wording, found: Explanation, reason: Reason) -> list[str]:
    if (reason.value is None or reason.label == "target") and not reason.sources:
        return []
    sources = [f"  from {_cited(words, found.sources[number])}" for number in reason.sources if number in found.sources]
    earlier = ["  from earlier ones, and:"] if 0 in reason.sources else []
    return [reason.label if reason.value is None else f"{reason.value:+} {reason.label}", *earlier, *sources]


def _script(words: Wording, found: Explanation, asides: Sequence[Reason]) -> list[str]:
    """One event may run several scripts, which often read the same things."""
    numbers = [f"{one.label} is {one.value}" for one in asides if one.label and one.value is not None]
    sources = [found.sources[number] for one in asides for number in one.sources if number in found.sources]
    return list(dict.fromkeys([*numbers, *(f"It draws on {_cited(words, source)}" for source in sources)]))


def _correction(words: Wording, line: Line, zone: tzinfo | None) -> str:
    assert line.event
    what = words.amendment(line) or (line.event.words() if line.standing == "correction" else words.headline(line))
    return f"#{line.id} {what}, by {line.author}, {recorded(line, zone)}" + (f": {line.reason}" if line.reason else "")
