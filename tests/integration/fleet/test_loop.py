"""From a bad OS update to a signed rule and back, on the real library, runtime and server."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from policy.desk import Desk
from support.affine import plugin
from support.app import App, Launch
from support.command import Argument, seatrial
from support.fleet import serve
from support.phone import phone
from support.report import ONE_THREAD, parse_json

BAD_SOC = "soc-a"
# More than a runner makes, so that no probe can see the fault.
CALLS_BEFORE_SLOWING = 1500


class Install:
    def __init__(self, folder: Path, soc: str, flags: tuple[Argument, ...]) -> None:
        self.soc = soc
        self.build = "1"
        self._bad_driver = folder / "bad-driver"
        self.plugin = plugin("very_slow_run", after=CALLS_BEFORE_SLOWING, armed=self._bad_driver)
        self._app = App(folder, self.plugin)
        self._flags = flags

    def update_os(self) -> None:
        self.build = "2"
        if self.soc == BAD_SOC:
            self._bad_driver.touch()

    def launch(self, *more: Argument, count: int = 20) -> Launch:
        return self._app.launch(*self._flags, *more, count=count, env=phone(self.soc, self.build))

    def adopt(self, count: int) -> None:
        launch = self.launch("--wait", count=count)
        assert launch.choice == (self.plugin, "probe"), launch.log


def test_a_bad_update_is_found_denied_and_left(tmp_path: Path) -> None:
    desk = Desk(tmp_path)
    db = tmp_path / "fleet.db"
    with serve(db, "--key", desk.pub()) as server:
        flags = ("--fleet", server.url, "--key", desk.pub(), "--name", "affine")
        installs = [
            Install(tmp_path / f"install-{i}", soc, flags)
            for i, soc in enumerate([BAD_SOC] * 17 + ["soc-b"] * 2)
        ]
        hit, not_updated, other_soc = installs[:16], installs[16:17], installs[17:]
        for install in installs:
            install.adopt(count=200)
        assert seatrial("fleet", "regressions", "--db", db).status == 0

        for install in hit + other_soc:
            install.update_os()
            install.adopt(count=1)
        with ThreadPoolExecutor(len(installs)) as pool:
            count = 2 * CALLS_BEFORE_SLOWING + 200
            for launch in pool.map(lambda install: install.launch(count=count), installs):
                assert launch.report["source"] == "stored", launch.log
        for install in installs:  # Sends whatever a busy machine left in the spool.
            install.launch(count=1)

        found = seatrial("fleet", "regressions", "--db", db, "--draft", desk.rules, "--json", "-")
        assert found.status == 1, found.stdout + found.stderr
        findings = parse_json(found.stdout)["findings"]
        assert {(f["backend"], f["soc"], *f["to"]) for f in findings} == {
            ("external:name=x", BAD_SOC, f"made-up/{BAD_SOC}/2")
        }
        (slow,) = (finding for finding in findings if finding["measure"] == "latency")
        assert slow["size"] > 1
        assert slow["installs_affected"] == len(hit)
        assert slow["cpu"]["size"] < slow["size"]

        desk.sign(desk.rules.read_text())
        assert server.publish(desk.signed).status == 204
        for install in hit:
            launch = install.launch()
            assert launch.choice == (ONE_THREAD, "policy"), launch.log
            assert slow["rule"]["id"] in launch.reason
        for install in not_updated + other_soc:
            launch = install.launch("--wait")
            assert launch.choice == (install.plugin, "stored"), launch.log
            assert (launch.report["policy_version"], launch.probed) == (1, False)

        assert {row.get("policy", 0) for row in server.summary()["reach"]} == {0, 1}
        assert seatrial("fleet", "regressions", "--db", db).status == 0
