import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.rulebooks.diving import DIVING
from tests.support import Gm, sql
from tracker import Campaign

settings.register_profile(
    "quick",
    max_examples=int(os.environ.get("EXAMPLES", 25)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    # The examples are seeds, and a smaller seed is no simpler.
    phases=[Phase.generate],
)
settings.load_profile("quick")
# A run in the background inherits an ignored Ctrl-C, and would pass that on to the processes that it interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def table_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRACKER_USER", "gm")
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    for name in ("TRACKER_DB", "TRACKER_LOCK_WAIT", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def server_user():
    """Neither PostgreSQL nor PgBouncer will run as root."""
    return "nobody" if os.geteuid() == 0 else None


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or unavailable("the page tests need `chromium` on PATH")


@pytest.fixture(scope="session")
def postgres():
    """A throwaway server, and the URL of its own database."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        unavailable("the PostgreSQL tests need `initdb` and `pg_ctl`")
    binaries, folder = Path(found[-1]).parent, Path(tempfile.mkdtemp(prefix="tracker-pg-"))
    user = server_user()
    (folder / "password").write_text("hunter2")
    if user:
        shutil.chown(folder, user)
    port = free_port()

    def run(program, *arguments):
        command = [binaries / program, "-D", folder / "data", *arguments]
        subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

    # A language's collation, under which places would not sort by their bytes unless the schema said so.
    language = ["--locale=C", "--locale-provider=icu", "--icu-locale=en"]
    run("initdb", "-U", "gm", "-A", "password", "--pwfile", folder / "password", "-E", "UTF8", "--no-sync", *language)
    run("pg_ctl", "-w", "-l", folder / "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off", "start")
    yield f"postgresql://gm:hunter2@127.0.0.1:{port}/postgres"
    run("pg_ctl", "-m", "immediate", "stop")
    shutil.rmtree(folder)


_numbers = itertools.count()


@pytest.fixture
def empty_postgres(postgres):
    name = f"campaign_{next(_numbers)}"
    sql(postgres, f"CREATE DATABASE {name}")
    yield postgres.removesuffix("postgres") + name
    sql(postgres, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def pooled(empty_postgres):
    """The same database through PgBouncer, which gives every client's transactions to one server connection."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    if not program:
        unavailable("the pooling tests need `pgbouncer`")
    direct, port = urlsplit(empty_postgres).port, free_port()
    with tempfile.TemporaryDirectory(prefix="tracker-pool-") as folder:
        os.chmod(folder, 0o755)
        Path(folder, "users").write_text('"gm" "hunter2"\n')
        Path(folder, "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={direct}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = plain\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 1\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        command = [program, "pool.ini"]
        with subprocess.Popen(command, user=server_user(), cwd=folder, stderr=subprocess.PIPE, text=True) as pooler:
            assert any("process up" in line for line in pooler.stderr)
            yield empty_postgres.replace(f":{direct}/", f":{port}/")
            pooler.kill()


@pytest.fixture(params=["sqlite", "postgresql"])
def nowhere(request, tmp_path):
    """A place for a campaign, on each database."""
    return tmp_path / "either.db" if request.param == "sqlite" else request.getfixturevalue("empty_postgres")


@pytest.fixture(scope="session")
def new_file(tmp_path_factory):
    """Makes empty campaigns by copying, which is quicker than migrating."""
    folder = tmp_path_factory.mktemp("campaigns")
    for system in ("gurps", "prime"):
        Campaign.create(folder / system, "Test", system=system, by="gm").close()
    Campaign.create(folder / "diving", "Test", system=DIVING, by="gm").close()
    return lambda system="gurps": Path(shutil.copy(folder / system, folder / f"{next(_numbers)}.db"))


@pytest.fixture
def gm(new_file):
    """A gurps campaign with Ada (#2) and Bram (#3)."""
    made = Gm(new_file())
    made("character add Ada", "character add Bram")
    return made


@pytest.fixture
def either(nowhere):
    """The same, on each database."""
    made = Gm(nowhere)
    made("init Test", "character add Ada", "character add Bram")
    return made
