"""The answer to any command that records."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tracker.cli.terminal import Answer, Desk

if TYPE_CHECKING:
    from tracker.campaign.answers import Recorded


def record(desk: Desk, method: "Callable[..., Recorded]", *arguments: Any, **given: Any) -> Answer:
    """Calls the API with the command's values, leaving out those that were not given."""
    from tracker.wording import as_json, show_events

    full = given.pop("full")
    given["by"] = given["by"] or desk.by
    done = method(*arguments, **{key: value for key, value in given.items() if value not in (None, ())})
    return Answer(lambda: as_json.recorded(done), lambda: show_events.recorded(desk.words, done, full))
