"""The worked cases in cases/, played through the command line on each database.

== title [prime]      a new case, in a new campaign of that game, by default gurps
COMMAND               must succeed
label: COMMAND        and {label} then stands for the first event that it recorded
! COMMAND             must be refused
? NAME key=value ...  about a character; a trailing `| OPTIONS` goes to `status`. Any NAME has time= and turn=Ada:2
                      A pool is NOW/MAX, a tally NOW, and one that they lack None
= key=value ...       about the check just made
"""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support import Gm

CASES = [
    pytest.param(title, [line for line in lines if line], id=f"{path.stem}: {title}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for title, *lines in map(str.splitlines, re.split("^== ", path.read_text(encoding="utf-8"), flags=re.M)[1:])
]


def facts(gm, name, options):
    status = gm.json(f"status {options}")
    found = {"time": status["time"], "turn": "{name}:{round}".format(**status["turn"]) if status["turn"] else ""}
    for one in status["characters"]:
        if one["name"] == name:
            sheet = gm.json(f"sheet {shlex.quote(name)}")
            found |= sheet["derived"] | {f"{pool}-points": cost for pool, cost in sheet["points"].items()}
            found |= {pool: "{now}/{max}".format(**value).removesuffix("/None") for pool, value in one["pools"].items()}
            found |= {key: ",".join(sorted(one[key])).lower() for key in ("states", "conditions")}
            found |= {"lsp": one.get("lsp"), "owed": ",".join(f"{k}:{n}" for k, n in sorted(one["owed"].items()))}
    return {key: f"{value:g}" if isinstance(value, float) else str(value) for key, value in found.items()}


@pytest.mark.parametrize(("title", "lines"), CASES)
def test_case(nowhere, title, lines):
    gm, labels, last = Gm(nowhere), {}, None
    system = re.search(r"\[(\w+)\]$", title)
    gm(f"init Case --system {system[1] if system else 'gurps'}")
    for line in lines:
        mark, _, rest = line.format(**labels).partition(" ")
        if mark == "!":
            gm.refused(rest)
        elif mark in "?=":
            rest, _, options = rest.partition("|")
            words = shlex.split(rest)
            wanted = dict(word.split("=") for word in words if "=" in word)
            found = (
                facts(gm, words[0], options)
                if mark == "?"
                else {k: json.dumps(v) for k, v in last["checks"][0].items()}
            )
            assert {key: found.get(key, "None") for key in wanted} == wanted, line
        elif mark.endswith(":"):
            labels[mark[:-1]] = gm.event(rest)
        else:
            last = gm.json(f"{mark} {rest}")
    assert gm.json("verify")["ok"]
