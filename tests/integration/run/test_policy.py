"""`seatrial run` with a policy from a file or a server."""

from pathlib import Path

import pytest

from policy.desk import Desk, policy
from support.affine import plugin
from support.app import App
from support.command import seatrial
from support.fleet import serve
from support.report import ONE_THREAD

DENY = "id: no-x, deny: 'external:name=x'"


@pytest.fixture
def desk(tmp_path: Path) -> Desk:
    return Desk(tmp_path)


@pytest.fixture
def app(tmp_path: Path) -> App:
    return App(tmp_path / "app", plugin())


def test_a_refused_policy_leaves_the_last_good_one(app: App, desk: Desk) -> None:
    app.adopt()
    flags = ("--policy", desk.signed, "--key", desk.pub(), "--app", "ours")
    desk.sign(policy(DENY, version=5))
    assert app.launch(*flags).choice == (ONE_THREAD, "policy")

    def signed(yaml: str, key: str = "release") -> bytes:
        desk.signed.unlink()
        desk.sign(yaml, desk.key(key))
        return desk.signed.read_bytes()

    lifting = signed(policy(version=6))
    for text, cause in [
        (lifting.replace(b":A", b":B", 1), "damaged"),
        (lifting[:-9] + (b"B" if lifting[-9:-8] == b"A" else b"A") + lifting[-8:], "signature"),
        (signed(policy(version=4)), "older than the one held, 5"),
        (signed(policy(version=6), "thief"), "not trusted"),
        (signed(policy(version=6, more="app: theirs")), "theirs, not ours"),
        (b"<html>502 Bad Gateway</html>", "not a signed policy"),
    ]:
        desk.signed.write_bytes(text)
        launch = app.launch(*flags)
        assert cause in launch.report["policy_refused"]
        assert (launch.choice, launch.report["policy_version"]) == ((ONE_THREAD, "policy"), 5)

    desk.signed.write_bytes(lifting)
    launch = app.launch(*flags, "--wait")
    assert (launch.report["backend"], launch.report["policy_version"]) == (plugin(), 6)
    assert "policy_refused" not in launch.report


def test_a_batch_that_the_server_did_not_take_is_sent_later(app: App, desk: Desk) -> None:
    db = desk.folder / "fleet.db"
    desk.sign(policy(DENY))
    with serve(db, "--policy", desk.signed) as server:
        flags = ("--fleet", server.url, "--key", desk.pub())
        assert app.launch(*flags, "--wait", count=11).choice == (ONE_THREAD, "policy")
        launch = app.launch("--fleet", server.url + "/gone", "--key", desk.pub(), count=101)
        assert launch.choice == (ONE_THREAD, "policy")
        assert "kept for the next launch" in launch.log
        app.launch(*flags, count=1001)
        # A launch's first run is its cold start.
        assert [row["runs"] for row in server.summary()["backends"]] == [1110]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--policy", "README.md"), "--policy needs --key"),
        (("--key", "README.md"), "--key README.md: a public key begins with"),
        (("--key", "missing.pub"), "missing.pub"),
        (("--fleet", "example"), "--fleet"),
    ],
)
def test_bad_flags_are_named(app: App, flags: tuple[str, ...], cause: str) -> None:
    assert cause in seatrial("run", *app.arguments(*flags)).error(2)
