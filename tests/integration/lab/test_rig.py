"""The rig itself: the other tests rely on its confinement, and on its phones' answers."""

from pathlib import Path

from support import rig_synthetic
from support.processes import is_alive
from support.rig import start_rig


def test_a_stand_in_is_confined_to_loopback_and_ends_with_the_rig(tmp_path: Path) -> None:
    with start_rig(tmp_path) as rig:
        rig.add_phone()
        namespace = rig.adb("shell", "readlink /proc/self/ns/net").strip()
        assert namespace.startswith("net:")
        assert Path(namespace) != Path("/proc/self/ns/net").readlink()
        assert [
            line.split()[0] for line in rig.adb("shell", "ip -br link show up").splitlines()
        ] == ["lo"]
        assert rig.network.listeners() == {f"0100007F:{port:04X}" for port in (5037, 6001)}
        rig.adb("shell", "setsid sleep 60 >/dev/null 2>&1 &")
        assert rig.strays()
        members = rig.network.members()
    assert [pid for pid in members if is_alive(pid)] == []


def test_a_stand_in_answers_as_told_and_comes_back_after_a_kill(tmp_path: Path) -> None:
    with start_rig(tmp_path) as rig:
        phone = rig.add_phone(abis="arm64-v8a,armeabi-v7a")
        phone.kill()
        assert phone.state() == "offline"
        phone.start()
        phone.answer_by("gfxinfo", 'echo "asked for $1"')
        assert rig.adb("shell", "getprop ro.product.cpu.abi") == "arm64-v8a\n"
        assert rig.adb("shell", "dumpsys battery") == rig_synthetic.battery()
        assert rig.adb("shell", "dumpsys gfxinfo app") == "asked for app\n"
        assert rig.adb("shell", "cat /sys/devices/system/cpu/possible") == "0-3\n"
        assert rig.adb("shell", "echo $TMPDIR") == f"{phone.folder}/tmp\n"
