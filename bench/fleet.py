"""A simulated fleet's database, and a server on it."""

import contextlib
import functools
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.programs import BUILD, SEATRIAL, Command, ProgramError, output_of

INSTALLS = 1_000_000
# A longer window takes longer to simulate, and gives an install hardly more stints.
DAYS = 2
START_SECONDS = 30


@dataclass(frozen=True)
class Fleet:
    folder: tempfile.TemporaryDirectory[str]
    database: Path
    installs: int
    batches: int
    faulty_soc: str


@functools.cache
def simulated_fleet(installs: int) -> Fleet:
    """Made once. It is not in the system's temporary folder, where a sync may cost nothing."""
    print(f"simulating {installs:,} installs", file=sys.stderr)
    folder = tempfile.TemporaryDirectory(prefix="fleet-bench-", dir=BUILD)
    database = Path(folder.name) / "fleet.db"
    command: Command = [SEATRIAL, "fleet", "simulate", "--db", database, "--fault", "slow"]
    command += ["--installs", str(installs), "--days", str(DAYS), "--json", "-"]
    made = json.loads(output_of(command))
    return Fleet(folder, database, made["installs"], made["batches"], made["planted"][0]["soc"])


def number_from(database: Path, query: str) -> int:
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return int(connection.execute(query).fetchone()[0])


@contextlib.contextmanager
def serving(database: str | Path) -> Iterator[int]:
    """Yields the port of a server with no quota in the way, and kills it afterwards."""
    command: Command = [SEATRIAL, "fleet", "serve", "--db", database, "--listen", "127.0.0.1:0"]
    for quota in ("--rate", "--source-rate", "--source-keys"):
        command += [quota, "1000000"]
    environment = {name: value for name, value in os.environ.items() if "SEATRIAL" not in name}
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=environment) as server,
    ):
        try:
            yield _port_of(server, Path(log.name))
        finally:
            server.kill()


def _port_of(server: subprocess.Popen[bytes], log: Path) -> int:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on http://[\d.]+:(\d+)\n", log.read_text()):
            return int(found[1])
        time.sleep(0.02)
    raise ProgramError(f"the fleet server did not start: {log.read_text().strip()}")
