"""Setting up on ClickHouse: what is made, what is refused, and what is left alone."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.clickhouse import CLUSTER, MIRROR, PASSWORD, USER, Cluster, Shard, two_shards
from support.command import Environment, Outcome, seatrial
from support.current_clickhouse import current_clickhouse
from support.fleet import UNLIMITED, batch, serve
from support.processes import eventually


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with two_shards(tmp_path_factory.mktemp("clickhouse")) as shards:
        yield shards


def write(url: str, seed: int = 1, env: Environment | None = None) -> Outcome:
    fleet = ("--socs", 2, "--installs", 20, "--days", 4, "--seed", seed)
    return seatrial("fleet", "simulate", "--db", url, *fleet, env=env)


def read(url: str) -> Outcome:
    return seatrial("fleet", "regressions", "--db", url)


def tables(shard: Shard, database: str) -> set[str]:
    return set(shard.query(f"SELECT name FROM system.tables WHERE database = '{database}'").split())


def test_many_processes_make_one_database_at_once(cluster: Cluster) -> None:
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda seed: write(cluster.url("rush"), seed), range(8)))
    assert [outcome.stderr for outcome in outcomes if outcome.status != 0] == []
    assert cluster.shards[0].query("SELECT uniqExact(install) FROM rush.all_readings") == "160"


def test_a_shard_that_comes_back_without_tables_gets_them(cluster: Cluster) -> None:
    late = cluster.shards[1]
    late.kill()
    try:
        assert "ClickHouse at" in write(cluster.url("late")).stderr
    finally:
        late.start()
    assert tables(late, "late") == set()
    assert "does not exist" in read(cluster.url("late")).error(2)
    assert write(cluster.url("late")).status == 0
    assert tables(late, "late") == tables(cluster.shards[0], "late")


def test_a_server_that_started_without_a_replica_takes_it_in(cluster: Cluster) -> None:
    url, late, body = cluster.url("mirrored", MIRROR), cluster.shards[0], batch()
    with ExitStack() as stack:
        stack.callback(late.start)
        assert write(url).status == 0
        cluster.shards[1].query("INSERT INTO mirrored.policies VALUES (3, 'three')")
        late.query("DROP DATABASE mirrored")
        late.kill()
        server = stack.enter_context(serve(url, *UNLIMITED))
        assert server.summary()["batches"] > 0
        assert server.get("/v1/policy").text == "three"
        assert server.post(body).status == 503
        late.start()
        assert eventually(lambda: server.post(body).status == 204)
        assert late.query("SELECT count() FROM mirrored.readings FINAL") == "1"


def test_a_host_that_lacks_the_policy_catches_up(cluster: Cluster) -> None:
    with serve(cluster.url("behind"), *UNLIMITED) as server:
        cluster.shards[1].query("INSERT INTO behind.policies VALUES (3, 'three')")
        assert eventually(lambda: server.get("/v1/policy").text == "three")
        assert cluster.shards[0].query("SELECT text FROM behind.policies") == "three"


def test_tables_that_an_operator_made_are_used(cluster: Cluster) -> None:
    shard = cluster.shards[0]
    assert write(f"clickhouse://{shard.address}/pattern").status == 0
    shard.query("CREATE DATABASE prepared")
    shard.query(
        "CREATE TABLE prepared.readings AS pattern.readings "
        "ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY (install, batch, key_id)"
    )
    with serve(f"clickhouse://{shard.address}/prepared") as server:
        assert server.post(batch()).status == 204
    assert "ORDER BY (install," in shard.query("SHOW CREATE TABLE prepared.readings")
    assert shard.query("SELECT count() FROM prepared.readings") == "1"


@pytest.mark.parametrize(
    ("name", "statement", "cause"),
    [
        ("shop", "TABLE shop.orders (id UInt8) ENGINE = Log", "not a fleet database"),
        ("meters", "TABLE meters.readings (day Date) ENGINE = Log", "without the column day"),
        ("later", "VIEW later.seatrial_format AS SELECT 2 AS version", "has format 2"),
    ],
)
def test_another_database_is_left_alone(
    name: str, statement: str, cause: str, cluster: Cluster
) -> None:
    shard = cluster.shards[0]
    shard.query(f"CREATE DATABASE {name}")
    shard.query(f"CREATE {statement}")
    assert cause in write(cluster.url(name)).error(2)
    assert len(tables(shard, name)) == 1


def test_a_part_of_the_cluster_does_not_pass_for_the_whole(cluster: Cluster) -> None:
    assert write(cluster.url("whole")).status == 0
    part = f"clickhouse://{cluster.shards[0].address}/whole"
    assert f"a part of the cluster '{CLUSTER}'" in read(part).error(2)
    assert "must list them all" in read(f"{part}?cluster={CLUSTER}").error(2)
    assert "has no cluster typo" in read(f"{part}?cluster=typo").error(2)


def test_a_password_is_used_and_never_shown(cluster: Cluster) -> None:
    url = cluster.url("secured").replace("://", f"://{USER}@")
    assert "password" in write(url).error(3).lower()
    refusal = write(url, env={"SEATRIAL_CLICKHOUSE_PASSWORD": "hunter2"}).error(3)
    assert "Wrong password" in refusal
    assert "hunter2" not in refusal
    assert "hunter2" not in write(url.replace("@", ":hunter2@")).error(2)
    assert write(url, env={"SEATRIAL_CLICKHOUSE_PASSWORD": PASSWORD + "\n"}).status == 0


def test_an_answer_that_breaks_off_after_status_200_is_not_used(tmp_path: Path) -> None:
    error = b"Code: 241. DB::Exception: Memory limit (for query) exceeded\n"
    damages: dict[str, Callable[[bytes], bytes]] = {
        "Memory limit": lambda rows: rows + error,
        "ends within a row": lambda rows: rows[:-1],
    }
    with current_clickhouse(tmp_path) as server:
        url = f"clickhouse://{server.address}/fleet"
        assert write(url).status == 0
        assert read(url).status == 0
        for cause, damage in damages.items():
            server.tamper = {"GROUP BY install": damage}
            assert cause in read(url).error(3)
