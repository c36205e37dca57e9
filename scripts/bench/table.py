"""How soon a tap reaches the GM's screen and eight phones: python -m scripts.bench.table CAMPAIGN..."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from tracker import Campaign

PHONES, TAPS = 8, 20


def ask(url: str, token: str, path: str, line: str = "") -> bytes:
    connection = HTTPConnection(urlsplit(url).netloc)
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": str(time.time_ns())}
    connection.request("POST" if line else "GET", path, line and json.dumps({"line": line}), headers)
    response = connection.getresponse()
    assert response.status == 200, response.read()
    return response.read()


def taps(url: str, gm: str, phones: list[str], line: str) -> tuple[list[float], int]:
    """Milliseconds until the last screen has each, and the largest update in bytes."""
    versions = {token: json.loads(ask(url, token, "/api/screen"))["version"] for token in (gm, *phones)}

    def news(token: str) -> tuple[float, int]:
        body = ask(url, token, f"/api/screen?have={versions[token]}")
        arrived, versions[token] = time.perf_counter(), json.loads(body)["version"]
        return arrived, len(body)

    times, largest = [], 0
    with ThreadPoolExecutor(len(versions)) as pool:
        for _ in range(TAPS):
            waiting = [pool.submit(news, token) for token in versions]
            time.sleep(0.1)
            start = time.perf_counter()
            ask(url, gm if "party" in line else phones[0], "/api/command", line)
            arrivals, sizes = zip(*(one.result() for one in waiting), strict=True)
            times.append(1000 * (max(arrivals) - start))
            largest = max(largest, *sizes)
    return times, largest


def measure(file: Path) -> None:
    with Campaign.open(file) as campaign:
        names, events = [one.name for one in campaign.status("party").characters], campaign.status().as_of
        phones = [campaign.add_seat(f"Seat {n}", names[n % len(names)]).token for n in range(PHONES)]
    command = [sys.executable, "-m", "tracker", "--db", str(file), "--json", "table", "--host", "127.0.0.1", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            said = json.loads(server.stdout.readline())
            for what, line in (
                ("a player's check", f'check "{names[0]}" dx'),
                ("`fright party`", "fright party --mod 3"),
            ):
                times, largest = taps(said["url"], said["token"], phones, line)
                print(f"| {events:,} | {what} | {median(times):.0f} | {max(times):.0f} | {largest / 1000:.1f} |")
        finally:
            server.kill()


if __name__ == "__main__":
    print("| Events | Tap | Median ms | Worst ms | Largest update, kB |\n|--:|---|--:|--:|--:|")
    for given in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(shutil.copy(given, folder)))
