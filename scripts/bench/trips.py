"""Counting the round trips to PostgreSQL, from the wire."""

import select
import socket
import threading
from collections.abc import Callable
from urllib.parse import urlsplit


class Wire:
    """Stands between one client and the server, and counts how often the server answers."""

    def __init__(self, url: str) -> None:
        self._server = urlsplit(url)
        self._listener = socket.create_server(("127.0.0.1", 0))
        user = self._server.netloc.rpartition("@")[0]
        self.url = self._server._replace(netloc=f"{user}@127.0.0.1:{self._listener.getsockname()[1]}").geturl()
        self._answers = 0
        threading.Thread(target=self._relay, daemon=True).start()

    def _relay(self) -> None:
        with (
            self._listener,
            self._listener.accept()[0] as client,
            socket.create_connection((self._server.hostname, self._server.port or 5432)) as server,
        ):
            last = server
            while data := (speaker := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                self._answers += speaker is server and last is client
                (client if speaker is server else server).sendall(data)
                last = speaker

    def trips(self, action: Callable[[], object]) -> int:
        before = self._answers
        action()
        return self._answers - before
