"""A whole game system: each character has a candle, and it burns down."""

from typing import Annotated

from tracker.rules.actions import Action, Rule
from tracker.rules.character import Character, Pool, Sheet
from tracker.rules.events import AMOUNT, CharacterAdded, Measured
from tracker.rules.inputs import Input
from tracker.rules.sheets import Field
from tracker.rules.system import GameSystem


class Bearer(Character):
    wax: int = 0
    length: int = 0


class Burnt(Measured, frozen=True):
    kind = "burn"
    public = (*AMOUNT, "draught")
    draught: Annotated[bool, Input("In a draught, it burns twice as fast.")] = False

    def words(self):
        return f"burns {self.amount_words()} wax"


def join(c, event, number, trace):
    c.join(event.name, event.npc, number)
    c.wax = c.length = event.sheet.get("length", 10)


def burn(c, event, number, trace):
    c.wax = max(0, c.wax - event.amount * (2 if event.draught else 1))


class Candle(GameSystem[Bearer]):
    name = "candle"
    state = Bearer
    fields = {"length": Field("The candle's length", low=1)}
    pool_names = ("wax",)
    own_rules = [Rule(CharacterAdded, join), Rule(Burnt, burn)]
    own_actions = [Action(Burnt, "who amount", "Burn some wax.", "burn ada 1d --draught")]

    def pools(self, c):
        return {"wax": Pool(c.wax, c.length)}

    def sheet(self, c):
        return Sheet(c.name, c.npc, {"length": c.length}, {}, {}, self.pools(c), {})
