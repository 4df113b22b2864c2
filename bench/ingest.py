"""How many batches a second does a server store in SQLite?"""

import shutil
from pathlib import Path

from bench.fleet import number_from, serving, simulated_fleet
from bench.paired import compare, judge_alone, median_interval
from bench.programs import BUILD, ProgramError, output_of
from bench.table import Table

PAIRS = 6
BATCHES = 10_000
CONNECTIONS = 256
TARGET = 5000


class Load:
    """Posts to one server, and remembers how that went."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.acknowledged = 0
        self.rates: list[float] = []

    def __call__(self) -> float:
        arguments = map(str, (self.port, BATCHES, CONNECTIONS))
        count, seconds = output_of([BUILD / "bin/post_batches", *arguments]).split()
        self.acknowledged += int(count)
        self.rates.append(int(count) / float(seconds))
        return self.rates[-1]


def run(installs: int, pairs: int = PAIRS) -> Table:
    fleet = simulated_fleet(installs)
    database = Path(shutil.copy(fleet.database, fleet.database.with_name("ingest.db")))
    with serving(database) as storing, serving("discard:") as discarding:
        ours, theirs = Load(storing), Load(discarding)
        # The first round pays for syncing the copy, and for today's keys.
        ours()
        ours.rates.clear()
        result = compare(ours, theirs, pairs)
    stored = number_from(database, "SELECT sum(batches) FROM reach") - fleet.batches
    if stored != ours.acknowledged:
        raise ProgramError(f"{ours.acknowledged} batches were acknowledged, and {stored} stored")
    return Table(
        "Batches a second into SQLite, beside discarding them",
        f"Target: at least {TARGET:,}. {pairs} pairs. One thread on the same machine posts "
        f"{BATCHES:,} distinct gzipped simulated batches, each from a new install, over "
        f"{CONNECTIONS} kept-alive connections. Each is synced to disk before it is acknowledged. "
        "The other side is the same server with `--db discard:`, and the control is that side "
        "against itself. What is stored is counted after `kill -9`.",
        [
            {
                "installs at the start": f"{fleet.installs:,}",
                "SQLite": "{:,.0f} ({:,.0f} to {:,.0f})".format(*median_interval(ours.rates)),
                "discarding": f"{result.theirs:,.0f}",
                "ratio": result.ratio,
                "control": result.control,
                "acknowledged": f"{ours.acknowledged:,}",
                "stored": f"{stored:,}",
                "target": judge_alone(ours.rates, at_least=TARGET),
            }
        ],
    )
