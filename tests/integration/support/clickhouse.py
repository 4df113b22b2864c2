"""Shards of Debian's ClickHouse on loopback. `.ci/fetch-clickhouse` unpacks it."""

import os
import socket
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from support.paths import ROOT
from support.processes import eventually

UNPACKED = ROOT / "build/clickhouse"
SERVER = UNPACKED / "usr/sbin/clickhouse-server"
CLUSTER = "pair"
# The same hosts, as the replicas of one shard.
MIRROR = "mirror"
# A second user. `default` has no password.
USER, PASSWORD = "guarded", "correct horse"

# No interserver port is named, so none is opened.
_CONFIG = """<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{http_port}</http_port>
  <tcp_port>{tcp_port}</tcp_port>
  <path>{folder}/data/</path>
  <tmp_path>{folder}/data/tmp/</tmp_path>
  <timezone>UTC</timezone>
  <mark_cache_size>67108864</mark_cache_size>
  <users_config>{folder}/users.xml</users_config>
  <remote_servers>
    <{cluster}><shard>{hosts[0]}</shard><shard>{hosts[1]}</shard></{cluster}>
    <{mirror}><shard>{hosts[0]}{hosts[1]}</shard></{mirror}>
  </remote_servers>
</yandex>"""
_HOST = "<replica><host>127.0.0.1</host><port>{}</port></replica>"
_ACCESS = "<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>"
_USERS = f"""<yandex>
  <profiles><default>
    <max_threads>2</max_threads>
    <background_pool_size>4</background_pool_size>
    <background_schedule_pool_size>1</background_schedule_pool_size>
  </default></profiles>
  <users>
    <default><password/>{_ACCESS}</default>
    <{USER}><password>{PASSWORD}</password>{_ACCESS}</{USER}>
  </users>
  <quotas><default/></quotas>
</yandex>"""

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Shard:
    def __init__(self, folder: Path, http_port: int, tcp_port: int, tcp_ports: list[int]) -> None:
        self.address = f"127.0.0.1:{http_port}"
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        folder.mkdir()
        (folder / "users.xml").write_text(_USERS)
        (folder / "config.xml").write_text(
            _CONFIG.format(
                folder=folder,
                http_port=http_port,
                tcp_port=tcp_port,
                cluster=CLUSTER,
                mirror=MIRROR,
                hosts=[_HOST.format(port) for port in tcp_ports],
            )
        )

    def start(self) -> None:
        """Returns once it answers. Does nothing to a shard that is running."""
        if self._process:
            return
        libraries = [*UNPACKED.glob("usr/lib/*-linux-gnu"), *UNPACKED.glob("lib/*-linux-gnu")]
        log = self._folder / "log"
        with log.open("ab") as output:
            self._process = process = subprocess.Popen(
                [SERVER, f"--config-file={self._folder}/config.xml"],
                cwd=self._folder,
                env={"LD_LIBRARY_PATH": ":".join(map(str, libraries))},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        assert eventually(lambda: process.poll() is not None or self._answers(), 180)
        assert process.poll() is None, log.read_text()

    def kill(self) -> None:
        """With SIGKILL."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def query(self, sql: str) -> str:
        try:
            with _direct.open(f"http://{self.address}/", sql.encode(), timeout=300) as response:
                return str(response.read().decode().strip())
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def _answers(self) -> bool:
        try:
            return self.query("SELECT 1") == "1"
        except OSError:
            return False


class Cluster:
    def __init__(self, folder: Path, ports: list[int]) -> None:
        self.shards = [
            Shard(folder / f"shard{i}", ports[i], ports[2 + i], ports[2:]) for i in (0, 1)
        ]

    def url(self, database: str, cluster: str = CLUSTER) -> str:
        hosts = ",".join(shard.address for shard in self.shards)
        return f"clickhouse://{hosts}/{database}?cluster={cluster}"

    def start(self) -> None:
        for shard in self.shards:
            shard.start()


@contextmanager
def two_shards(folder: Path) -> Iterator[Cluster]:
    """Skips the test without ClickHouse, except in CI."""
    if not SERVER.exists():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs ClickHouse in build/clickhouse: run .ci/fetch-clickhouse")
    with ExitStack() as stack:
        cluster = Cluster(folder, [_reserve_port(stack) for _ in range(4)])
        for shard in cluster.shards:
            stack.callback(shard.kill)
        cluster.start()
        yield cluster


def _reserve_port(stack: ExitStack) -> int:
    """Bound and never listening, so that no other program is given it while its shard is down."""
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return int(holder.getsockname()[1])
