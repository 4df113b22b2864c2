"""A current ClickHouse, which chdb embeds, behind as much HTTP interface as the store uses."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from chdb.state import sqlitelike

# chdb listens on no port. A shard with the port that it is told is its own is reached in-process.
CLUSTER = "itself"
_CONFIG = """<clickhouse>
  <tcp_port>{port}</tcp_port>
  <remote_servers><{cluster}>
    <shard><replica><host>127.0.0.1</host><port>{port}</port></replica></shard>
  </{cluster}></remote_servers>
</clickhouse>"""
_NOT_SETTINGS = ("query", "wait_end_of_query")


class CurrentClickHouse(HTTPServer):
    """One request at a time."""

    request_queue_size = 128

    def __init__(self, session: sqlitelike.Connection, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        # For injecting faults: what to do to the answer to a statement that holds some text.
        self.tamper: dict[str, Callable[[bytes], bytes]] = {}
        self._session = session
        self._rows = folder / "rows"
        self._settings: dict[str, str] = {}

    def query(self, sql: str) -> str:
        return self._run(sql).decode().strip()

    def answer(self, parameters: dict[str, str], body: bytes) -> bytes:
        for name, value in parameters.items():
            if name not in _NOT_SETTINGS and self._settings.get(name) != value:
                self._run(f"SET {name} = '{value}'")
                self._settings[name] = value
        if "query" in parameters:
            self._rows.write_bytes(body)
            sql = parameters["query"].replace(" FORMAT ", f" FROM INFILE '{self._rows}' FORMAT ")
        else:
            sql = body.decode()
        answer = self._run(sql)
        for text, damage in self.tamper.items():
            if text in sql:
                answer = damage(answer)
        return answer

    def _run(self, sql: str) -> bytes:
        return bytes(self._session.query(sql, "TSV").bytes())


class _Handler(BaseHTTPRequestHandler):
    server: CurrentClickHouse

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, answer = (
                200,
                self.server.answer(dict(parse_qsl(urlsplit(self.path).query)), body),
            )
        except RuntimeError as error:
            status, answer = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def current_clickhouse(folder: Path) -> Iterator[CurrentClickHouse]:
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        config = folder / "config.xml"
        config.write_text(_CONFIG.format(port=unused.getsockname()[1], cluster=CLUSTER))
        with (
            closing(sqlitelike.connect(f"{folder}/data?config-file={config}")) as session,
            CurrentClickHouse(session, folder) as server,
        ):
            thread = threading.Thread(target=server.serve_forever)
            thread.start()
            try:
                yield server
            finally:
                server.shutdown()
                thread.join()
