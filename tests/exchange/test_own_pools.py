"""GCS's custom pools and the Game Aid's resource trackers become own pools."""

import pytest

from tests.exchange.samples import actor, gcs, saved


def with_trackers(*trackers):
    return saved("a.json", actor(additionalresources={"tracker": {f"{n:04}": one for n, one in enumerate(trackers)}}))


def own(gm):
    return {one["name"]: (one["now"], one["max"]) for one in gm.json("pool list cleo")["pools"]}


def test_gcs_pools_keep_their_values_and_an_unused_one_is_passed_over(gm):
    sheet = gcs(
        er={"damage": 3, "calc": {"value": 8}},
        mana={"calc": {"value": 5, "current": -2}},
        chi={"calc": {"value": 0, "current": 0}},
        more={"settings": {"attributes": [{"id": "er", "type": "pool", "name": "Energy Reserve"}]}},
    )
    gm(f"character import {saved('a.gcs', sheet)}")
    assert own(gm) == {"energy-reserve": (5, 8), "mana": (-2, 5)}


@pytest.mark.parametrize(
    ("tracker", "pools", "said"),
    [
        ({"name": "Sanity", "max": 9}, {"sanity": (9, 9)}, "Sanity 9/9"),
        ({"name": "Arrows", "max": "20", "value": "7", "thresholds": [{}]}, {"arrows": (7, 20)}, "thresholds are left"),
        ({"name": "Coins", "max": 0, "value": 40}, {"coins": (40, None)}, "a tally"),
        ({"name": "Grip", "max": 4, "value": 6.5}, {"grip": (4, 4)}, "Grip 6 is above its maximum"),
        ({"name": "Shield", "max": 4, "value": -1, "min": -40}, {"shield": (-1, 4)}, "floor -40"),
        ({"name": "Ada’s Colt, .45", "max": 6}, {"adas-colt-45": (6, 6)}, "is called adas-colt-45"),
        *(({"name": name, "max": 6}, {f"own-{name}": (6, 6)}, "is called") for name in ("9mm", "hp", "day", "max-x")),
        ({"name": "Ж" * 300, "max": 6}, {"ж" * 33: (6, 6)}, "is called"),
        ({"name": "★", "max": 6}, {}, "'★' is left out"),
        *(({"name": "Gold", "max": top}, {}, "'Gold' is left out") for top in ("lots", 10**9, 1e300, [3], True)),
        ({"name": "", "max": 0}, {}, "Cleo joins"),
    ],
)
def test_no_tracker_stops_an_import(gm, tracker, pools, said):
    assert said in gm(f"character import {with_trackers(tracker)}")
    assert own(gm) == pools


def test_trackers_of_one_name_are_numbered_up_to_the_limit(gm):
    said = gm(f"character import {with_trackers(*({'name': 'Clip', 'max': n} for n in range(1, 53)))}")
    pools = own(gm)
    assert (len(pools), pools["clip"], pools["clip-50"]) == (50, (1, 1), (50, 50))
    assert "after the first 50 are left out" in said
    assert "rope is left out" in gm(f"character import {with_trackers({'name': 'Rope', 'max': 1})} --update")


def test_an_update_changes_the_maximum_and_keeps_what_the_table_did(gm):
    gm(f"character import {with_trackers(*({'name': name, 'max': 6} for name in ('Ammo', 'Luck')))}")
    gm("spend cleo 2 ammo", "amend 5 --secret", "pool add cleo luck --max 3")
    gm(f"character import {with_trackers(*({'name': name, 'max': 8} for name in ('Ammo', 'Luck', 'Oil')))} --update")
    assert own(gm) == {"ammo": (6, 8), "luck": (3, 3), "oil": (8, 8)}
    assert "ammo" not in gm("log --players").lower()
