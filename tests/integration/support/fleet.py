"""Runs `seatrial fleet serve` on loopback, and talks to it as a device or a team would."""

import gzip
import http.client
import json
import math
import secrets
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from support.command import Argument, Environment, start
from support.processes import eventually
from support.report import Json, parse_json

TOKEN_VARIABLE = "SEATRIAL_FLEET_TOKEN"
DAY = 24 * 3600
MODEL = "0123456789abcdef0123456789abcdef"
# Flags that lift every quota on rate.
UNLIMITED = ("--source-rate", 10**9, "--rate", 10**9, "--source-keys", 10**9)

_READY = "listening on "
_DEADLINE_SECONDS = 120

Headers = Mapping[str, str]


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]  # By name, in lower case.
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Json:
        assert self.status == 200, self.text
        return parse_json(self.text)


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    token: str | None
    _lines: list[str]
    _reader: threading.Thread

    @property
    def log(self) -> str:
        """Its stderr so far; all of it after `stop` or `kill`."""
        return "".join(self._lines)

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=_DEADLINE_SECONDS)

    def request(
        self, method: str, path: str, body: bytes | None = None, headers: Headers | None = None
    ) -> Response:
        """On a connection of its own, and without the token."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body, dict(headers or {}))
            answer = connection.getresponse()
            names = {name.lower(): value for name, value in answer.getheaders()}
            return Response(answer.status, names, answer.read())

    def get(self, path: str, headers: Headers | None = None) -> Response:
        """With the token, if the server has one."""
        return self.request("GET", path, None, {**self._authorization(), **(headers or {})})

    def post(
        self, body: Json | bytes, *, gzipped: bool = False, headers: Headers | None = None
    ) -> Response:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        if gzipped:
            data, headers = gzip.compress(data), {"Content-Encoding": "gzip", **(headers or {})}
        return self.request("POST", "/v1/batches", data, headers)

    def publish(self, policy: Path | bytes) -> Response:
        data = policy if isinstance(policy, bytes) else policy.read_bytes()
        return self.request("PUT", "/v1/policy", data, self._authorization())

    def summary(self) -> Json:
        return self.get("/v1/summary").json()

    def metrics(self) -> dict[str, float]:
        """By name and labels, as in `seatrial_batches_total{outcome="stored"}`."""
        response = self.get("/metrics")
        assert response.status == 200, response.text
        samples = (line.rpartition(" ") for line in response.text.splitlines() if line[0] != "#")
        return {name: float(value) for name, _, value in samples}

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Returns the exit status."""
        self.process.send_signal(how)
        status = self.process.wait(_DEADLINE_SECONDS)
        self._reader.join()
        return status

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def _authorization(self) -> Headers:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}


@contextmanager
def serve(db: Argument, *flags: Argument, env: Environment | None = None) -> Iterator[Server]:
    """A server that is ready, on a free port unless `flags` has --listen. Leaving stops it."""
    listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
    with start("fleet", "serve", "--db", db, *listen, *flags, env=env) as running:
        lines: list[str] = []

        def read() -> None:
            assert running.process.stderr is not None
            for line in running.process.stderr:
                lines.append(line.decode())

        def urls() -> list[str]:
            return [line.removeprefix(_READY).strip() for line in lines if line.startswith(_READY)]

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        try:
            eventually(lambda: urls() or not reader.is_alive(), _DEADLINE_SECONDS)
            assert urls(), "the server did not start: " + "".join(lines)
            token = (env or {}).get(TOKEN_VARIABLE)
            server = Server(urls()[0], running.process, token, lines, reader)
            yield server
            if running.process.poll() is None:
                assert server.stop() == 0, server.log
        finally:
            running.process.kill()
            reader.join()


def histogram(microseconds: float, count: int = 1) -> list[list[int]]:
    return [[math.ceil(32 * math.log2(microseconds)) - 1, count]]


def row(
    backend: str = "cpu:threads=1", *, latency_us: float = 1000, runs: int = 100, **fields: object
) -> Json:
    """One row of a batch. `fields` replace or add to its own."""
    return {
        "model": MODEL,
        "name": "digits",
        "runtime": "litert 2.4.1",
        "backend": backend,
        "counts": {"used": 1},
        "timings_us": {"inference": histogram(latency_us, runs)},
        **fields,
    }


def batch(
    rows: Sequence[Json] | None = None,
    *,
    install: str | None = None,
    opened: int | None = None,
    **origin: object,
) -> Json:
    """A valid batch with a new id, by default from a new install, now, and with one key."""
    return {
        "format": "seatrial.telemetry/1",
        "id": secrets.token_hex(16),
        "install": install or secrets.token_hex(16),
        "opened": int(time.time()) if opened is None else opened,
        "origin": {
            "soc": "SM8550",
            "manufacturer": "Acme",
            "device": "Phone 1",
            "api": 34,
            "fingerprint": "acme/phone1/phone1:14/UP1A.231005.007/1:user/release-keys",
            "seatrial": "0.1.0",
            **origin,
        },
        "rows": [row()] if rows is None else list(rows),
    }
