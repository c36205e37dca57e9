"""A realistic campaign of any length, played through the API.

Whatever the length, a game session has about 250 events and the party is six strong, so that one command has the same
job to do in each. About 1% of the events are corrections and 2% are secret. Half of the battles are fought in turns,
players roll from their seats, and one session in twenty has a retime and a dispute.
"""

from contextlib import suppress
from pathlib import Path
from random import Random

from tracker import Campaign, Refusal
from tracker.campaign.answers import Recorded

PARTY = ("Ada", "Bram", "Cleo", "Dov", "Edda", "Finn")
THREATS = [
    f"{kind} {thing}" for kind in ("the pale", "a drowned", "the hollow") for thing in ("choir", "hound", "bride")
]
SESSION, MOB, MOST_MOBS = 250, 4, 150


class Table:
    def __init__(self, campaign: Campaign, events: int, seed: int) -> None:
        self.campaign, self.events, self.random = campaign, events, Random(seed)
        self.count = self.corrections = self.mobs = 0
        self.correctable: list[int] = []
        self.seats: dict[str, Campaign] = {}

    def did(self, done: Recorded) -> list[int]:
        self.count = done.events[-1]
        return done.events

    def play(self) -> None:
        for name in PARTY:
            sheet = {key: self.random.randint(9, 14) for key in ("st", "dx", "iq", "ht", "will", "per", "qn")}
            self.did(self.campaign.add_character(name, sheet))
            self.seats[name] = self.campaign.seated(self.campaign.add_seat(f"{name}'s player", name))
        while self.count < self.events - SESSION // 2:
            with self.campaign.transaction():
                self.session()

    def session(self) -> None:
        campaign, end = self.campaign, self.count + SESSION
        self.did(campaign.start_session(f"The night of {self.random.choice(THREATS)}"))
        if self.mobs <= MOST_MOBS * self.count // self.events:
            if self.mobs:
                campaign.retire_character("ghoul*")
            self.did(campaign.add_character("Ghoul", {"sp": 0}, npc=True, count=MOB))
            self.mobs += 1
        while self.count < end - 40:
            self.random.choice((self.fright, self.fright, self.battle, self.travel))()
            self.correct()
        if self.random.random() < 0.05:
            self.second_thoughts()
        self.did(campaign.rest(self.random.choice(("8h", "8h", "12h", "2d"))))
        with suppress(Refusal):
            self.did(campaign.roll("party"))
        for status in campaign.status("party").characters:
            if status.pools["lsp"].now > 1:
                self.did(campaign.heal(status.name, status.pools["lsp"].now, "lsp", note="a season with the alienist"))
            if status.pools["sp"].now <= 0:
                self.did(campaign.set_pool(status.name, "sp", 1))
        self.did(campaign.heal("party", 20))
        self.did(campaign.end_session())

    def fright(self) -> None:
        random, threat = self.random, self.random.choice(THREATS)
        who = self.random.choice(("party", "party", ",".join(random.sample(PARTY, 2))))
        secret = random.random() < 0.08
        mod, dark = random.randint(-2, 2), random.random() < 0.3
        if who != "party" and not secret:
            self.campaign.fright(who, threat, mod=mod, dark=dark, ask=True)
            for name in who.split(","):
                self.seats[name].roll(name, "fright", by=f"{name}'s player")
        else:
            self.correctable = self.did(self.campaign.fright(who, threat, mod=mod, dark=dark, secret=secret))
        self.did(self.campaign.indulge(random.choice(PARTY), "brandy"))
        self.did(self.campaign.wait(f"{random.randint(2, 20)}m"))

    def battle(self) -> None:
        campaign, random = self.campaign, self.random
        campaign.start_battle("all")
        in_turns = random.random() < 0.5
        for _ in range(random.randint(2, 4)):
            for _ in range(5 if in_turns else 0):
                campaign.next_turn()
            hit = campaign.injure(random.choice(PARTY), "1d-2", "cr" if in_turns else None, dr=random.randint(0, 2))
            self.correctable = self.did(hit)
            how = (random.choice(("cr", "cut")), random.choice(("torso", "face"))) if in_turns else ()
            campaign.injure(f"ghoul {MOB * self.mobs - random.randrange(MOB)}", "1d", *how)
            with suppress(Refusal):
                campaign.roll("all", "knockdown")
            campaign.lose(random.choice(PARTY), random.randint(1, 2), random.choice(("fp", "qp")))
        campaign.end_battle()
        campaign.heal("ghoul*", 30)
        self.did(campaign.rest("30m"))

    def travel(self) -> None:
        campaign, random = self.campaign, self.random
        campaign.add_condition(random.choice(PARTY), "blessed", {"fright": 1}, "1h")
        campaign.check(random.choice(PARTY), "skill", 12)
        campaign.note(f"They follow {random.choice(THREATS)} down the coast road.")
        self.did(campaign.rest("40m", noisy=random.random() < 0.3))

    def second_thoughts(self) -> None:
        campaign, name = self.campaign, self.random.choice(PARTY)
        wait, check = campaign.wait("20m").events[-1], campaign.check(name, "per").events[0]
        self.seats[name].open_dispute(check, "We were quicker than that.", by=f"{name}'s player")
        campaign.retime(wait, self.random.choice(("10m", "1h")))
        campaign.close_dispute(check, "The time is mended, and the roll stands.")

    def correct(self) -> None:
        if self.correctable and 100 * self.corrections < self.count:
            number, self.correctable = self.random.choice(self.correctable), []
            if self.corrections % 2:
                self.did(self.campaign.undo(number, reason="not in the room"))
            else:
                self.did(self.campaign.amend(number, who=self.random.choice(PARTY), reason="wrong character"))
            self.corrections += 1


def generate(path: Path, events: int, seed: int) -> None:
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with Campaign.create(draft, "Benchmark", dice=Random(seed)) as campaign:
        Table(campaign, events, seed).play()
    draft.rename(path)
