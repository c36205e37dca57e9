"""Ways to drive the program, shared by all the tests."""

import base64
import contextlib
import io
import json
import re
import sqlite3
import subprocess
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from tracker.cli.main import run
from tracker.exchange.script import split

ROOT = Path(__file__).resolve().parent.parent
TRACKER = [sys.executable, "-m", "tracker"]


class Result(NamedTuple):
    code: int
    out: str
    err: str


def invoke(*arguments, dice=None):
    """The real command line, in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8") for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run([str(argument) for argument in arguments], dice)
    out.flush()
    err.flush()
    return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


class Gm:
    """Types commands at one campaign."""

    def __init__(self, db):
        self.db = db

    def raw(self, line):
        return invoke("--db", self.db, *split(line))

    def __call__(self, *lines):
        """What the last line printed, with wrapped lines joined."""
        for line in lines:
            result = self.raw(line)
            assert result.code == 0, f"{line}: {result.err}{result.out}"
        return " ".join(result.out.split())

    def json(self, line):
        result = self.raw(f"--json {line}")
        assert result.code == 0, f"{line}: {result.out}"
        assert result.out.count("\n") == 1
        return json.loads(result.out)

    def event(self, line):
        return self.json(line)["events"][0]

    def refused(self, line):
        """The message, having checked that nothing was recorded."""
        seal, result = self.json("seal"), self.raw(line)
        assert result.code in (1, 2), f"{line} was accepted"
        assert not result.out
        assert result.err.startswith("Error: ") and "\nHint: " in result.err
        assert self.json("seal") == seal
        return result.err

    def character(self, name, options=""):
        return next(one for one in self.json(f"status {options}")["characters"] if one["name"] == name)

    def pool(self, name, pool):
        return "{now}/{max}".format(**self.character(name)["pools"][pool])

    def start(self, *words, **options):
        """As a process of its own."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        db = [] if self.db is None else ["--db", str(self.db)]
        return subprocess.Popen([*TRACKER, *db, *words], **pipes | options)


def report_text(file):
    """All that a report holds, with its compressed blocks opened."""
    html, block = Path(file).read_text(), re.compile(r'<script type="text/plain" id="[^"]+">([^<]+)</script>')
    opened, count = block.subn(lambda found: zlib.decompress(base64.b64decode(found[1])).decode(), html)
    # Any script but the page's own would be one that this cannot see into.
    assert count and html.count("<script") == count + 1
    return opened


def ask(process, line):
    """One line to a `--json play`, and its answer."""
    print(line, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


@contextlib.contextmanager
def connection(db):
    """Straight to the database, as its owner."""
    if "://" in str(db):
        import psycopg

        opened = psycopg.connect(db, autocommit=True)
    else:
        opened = sqlite3.connect(db, isolation_level=None)
    with contextlib.closing(opened):
        yield opened


def sql(db, *statements):
    with connection(db) as opened:
        for statement in statements:
            cursor = opened.execute(statement)
        return cursor.fetchall() if cursor.description else None


def tamper(db, *statements):
    """Changes the log and puts the guards back, as a careful forger would."""
    if "://" in str(db):
        return sql(db, "ALTER TABLE events DISABLE TRIGGER USER", *statements, "ALTER TABLE events ENABLE TRIGGER USER")
    guards = sql(db, "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
    return sql(db, *(f"DROP TRIGGER {name}" for name, _ in guards), *statements, *(text for _, text in guards))


def downgrade(db):
    tables = ("roster", "snapshots", "seal_key", "checkpoints", "seats", "seat_answers")
    sql(db, *(f"DROP TABLE {table}" for table in tables), "UPDATE tracker_version SET version_num = '0001'")


KILLED_WRITER = """
import os, sys
from tracker import Campaign
with Campaign.open(sys.argv[1]) as campaign, campaign.transaction():
    campaign._connection.db.sql("PRAGMA cache_size = 10")  # A large run overflows the usual cache in the same way.
    for _ in range(100):
        campaign.injure("ada", 1, note="x" * 1900)
    os.kill(os.getpid(), 9)
"""


def kill_a_writer(db):
    """Leaves the file half written, and its journal beside it."""
    before = Path(db).read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, db]).returncode == -9
    assert Path(db).read_bytes() != before and Path(f"{db}-journal").read_bytes()[0]
