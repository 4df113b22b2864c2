"""A network namespace with only loopback, and an adb server of its own."""

import os
import shlex
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from support.processes import eventually, is_alive

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
SERVER_PORT = 5037

# Nothing outlives tests that are killed outright.
_MORTAL = ("setpriv", "--pdeathsig", "KILL")
# The server must not find a real phone on USB either.
_SERVE = """set -e
ip link set lo up
[ ! -d /dev/bus/usb ] || mount -t tmpfs none /dev/bus/usb
exec adb nodaemon server"""


def write_script(path: Path, body: str) -> None:
    """Replaces the file in one step, as it may be running."""
    write_whole(path, f"#!/bin/sh\n{body}\n", mode=0o755)


def write_whole(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text)
    draft.chmod(mode)
    draft.replace(path)


class Network:
    def __init__(self, folder: Path) -> None:
        home = folder / "home"
        home.mkdir(parents=True)
        self.client = folder / "bin/adb"
        self._log = folder / "adb.log"
        self._namespace: Path | None = None
        own = {"PATH": SYSTEM_PATH, "HOME": str(home), "TMPDIR": str(home)}
        own |= {"ADB_MDNS": "0", "ADB_EMU": "0"}
        self._server = _spawn(
            ["unshare", "--map-root-user", "--net", "--mount", *_MORTAL, "sh", "-c", _SERVE],
            own,
            self._log,
        )
        # The id names no other process until the server is waited for.
        self._enter = ["nsenter", f"--target={self._server.pid}", "--user", "--net"]
        self._enter.append("--preserve-credentials")
        settings = [f"{name}={value}" for name, value in own.items()]
        client = shlex.join(["/usr/bin/env", "-i", *settings, *self._enter, "adb"])
        write_script(self.client, f'exec {client} "$@"')

    def await_server(self) -> None:
        pid = self._server.pid
        ours = Path("/proc/self/ns/net").readlink()

        def isolated() -> bool:
            assert is_alive(pid), self._log.read_text()
            return Path(f"/proc/{pid}/ns/net").readlink() != ours

        assert eventually(isolated)
        self._namespace = Path(f"/proc/{pid}/ns/net").readlink()
        assert eventually(lambda: self.is_listening(SERVER_PORT)), self._log.read_text()

    def start(
        self, command: Sequence[str | Path], env: Mapping[str, str], log: Path
    ) -> subprocess.Popen[bytes]:
        """The process ends with the thread that starts it, if not before."""
        assert self._namespace is not None
        return _spawn([*self._enter, *_MORTAL, *command], env, log)

    def listeners(self) -> set[str]:
        """Each as the kernel writes it: ADDRESS:PORT in hexadecimal."""
        tables = Path(f"/proc/{self._server.pid}/net").glob("tcp*")
        rows = [line.split() for table in tables for line in table.read_text().splitlines()]
        return {row[1] for row in rows if row[3] == "0A"}

    def is_listening(self, port: int) -> bool:
        assert is_alive(self._server.pid), self._log.read_text()
        return f"0100007F:{port:04X}" in self.listeners()

    def members(self) -> set[int]:
        """The living processes in the namespace, but for the server."""
        found = set()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "ns/net").readlink() == self._namespace:
                    found.add(int(process.name))
        return found - {self._server.pid}

    def close(self) -> None:
        write_script(self.client, "echo 'the rig has been taken down' >&2; exit 1")
        # Once the server is gone, the namespace's name may become another's.
        while is_alive(self._server.pid) and (members := self.members()):
            for pid in members:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        self._server.kill()
        self._server.wait()


def _spawn(
    command: Sequence[str | Path], env: Mapping[str, str], log: Path
) -> subprocess.Popen[bytes]:
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            cwd=log.parent,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


@contextmanager
def private_network(folder: Path) -> Iterator[Network]:
    network = Network(folder)
    try:
        network.await_server()
        yield network
    finally:
        network.close()
