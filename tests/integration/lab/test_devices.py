"""`seatrial devices`, on the real adb and adbd; a fake adb gives the states that they cannot."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from support import rig_synthetic
from support.command import Argument, Environment, seatrial
from support.rig import CAPTURES, Rig, start_rig
from support.rig_network import write_script

NOT_ANDROID = "its shell is not on Android"


@pytest.fixture
def rig(tmp_path: Path) -> Iterator[Rig]:
    with start_rig(tmp_path) as started:
        yield started


def devices(
    tmp_path: Path, env: Environment, *flags: Argument
) -> tuple[str, dict[str, dict[str, Any]]]:
    """The text, and the JSON's entries by serial."""
    path = tmp_path / "devices.json"
    outcome = seatrial("devices", "--json", path, *flags, env=env)
    assert (outcome.status, outcome.stderr) == (0, "")
    document = json.loads(path.read_text())
    assert document["format"] == "seatrial.devices/1"
    return outcome.stdout, {entry["serial"]: entry for entry in document["devices"]}


def rows(text: str) -> list[list[str]]:
    return [re.split(r"  +", line) for line in text.partition("\n\n")[0].splitlines()[1:]]


def fake_adb(tmp_path: Path, script: str) -> Environment:
    write_script(tmp_path / "bin/adb", script)
    return {"PATH": str(tmp_path / "bin")}


@pytest.mark.skipif(not CAPTURES.is_dir(), reason="no ../shared/data")
def test_captured_phones_are_listed_by_tier(rig: Rig, tmp_path: Path) -> None:
    # The identities and the core layouts were captured from different phones.
    old = rig.add_phone(capture="oppo-oppo-a57-api23", cpu="nexus5x")
    middle = rig.add_phone(capture="xiaomi-redmi-note-7-api29", cpu="huawei-mate-20")
    new = rig.add_phone(capture="samsung-sm-f9660-api36", cpu="pixel-8", abis="arm64-v8a")
    new.answer("battery", rig_synthetic.battery(level=55, usb=True))
    new.answer("thermalservice", rig_synthetic.thermalservice(status=2, celsius=41.5))
    old.answer("thermalservice", None)
    lab = rig.lab_file(tiers={"top": ["SM87*"], "middle": ["redmi note ?"], "low": [old.serial]})

    text, listed = devices(tmp_path, rig.env, "--lab", lab)

    assert [" | ".join(row) for row in rows(text)] == [
        f"{new.serial} | not a phone | SM-F9660 | SM8750 | 1+4+4 | 16 (API 36) | 55% charging"
        " | 41.5 C skin | moderate | top",
        f"{middle.serial} | not a phone | Redmi Note 7 | sdm660 | 2+2+4 | 10 (API 29) | 80%"
        " | 28.0 C skin | none | middle",
        f"{old.serial} | not a phone | OPPO A57 | msm8937 | 2+4 | 6.0.1 (API 23) | 80%"
        " | 27.0 C battery | low",
    ]
    assert f"{new.serial} is not a phone: {NOT_ANDROID}, and its code is emulated.\n" in text
    assert listed[old.serial]["not_a_phone"] == NOT_ANDROID
    assert [c["cpus"] for c in listed[new.serial]["clusters"]] == [[8], [4, 5, 6, 7], [0, 1, 2, 3]]
    assert listed[new.serial]["battery"] == {"powered": True, "percent": 55, "celsius": 27}
    assert listed[new.serial]["thermal"] == {"status": "moderate", "skin_celsius": 41.5}


def test_what_a_phone_does_not_tell_is_absent(rig: Rig, tmp_path: Path) -> None:
    phone = rig.add_phone()
    phone.answer("battery", None)
    phone.answer("thermalservice", None)
    write_script(phone.bin / "cat", "echo Permission denied >&2; exit 1")
    phone.setprop("ro.product.cpu.abilist", "")
    phone.setprop("ro.product.model", "Red\x1b[31m")

    text, listed = devices(tmp_path, rig.env)

    assert rows(text) == [[phone.serial, "not a phone", "Red\\x1b[31m", "SYN1", "15 (API 35)"]]
    assert not {"clusters", "battery", "thermal", "tier"} & listed[phone.serial].keys()
    assert listed[phone.serial]["abis"] == ["x86_64"]


def test_emulators_are_known_by_their_properties(rig: Rig, tmp_path: Path) -> None:
    for name, value in (
        ("ro.kernel.qemu", "1"),
        ("ro.boot.qemu", "1"),
        ("ro.hardware", "ranchu"),
        ("ro.hardware", "cutf_cvm"),
    ):
        rig.add_phone().setprop(name, value)
    _, listed = devices(tmp_path, rig.env)
    assert [entry["not_a_phone"] for entry in listed.values()] == ["it is an emulator"] * 4


def test_phones_that_are_offline_die_or_hang_do_not_hide_another(rig: Rig, tmp_path: Path) -> None:
    offline, dying, hung, well = (rig.add_phone() for _ in range(4))
    offline.kill()
    assert dying.daemon is not None
    write_script(dying.bin / "getprop", f"kill -9 {dying.daemon.pid}")
    write_script(hung.bin / "getprop", "exec sleep 60")

    text, listed = devices(tmp_path, rig.env)

    assert [row[:2] for row in rows(text)] == [
        [well.serial, "not a phone"],
        [offline.serial, "offline"],
        [dying.serial, "no answer"],
        [hung.serial, "no answer"],
    ]
    assert listed[well.serial]["model"] == "Synthetic 4"
    assert f"`adb connect {offline.serial}`" in text
    assert "connection to the phone was lost" in listed[dying.serial]["problem"]
    assert "said nothing" in listed[hung.serial]["problem"]


def test_with_no_phones_it_says_how_to_connect_one(rig: Rig, tmp_path: Path) -> None:
    text, listed = devices(tmp_path, rig.env)
    assert listed == {}
    assert "USB debugging" in text


def test_each_unusable_state_has_its_advice(tmp_path: Path) -> None:
    advice = {
        "unauthorized": "Allow USB debugging?",
        "offline": "adb reconnect offline",
        "no permissions": "udev rules",
        "recovery": "restart it normally",
        "detached": "Connect it again",
    }
    lines = "".join(f"S{n}\t{state}\n" for n, state in enumerate(advice))
    env = fake_adb(tmp_path, f"[ $1 = devices ] && echo 'List of devices attached\n{lines}'")

    text, listed = devices(tmp_path, env)

    assert rows(text) == [[f"S{n}", state] for n, state in enumerate(advice)]
    for n, (state, words) in enumerate(advice.items()):
        problem = listed[f"S{n}"]["problem"]
        assert words in problem
        assert f"\nS{n}: {state}. {problem}\n" in text


def test_a_missing_or_broken_adb_is_the_environments_fault(tmp_path: Path) -> None:
    assert "Platform-Tools" in seatrial("devices", env={"PATH": str(tmp_path)}).error(3)
    env = fake_adb(tmp_path, "echo 'adb: cannot connect to daemon' >&2; exit 1")
    assert "cannot connect to daemon" in seatrial("devices", env=env).error(3)


def test_a_bad_lab_file_is_bad_input(tmp_path: Path) -> None:
    lab = tmp_path / "lab.yaml"
    lab.write_text("kits: kits\nremote_folder: /\n")
    outcome = seatrial("devices", "--lab", lab, env={"PATH": str(tmp_path)})
    assert "lab.yaml: line 2: remote_folder" in outcome.error(2)
