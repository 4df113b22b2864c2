"""Whatever is killed, no acknowledged batch is lost and none counts twice."""

import http.client
import random
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.clickhouse import Cluster, two_shards
from support.command import seatrial
from support.fleet import DAY, UNLIMITED, Server, batch, row, serve
from support.processes import eventually
from support.report import Json, parse_json

CLIENTS = 16
ROUND = 160
UNANSWERED = 0


@pytest.fixture(scope="module")
def shards(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with two_shards(tmp_path_factory.mktemp("clickhouse")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shards: Cluster) -> Cluster:
    shards.start()
    return shards


def new_database(cluster: Cluster) -> str:
    return cluster.url(f"fleet_{secrets.token_hex(4)}")


@pytest.fixture(params=["sqlite", "clickhouse"])
def database(request: pytest.FixtureRequest, tmp_path: Path) -> str:
    if request.param == "sqlite":
        return str(tmp_path / "fleet.db")
    return new_database(request.getfixturevalue("cluster"))


def numbered(first: int, count: int = ROUND) -> dict[int, Json]:
    """A batch's number is its policy version, which the summary shows, and its count of runs."""
    return {
        number: batch(
            [row("cpu:threads=1", runs=number), row("gpu", runs=number)],
            opened=int(time.time()) - number % 2 * DAY,
            policy=number,
        )
        for number in range(first, first + count)
    }


def post(server: Server, body: Json) -> int:
    try:
        return server.post(body).status
    except (OSError, http.client.HTTPException):
        return UNANSWERED


def post_all(server: Server, batches: dict[int, Json]) -> set[int]:
    """The statuses."""
    with ThreadPoolExecutor(CLIENTS) as clients:
        return set(clients.map(lambda body: post(server, body), batches.values()))


def post_across(
    kill: Callable[[], None], server: Server, batches: dict[int, Json], seed: int
) -> dict[int, int]:
    """Each batch's status. One client kills, while the others go on posting."""
    chance = random.Random(seed)
    fatal, delay = chance.randrange(2 * CLIENTS, len(batches) // 2), chance.uniform(0, 0.03)
    killed = threading.Event()

    def send(index: int, body: Json) -> int:
        if index == fatal:
            time.sleep(delay)
            kill()
            killed.set()
        # However the threads are scheduled, some batches come after the kill.
        if index >= len(batches) - 2 * CLIENTS:
            assert killed.wait(120)
        return post(server, body)

    with ThreadPoolExecutor(CLIENTS) as clients:
        statuses = clients.map(send, range(len(batches)), batches.values())
        return dict(zip(batches, statuses, strict=True))


def stored(server: Server) -> set[int]:
    """The batches' numbers, each of which must be there once and whole."""
    summary = server.summary()
    numbers = {reach["policy"] for reach in summary["reach"]}
    assert summary["batches"] == len(numbers)
    totals = [(backend["readings"], backend["runs"]) for backend in summary["backends"]]
    assert totals == [(len(numbers), sum(numbers))] * 2
    return numbers


def acknowledged(statuses: dict[int, int]) -> set[int]:
    return {number for number, status in statuses.items() if status == 204}


def test_killing_the_server_under_load(database: str) -> None:
    sent: dict[int, Json] = {}
    promised: set[int] = set()
    for seed in range(4):
        batches = numbered(1 + len(sent))
        sent |= batches
        with serve(database, *UNLIMITED) as server:
            assert not promised or promised <= stored(server)
            statuses = post_across(server.kill, server, batches, seed)
        assert set(statuses.values()) == {204, UNANSWERED}
        promised |= acknowledged(statuses)

    with serve(database, *UNLIMITED) as server:
        assert promised <= stored(server)
        assert post_all(server, sent) == {204}
        assert stored(server) == set(sent)


def test_killing_a_shard_under_load(cluster: Cluster) -> None:
    sent: dict[int, Json] = {}
    promised: set[int] = set()
    with serve(new_database(cluster), *UNLIMITED) as server:
        # Each dies as the host that the server talks to, and as the other.
        for seed, victim in enumerate(cluster.shards[i] for i in (1, 0, 0, 1)):
            batches = numbered(1 + len(sent))
            sent |= batches
            statuses = post_across(victim.kill, server, batches, seed)
            assert set(statuses.values()) == {204, 503}
            promised |= acknowledged(statuses)
            victim.start()
            assert promised <= stored(server)

        assert post_all(server, sent) == {204}
        assert stored(server) == set(sent)


def signed_policy(version: int, folder: Path) -> Path:
    key, rules, policy = folder / "team.key", folder / "rules.yaml", folder / f"{version}.policy"
    if not key.exists():
        assert seatrial("policy", "keygen", "--out", folder / "team").status == 0
    rules.write_text(
        f"version: {version}\n"
        f"expires: {time.strftime('%Y-%m-%d', time.gmtime(time.time() + 30 * DAY))}\n"
        "rules:\n  - {id: no-gpu, reason: slow, deny: gpu, when: {soc: SM8550}}\n"
    )
    signing = seatrial("policy", "sign", rules, "--key", key, "--out", policy)
    assert signing.status == 0, signing.stderr
    return policy


def hands_out(server: Server, policy: Path) -> bool:
    return server.get("/v1/policy").text.strip() == policy.read_text().strip()


@pytest.mark.parametrize("down", [0, 1])
def test_with_a_shard_down_nothing_comes_from_half(
    down: int, cluster: Cluster, tmp_path: Path
) -> None:
    database = new_database(cluster)
    early, late = numbered(1, 40), numbered(41, 40)
    first, second = signed_policy(1, tmp_path), signed_policy(2, tmp_path)
    with serve(database, *UNLIMITED) as server, serve(database) as bystander:
        assert post_all(server, early) == {204}
        assert server.publish(first).status == 204
        cluster.shards[down].kill()

        answers = [server.post(body) for body in late.values()]
        refusals = [answer for answer in answers if answer.status != 204]
        assert {refusal.status for refusal in refusals} == {503}
        assert all(int(refusal.headers["retry-after"]) > 0 for refusal in refusals)
        assert eventually(lambda: server.get("/healthz").status == 503)
        assert server.get("/v1/summary").status == 503
        assert "ClickHouse at" in seatrial("fleet", "regressions", "--db", database).error(3)
        assert server.publish(second).status == 503
        # It had not read the policy before the shard died.
        assert eventually(lambda: hands_out(bystander, first))

        cluster.shards[down].start()
        assert eventually(lambda: server.get("/healthz").status == 200)
        assert post_all(server, late) == {204}
        assert stored(server) == {*early, *late}
        assert seatrial("fleet", "regressions", "--db", database).status == 0
        assert hands_out(server, first)
        assert server.publish(second).status == 204
        assert eventually(lambda: hands_out(bystander, second))


def test_two_servers_share_a_cluster(cluster: Cluster, tmp_path: Path) -> None:
    database = new_database(cluster)
    near, far = (shard.address for shard in cluster.shards)
    other_way_round = database.replace(f"{near},{far}", f"{far},{near}")
    batches = numbered(1)
    with serve(database, *UNLIMITED) as one, serve(other_way_round, *UNLIMITED) as other:
        with ThreadPoolExecutor(2) as both:
            assert list(both.map(post_all, (one, other), (batches, batches))) == [{204}, {204}]
        assert stored(one) == stored(other) == set(batches)

        policy = signed_policy(7, tmp_path)
        assert one.publish(policy).status == 204
        assert other.publish(signed_policy(6, tmp_path)).status == 409
        assert hands_out(one, policy)
        assert hands_out(other, policy)
        assert one.get("/v1/policy").headers["etag"] == other.get("/v1/policy").headers["etag"]


def approximately(value: object) -> object:
    """The stores add floats in different orders."""
    if isinstance(value, dict):
        return {name: approximately(item) for name, item in value.items()}
    if isinstance(value, list):
        return [approximately(item) for item in value]
    return pytest.approx(value, rel=1e-2) if isinstance(value, float) else value


def test_both_stores_give_the_same_findings(cluster: Cluster, tmp_path: Path) -> None:
    fleet = ("--socs", 20, "--installs", 1500, "--fault", "slow", "--fault", "wrong_output")
    findings = []
    for database in (str(tmp_path / "fleet.db"), new_database(cluster)):
        simulation = seatrial("fleet", "simulate", "--db", database, *fleet)
        assert simulation.status == 0, simulation.stderr
        outcome = seatrial("fleet", "regressions", "--db", database, "--json", "-")
        assert outcome.status == 1, outcome.stderr
        findings.append(parse_json(outcome.stdout)["findings"])
    assert len(findings[0]) >= 2
    assert findings[1] == approximately(findings[0])
