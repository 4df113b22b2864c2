"""`policy keygen` and `policy sign` lose nothing, and show no secret."""

import re
import stat
from pathlib import Path

import pytest

from policy.desk import Desk, policy
from support.command import seatrial

DENY = "id: a, deny: gpu"


def test_keygen_makes_a_private_key_and_prints_only_the_public_one(desk: Desk) -> None:
    outcome = seatrial("policy", "keygen", "--out", desk.folder / "release")
    secret = re.fullmatch(r"seatrial\.secret-key/1:([\w-]{43})\n", desk.key().read_text())
    assert secret
    assert stat.S_IMODE(desk.key().stat().st_mode) == 0o600
    assert desk.pub().read_text() in outcome.stdout
    assert secret[1] not in outcome.stdout + outcome.stderr
    assert desk.key("other").read_text() != desk.key().read_text()


@pytest.mark.parametrize("name", ["k.key", "k.pub"])
def test_keygen_overwrites_neither_file(name: str, tmp_path: Path) -> None:
    (tmp_path / name).write_text("precious")
    assert "never overwritten" in seatrial("policy", "keygen", "--out", tmp_path / "k").error(2)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "precious"}


def test_the_signed_file_is_one_short_line(desk: Desk) -> None:
    desk.sign(policy(DENY))
    assert re.fullmatch(r"seatrial\.policy/1:[\w-]{100,400}", desk.signed.read_text())


def test_a_mistake_names_its_file_and_line_and_writes_nothing(desk: Desk) -> None:
    error = desk.try_sign(policy(DENY, "id: b, deny: npu, unles: {api: 30}")).error(2)
    assert "rules.yaml: line 5: a rule has no key 'unles'; did you mean 'unless'?" in error
    expired = desk.try_sign(policy(expires="2020-01-01")).error(2)
    assert "line 2: the policy has already expired" in expired
    assert not desk.signed.exists()


def test_only_a_higher_version_or_the_same_policy_replaces_a_file(desk: Desk) -> None:
    desk.sign(policy(DENY, version=5))
    before = desk.signed.read_text()
    assert "holds version 5, so" in desk.try_sign(policy(DENY, version=4)).error(2)
    assert "with other content" in desk.try_sign(policy(version=5)).error(2)
    desk.sign("# Only a comment is new.\n" + policy(DENY, version=5))
    assert desk.signed.read_text() == before
    desk.sign(policy(version=6))
    assert desk.explain("gpu")["version"] == 6


def test_rotation(desk: Desk) -> None:
    old, new = desk.key("old"), desk.key("new")
    desk.sign(policy(DENY), old, new)
    for name in ("old", "new"):
        assert desk.explain("gpu", key=desk.pub(name))["effect"] == "deny"
    retiring = policy(version=2, more=f"retire_keys:\n  - {desk.pub('old').read_text()}")
    assert "line 5: a policy cannot retire a key" in desk.try_sign(retiring, old, new).error(2)
    desk.sign(retiring, new)
    assert "not trusted" in desk.try_explain("gpu", key=desk.pub("old")).error(2)
    assert desk.explain("gpu", "--key", desk.pub("new"), key=desk.pub("old"))["version"] == 2


def test_no_other_file_is_overwritten(desk: Desk) -> None:
    desk.sign(policy())
    link = desk.folder / "link"
    link.symlink_to(desk.key())
    for path in (desk.key(), link, desk.pub(), desk.key("spare"), desk.rules, desk.props()):
        before = path.read_text()
        assert "would overwrite" in desk.try_sign(policy(), out=path).error(2)
        assert path.read_text() == before
    for path in (desk.key(), desk.signed, desk.props()):
        assert "would overwrite" in desk.try_explain("gpu", "--json", path).error(2)


def test_wrong_paths_are_bad_input(desk: Desk) -> None:
    assert "this is a public key" in desk.try_sign(policy(), desk.pub()).error(2)
    assert "No such file" in desk.try_sign(policy(), desk.folder / "none.key").error(2)
    assert "No such file" in desk.try_sign(policy(), out=desk.folder / "none/out").error(2)
    assert "is a folder" in desk.try_sign(policy(), out=desk.folder).error(2)


def test_a_secret_in_the_wrong_place_is_never_shown(desk: Desk) -> None:
    desk.sign(policy())
    key, text = desk.key(), desk.key().read_text().strip()
    cut = desk.folder / "cut.key"
    cut.write_text(text[:-1])
    explain = ("--key", desk.pub(), "--props", desk.props(), "--backend", "gpu")
    for outcome in (
        seatrial("policy", "sign", key, "--key", key, "--out", desk.signed),
        seatrial("policy", "sign", desk.rules, "--key", text, "--out", desk.signed),
        seatrial("policy", "draft", key),
        seatrial("policy", "explain", key, *explain),
        desk.try_sign(policy(), cut),
        desk.try_sign(policy(version=2, more=f"retire_keys: ['{text}']")),
        desk.try_sign(policy(version=2, more=f"app: {text}")),
        desk.try_explain("gpu", key=key),
        desk.try_explain("gpu", props=key),
    ):
        assert "key" in outcome.error(2)
        assert text[-30:-10] not in outcome.stderr
