"""A second version of an event, added as docs/architecture.md says, lives beside the first."""

import pytest

from tests.support import Gm, sql
from tracker.rules import registry
from tracker.rules.actions import Action, Rule
from tracker.systems.gurps import events, harm
from tracker.systems.gurps.system import Gurps


class ScarredTwice(events.Scarred, frozen=True):
    version = 2


def scar_twice(c, event, number, trace):
    harm.scar(c, event, number, trace)
    harm.scar(c, event, number, trace)


@pytest.fixture
def upgraded(either, monkeypatch):
    either("scar ada 1")
    monkeypatch.setattr(Gurps, "own_rules", [*Gurps.own_rules, Rule(ScarredTwice, scar_twice)])
    monkeypatch.setattr(
        Gurps, "own_actions", [*Gurps.own_actions, Action(ScarredTwice, "who amount", "Scar.", "scar ada 1")]
    )
    # An upgrade is a new process, which makes its engine afresh.
    monkeypatch.setattr(registry, "_engine", registry._engine.__wrapped__)
    either("scar bram 1")
    return either


def test_each_version_keeps_its_rule_and_a_kind_matches_them_all(upgraded):
    assert [upgraded.character(name)["lsp"] for name in ("Ada", "Bram")] == [1, 2]
    assert [line["id"] for line in upgraded.json("log --kind scar")["log"]] == [4, 5]
    upgraded("verify", "backup copy.db")
    assert Gm("copy.db").json("status") == upgraded.json("status")


def test_an_amendment_keeps_its_version(upgraded):
    upgraded("amend 4 --amount 3", "amend 5 --amount 3")
    assert sql(upgraded.db, "SELECT kind FROM events WHERE id > 5 ORDER BY id") == [("scar.1",), ("scar.2",)]
    assert [upgraded.character(name)["lsp"] for name in ("Ada", "Bram")] == [3, 6]
