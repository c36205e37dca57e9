"""What a rulebook may say, but seldom means."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
lazy from difflib import get_close_matches

from tracker.rules import limits
from tracker.rules.definitions import Definitions
from tracker.rules.formulas import Formula, key_of, likely, plain_name
from tracker.rules.rulebook import names
from tracker.rules.rulebook.scripts import Script
from tracker.rules.rulebook.tables import MOST, Table

Texts = Sequence[tuple[Table, str, Formula | Script]]


def about(texts: Texts, defined: Definitions) -> list[str]:
    found = []
    for table, key, line, doubt in islice(_doubts(texts, defined), MOST):
        path = (*table.path, key)
        found.append(f"{table.faults.place(path, table.faults.line(path, line))}: {doubt}")
    return found


def _doubts(texts: Texts, defined: Definitions) -> Iterator[tuple[Table, str, int, str]]:
    calls = [call for _, _, one in texts if isinstance(one, Script) for call in one.calls]
    added = list({limits.folded(name): None for call, name in calls if call == "add"})
    states = {state.key for state in defined.states}
    asked = list({name: None for _, _, one in texts for name in one.conditions if name not in added})
    near = {name: get_close_matches(name[: limits.NAME], added[:MOST], n=1, cutoff=0.88) for name in asked[:MOST]}
    for table, key, one in texts:
        for name in (name for name in one.conditions if name not in added):
            if name in names.STATES:
                yield table, key, 0, f"has() asks about conditions, and {name} is none."
            elif (state := key_of(plain_name(name))) in states and table.path[0] != "states":
                yield table, key, 0, f"has() asks about conditions. For the state, write {state} alone."
            elif close := near.get(name):
                yield table, key, 0, f"No script adds {name[:40]!r}. Did you mean {close[0]}?"
        if isinstance(one, Script):
            for name, line in one.unread.items():
                guess = likely(name, defined.by_key)
                yield table, key, line, f"{name[:40]} is set, but never read." + f" {guess}" * guess.endswith("?")
            for line, text in enumerate(str(table.values.get(key)).split("\n"), 1):
                if found := re.match(r"\s*+\w++ *+=([-+]) ", text):
                    yield table, key, line, f"={found[1]} sets it afresh. Did you mean {found[1]}=?"
