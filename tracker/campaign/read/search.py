"""`log`'s filters: a quick pass over the stored rows, then an exact one over what the view shows."""

from typing import Any

from msgspec.structs import astuple

from tracker.campaign.answers import Line
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser, Who
from tracker.campaign.write.draft import encode
from tracker.errors import Refusal
from tracker.history.record import Record
from tracker.rules import limits


class LogFilter:
    def __init__(self, view: View, who: Who | None, kind: str | None, search: str | None) -> None:
        self.view, system = view, view.timeline.system
        chooser = Chooser(view, view.timeline.now, with_dead=True)
        self.who = None if who is None else {one.member.who for one in chooser.choose(who)}
        self.kind = kind and "-".join(kind.lower().split())
        self.kinds = {
            v for k in system.kinds if self.kind in (None, k, k.partition("-")[0]) for v in system.versions(k)
        }
        if not self.kinds and self.kind != "amend":
            raise Refusal(f"No event is of the kind {kind!r}.", f"Use amend, {', '.join(sorted(system.kinds))}.")
        self.text = limits.text(search or "", "search").casefold()
        self.named = {m.who for m in view.named("*") if self.text in m.name.casefold()} if self.text else set()

    def records(self, page: list[Record]) -> list[Record]:
        if self.who is not None:
            page = [record for record in page if record.who in self.who]
        if self.kind == "amend":
            page = [record for record in page if record.origin < record.id == record.holds]
        elif self.kind:
            page = [record for record in page if record.kind in self.kinds]
        if text := self.text:
            in_json = encode(text).decode()[1:-1]
            page = [
                r
                for r in page
                if r.who in self.named
                or in_json in r.body.casefold()
                or text in f"{r.note}\n{r.reason}\n{r.author}".casefold()
            ]
        return page

    def passes(self, line: Line) -> bool:
        assert line.event
        texts: list[Any] = [line.name, line.note, line.reason, line.author, *astuple(line.event)]
        return any(self.text in text.casefold() for text in texts if isinstance(text, str))
