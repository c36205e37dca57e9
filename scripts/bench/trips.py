"""A relay in front of PostgreSQL, which counts the round trips and can make the server distant or silent."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from select import select
from urllib.parse import urlsplit


class Wire:
    """Clients connect to `url`. Each round trip takes `delay` seconds longer."""

    def __init__(self, url: str, delay: float = 0.0) -> None:
        self._server, self._delay = urlsplit(url), delay
        self._listener = socket.create_server(("127.0.0.1", 0))
        user = self._server.netloc.rpartition("@")[0]
        self.url = self._server._replace(netloc=f"{user}@127.0.0.1:{self._listener.getsockname()[1]}").geturl()
        # Whatever a client has sent, one item for each round trip.
        self.asked: list[bytes] = []
        # While this is set, the connections stay open and nothing gets through.
        self.silent = False
        self.connections = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        """New connections are refused from here on."""
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def trips(self, action: Callable[[], object]) -> int:
        before = len(self.asked)
        action()
        return len(self.asked) - before

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        self.connections += 1
        answers: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
        threading.Thread(target=self._deliver, args=[answers, client], daemon=True).start()
        with suppress(OSError), socket.create_connection((self._server.hostname, self._server.port or 5432)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            last = server
            while data := (speaker := select([client, server], [], [])[0][0]).recv(1 << 16):
                if self.silent:
                    continue
                if speaker is server:
                    answers.put((time.monotonic() + self._delay, data))
                else:
                    self.asked += [data] * (last is server)
                    server.sendall(data)
                last = speaker
        answers.put((0, b""))

    def _deliver(self, answers: SimpleQueue[tuple[float, bytes]], client: socket.socket) -> None:
        with suppress(OSError), client:
            for due, data in iter(answers.get, (0, b"")):
                time.sleep(max(0, due - time.monotonic()))
                client.sendall(data)
