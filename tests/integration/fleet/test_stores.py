"""The C++ suite that SQLite passes, on ClickHouse."""

import json
import os
import subprocess
from pathlib import Path

from support.clickhouse import PASSWORD, USER, two_shards
from support.command import DEADLINE_SECONDS
from support.current_clickhouse import CLUSTER, current_clickhouse
from support.paths import BUILD


def pass_suite(location: str, folder: Path, only: str = "*", password: str = "") -> int:
    """How many tests ran."""
    report = folder / "report.json"
    result = subprocess.run(
        [
            BUILD / "tests/fleet_test",
            f"--gtest_filter=StoreTest.{only}",
            f"--gtest_output=json:{report}",
            "--gtest_brief=1",
        ],
        env={
            **os.environ,
            "SEATRIAL_TEST_STORE": location,
            "SEATRIAL_CLICKHOUSE_PASSWORD": password,
        },
        capture_output=True,
        text=True,
        errors="replace",
        timeout=DEADLINE_SECONDS,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    (suite,) = json.loads(report.read_text())["testsuites"]
    assert {test["result"] for test in suite["testsuite"]} == {"COMPLETED"}
    return len(suite["testsuite"])


def databases_with(table: str) -> str:
    return f"SELECT count() FROM system.tables WHERE name = '{table}'"


def test_two_shards_of_debians_release(tmp_path: Path) -> None:
    with two_shards(tmp_path) as cluster:
        ran = pass_suite(cluster.url("{}"), tmp_path)
        assert ran >= 20
        for shard in cluster.shards:
            assert int(shard.query(databases_with("all_readings"))) == ran
            rows = "SELECT sum(rows) FROM system.parts WHERE table = 'readings' AND active"
            assert int(shard.query(rows)) > 1000

        alone = f"clickhouse://{USER}@{cluster.shards[0].address}/{{}}"
        assert pass_suite(alone, tmp_path, "AgreesWithAModel*", PASSWORD) == 1


def test_a_current_release(tmp_path: Path) -> None:
    with current_clickhouse(tmp_path) as server:
        assert int(server.query("SELECT version()").split(".")[0]) >= 26
        alone = f"clickhouse://{server.address}/{{}}"
        ran = pass_suite(f"{alone}?cluster={CLUSTER}", tmp_path)
        assert ran >= 20
        assert int(server.query(databases_with("all_readings"))) == ran
        assert pass_suite(alone, tmp_path, "AgreesWithAModel*") == 1
