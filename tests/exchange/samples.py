"""Small sheets, as other programs write them."""

import json
from pathlib import Path


def gcs(name="Cleo", version=5, traits=(), more=(), **changes):
    scores = {"st": 12, "dx": 11, "iq": 14, "ht": 11, "will": 13, "per": 12}
    rows = {key: {"adj": 7, "calc": {"value": value}} for key, value in scores.items()}
    rows |= {
        "hp": {"damage": 3, "calc": {"value": 12, "current": 9}},
        "fp": {"calc": {"value": 11}},
        "line": {},
    } | changes
    attributes = [{"attr_id": key, **row} for key, row in rows.items() if row is not None]
    where = "advantages" if version == 2 else "traits"
    return {"version": version, "profile": {"name": name}, "attributes": attributes, where: list(traits), **dict(more)}


def actor(name="Cleo", kind="character", traits=(), **changes):
    system = {
        "attributes": {key: {"import": 11} for key in ("ST", "DX", "IQ", "HT", "WILL", "PER")},
        "HP": {"max": 12, "value": 12},
        "FP": {"max": 11, "value": 11},
        "ads": {str(index): trait for index, trait in enumerate(traits)},
    }
    return {"name": name, "type": kind, "system": system | changes}


def saved(name, content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def gca5(*characters):
    return f'<?xml version="1.0" encoding="utf-8"?>\n<gca5 xmlns="gca5">{"".join(characters)}</gca5>'


def gca5_character(name="Cleo", advantages="", more="", **changes):
    scores = {
        "ST": 12,
        "DX": 11,
        "IQ": 14,
        "HT": 11,
        "Will": 13,
        "Perception": 9,
        "Hit Points": 13,
        "Fatigue Points": 8,
    }
    scores |= {key.replace("_", " "): score for key, score in changes.items()}
    rows = "".join(f"<trait><name>{k}</name><level>1</level><score>{v}</score></trait>" for k, v in scores.items())
    traits = f"<traits><attributes>{rows}</attributes><advantages>{advantages}</advantages></traits>"
    return f"<character><author><name>GCA</name></author><name>{name}</name>{traits}{more}</character>"
