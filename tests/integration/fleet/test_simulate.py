"""`seatrial fleet simulate`: its report, its three destinations and its device lists."""

import csv
import json
import signal
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pytest

from support.command import Argument, seatrial, start
from support.fleet import serve
from support.paths import shared

SMALL = ("--socs", 5, "--installs", 40, "--days", 4)
DEVICES = "soc,manufacturer,device,api,installs\nS1,Acme,A 1,33,3000\nS2,Acme,Bé,34,1000\n"


def simulate(*arguments: Argument) -> dict[str, Any]:
    outcome = seatrial("fleet", "simulate", *arguments, "--json", "-")
    assert outcome.status == 0, outcome.stderr
    report: dict[str, Any] = json.loads(outcome.stdout)
    return report


def batches_in(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def installs_by(field: str, path: Path) -> Counter[str]:
    origins = {batch["install"]: batch["origin"] for batch in batches_in(path)}
    return Counter(origin.get(field, "") for origin in origins.values())


def stored_batches(db: Path) -> int:
    with closing(sqlite3.connect(db)) as connection:
        return int(connection.execute("SELECT sum(batches) FROM reach").fetchone()[0])


@contextmanager
def answering(
    status_of: Callable[[int], int], retry_after: str | None = None
) -> Iterator[tuple[str, list[bytes]]]:
    """A server that gives each post a status by its number. Yields its URL and the bodies."""
    bodies: list[bytes] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(status_of(len(bodies)))
            self.send_header("Content-Length", "0")
            if retry_after is not None:
                self.send_header("Retry-After", retry_after)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", bodies
        finally:
            server.shutdown()


def test_the_report_is_labelled_and_true_to_the_batches(tmp_path: Path) -> None:
    out, report_path = tmp_path / "batches", tmp_path / "report.json"
    fault = "slow:size=150%,installs=12,soc=Madeup-3,by=driver"
    began = time.time()
    outcome = seatrial(
        "fleet", "simulate", *SMALL, "--fault", fault, "--out", out, "--json", report_path
    )
    assert outcome.stdout.startswith("SIMULATED")
    assert "slow (150% slower) for gpu:precision=fp16 on Madeup-3" in outcome.stdout
    report, batches = json.loads(report_path.read_text()), batches_in(out)
    assert (report["format"], report["simulated"]) == ("seatrial.simulation/1", True)
    assert report["batches"] == len(batches)
    assert report["installs"] == len({batch["install"] for batch in batches})
    assert all(batch["origin"]["simulated"] for batch in batches)
    assert began - 86400 < max(batch["opened"] for batch in batches) < time.time() + 60
    (planted,) = report["planted"]
    assert (planted["size"], planted["installs"]) == (1.5, 12)
    ran_gpu = [
        (batch["install"], batch["origin"]["driver"])
        for batch in batches
        if batch["origin"]["device"] == planted["device"]
        and any(row["backend"] == planted["backend"] and _ran(row) for row in batch["rows"])
    ]
    before, after = (
        {install for install, driver in ran_gpu if driver == planted[end]} for end in ("from", "to")
    )
    assert len(before & after) == planted["affected"] > 0


def _ran(row: dict[str, Any]) -> bool:
    return "inference" in row.get("timings_us", {})


def test_a_store_counts_a_repeated_run_once_and_another_seed_again(tmp_path: Path) -> None:
    db, day = tmp_path / "fleet.db", time.time() // 86400
    first = simulate(*SMALL, "--db", db)
    assert stored_batches(db) == first["batches"]
    assert simulate(*SMALL, "--db", db) == first
    second = simulate(*SMALL, "--db", db, "--seed", 0)
    if time.time() // 86400 != day:
        pytest.skip("midnight passed, which makes it another fleet")
    assert stored_batches(db) == first["batches"] + second["batches"]


def test_the_server_stores_every_batch(tmp_path: Path) -> None:
    with serve(tmp_path / "fleet.db") as server:
        report = simulate(*SMALL, "--fault", "liar:installs=3", "--fleet", server.url)
    assert stored_batches(tmp_path / "fleet.db") == report["batches"]


def test_a_busy_server_gets_the_same_batch_again() -> None:
    with answering(lambda post: {2: 429, 3: 503}.get(post, 204)) as (url, bodies):
        report = simulate(*SMALL, "--fleet", url)
    assert bodies[1] == bodies[2] == bodies[3]
    assert len(set(bodies)) == len(bodies) - 2 == report["batches"]


@pytest.mark.parametrize(("retry_after", "least"), [("1", 1), ("Fri, 31 Dec 1999 23:59:59 GMT", 0)])
def test_a_retry_is_no_sooner_than_the_server_asks(retry_after: str, least: int) -> None:
    times: list[float] = []

    def status_of(post: int) -> int:
        times.append(time.monotonic())
        return 429 if post == 1 else 204

    with answering(status_of, retry_after) as (url, bodies):
        simulate(*SMALL, "--fleet", url)
    assert bodies[0] == bodies[1]
    assert times[1] - times[0] >= least  # Load can only lengthen it.


def test_a_wait_of_over_a_minute_ends_the_run() -> None:
    with answering(lambda _: 429, "61") as (url, bodies):
        outcome = seatrial("fleet", "simulate", *SMALL, "--fleet", url)
    assert (outcome.status, len(bodies)) == (3, 1)
    assert "asked to wait 61 s" in outcome.stderr


@pytest.mark.parametrize(("answer", "posts", "status"), [(503, 5, 3), (400, 1, 2)])
def test_a_server_that_takes_nothing_ends_the_run(answer: int, posts: int, status: int) -> None:
    with answering(lambda _: answer) as (url, bodies):
        outcome = seatrial("fleet", "simulate", *SMALL, "--fleet", url)
    assert (outcome.status, outcome.stdout, len(bodies)) == (status, "", posts)
    assert f"answered {answer}" in outcome.stderr.splitlines()[-1]


def test_an_interrupt_leaves_whole_lines(tmp_path: Path) -> None:
    out = tmp_path / "batches"
    with start("fleet", "simulate", "--installs", 100_000, "--out", out) as running:
        while running.process.poll() is None and not (out.exists() and out.stat().st_size):
            time.sleep(0.01)
        running.process.send_signal(signal.SIGINT)
        assert running.wait().status == -signal.SIGINT
    assert 0 < installs_by("soc", out).total() < 100_000


@pytest.mark.parametrize(
    "text",
    [
        DEVICES,
        "\ufeffsep=;\r\nOur phones\r\n\r\nUsers;SoC;Device\r\n3 000;S1;A 1\r\n;;\r\n1.000,0;S2;Bé",
    ],
)
def test_a_csv_names_and_weighs_the_devices(tmp_path: Path, text: str) -> None:
    (tmp_path / "devices.csv").write_bytes(text.encode())
    simulate("--devices", tmp_path / "devices.csv", "--installs", 40, "--out", tmp_path / "out")
    assert installs_by("device", tmp_path / "out") == {"A 1": 30, "Bé": 10}


def test_a_folder_of_dumps_names_the_devices(tmp_path: Path) -> None:
    folder = tmp_path / "dumps"
    folder.mkdir()
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / "a.txt").write_text("[ro.build.version.sdk]: [34]\n[ro.soc.model]: [SM8550]\n")
    simulate("--devices", folder, "--installs", 3, "--out", tmp_path / "out")
    assert installs_by("soc", tmp_path / "out") == {"SM8550": 3}
    (folder / "notes.txt").write_text("Collected in May")
    outcome = seatrial("fleet", "simulate", "--devices", folder, "--out", tmp_path / "out")
    assert "notes.txt: no line has [ro.build.version.sdk]" in outcome.error(2)


def test_real_socs(tmp_path: Path) -> None:
    path, out = shared("devices/soc-counts.csv"), tmp_path / "out"
    with path.open() as file:
        models = {row["soc"]: int(row["phone_models"]) for row in csv.DictReader(file)}
    simulate("--devices", path, "--installs", sum(models.values()), "--days", 1, "--out", out)
    assert installs_by("soc", out) == models


def test_real_dumps(tmp_path: Path) -> None:
    folder, db = shared("devices/getprop"), tmp_path / "fleet.db"
    report = simulate("--devices", folder, "--days", 2, "--fault", "crash", "--db", db)
    assert report["devices"] == len(list(folder.iterdir()))
    assert stored_batches(db) == report["batches"]
    assert any(report["planted"][0]["soc"] in dump.read_text() for dump in folder.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--fault slo", "'slo' is not one of slow, slow_start"),
        ("--fault slow:15%", "not KEY=VALUE"),
        ("--fault slow:size=15", "such as 0.01 or 1%"),
        ("--fault slow:size=-5%", "must be above 0"),
        ("--fault crash:size=101%", "at most 100%"),
        ("--fault slow:sise=5%", "'sise' is not one of size"),
        ("--fault slow:by=os", "not one of build, driver, model"),
        ("--fault slow:installs=0", "whole number from 1"),
        ("--fault slow:installs=1,installs=2", "given twice"),
        ("--fault slow:soc=SM8550", "no device has the SoC 'SM8550'"),
        ("--fault slow --days 1", "at least 2 days"),
        ("--fault slow --fault hang --socs 1", "more faults than SoCs"),
        ("--fault slow:soc=Madeup-3 --fault hang:soc=Madeup-3", "more faults on 'Madeup-3'"),
        ("--days 366", "from 1 to 365"),
        ("--seed x", "whole number from 0"),
        ("--devices missing.csv", "missing.csv: No such file"),
        ("--devices missing.csv --socs 3", "not both"),
        ("--out /dev/null", "one of --db, --fleet and --out"),
    ],
)
def test_bad_options_make_no_database(tmp_path: Path, arguments: str, cause: str) -> None:
    outcome = seatrial("fleet", "simulate", *arguments.split(), "--db", tmp_path / "fleet.db")
    assert cause in outcome.error(2)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"chip\nS1\n", "no header has a column 'soc'"),
        (b"soc\n", "no devices"),
        (b"soc,api\n,33\n", "line 2: the soc is empty"),
        (b"soc,api\nS1,33.5\n", "line 2: '33.5' is not an API level"),
        (b"soc,users\nS1,5\nS2,\n", "line 3: the weight"),
        (b"soc,users\nS1,-5\n", "line 2: the weight '-5'"),
        (b"soc,users\nS1,0\n", "every device's weight is 0"),
        (b"soc;users\nS1;1.234\n", "thousands or a fraction"),
        (b"soc\nCaf\xe9\n", "line 2: 'Caf\\xe9' is not one line of UTF-8"),
        (b"soc\n" + b"x" * 101, "line 2: a name is over 100 bytes"),
    ],
)
def test_a_bad_list_is_refused(tmp_path: Path, text: bytes, cause: str) -> None:
    path = tmp_path / "devices.csv"
    path.write_bytes(text)
    outcome = seatrial("fleet", "simulate", "--devices", path, "--out", tmp_path / "out")
    assert cause in outcome.error(2)


def test_out_replaces_only_batches(tmp_path: Path) -> None:
    out = tmp_path / "out"
    simulate("--installs", 50, "--out", out)
    assert simulate("--installs", 5, "--out", out)["batches"] == len(batches_in(out))
    out.write_text(DEVICES)
    assert "would overwrite" in seatrial("fleet", "simulate", "--out", out).error(2)
    assert out.read_text() == DEVICES


def test_a_full_disk_is_an_error() -> None:
    outcome = seatrial("fleet", "simulate", *SMALL, "--out", "/dev/full")
    assert "No space left" in outcome.error(3)
