"""Google's benchmark_model: importing its logs, and driving it through real adb.

Google's own binary is not here. In its place are `seatrial benchmark_model`, and scripts that print
a real log or a synthetic one.
"""

import re
import shlex
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.command import Argument, seatrial, start
from support.paths import DIGITS_DATA, SEATRIAL, digits, shared
from support.processes import eventually
from support.report import GPU_FP16, ONE_THREAD, TWO_THREADS, Json, Trial, backends, parse_json
from support.rig import Rig, start_rig
from support.rig_network import write_script

REAL_LOGS = {
    "n100-v2.18": 48,
    "raspi4-v2.18": 48,
    "raspi5-v2.18": 50,
    "visionfive2-gpu": 12,
    "visionfive2-xnnpack-fp32": 24,
}
GPU_APPLIED = (
    "Use gpu: [1]\nGPU backend: [cl]\nExplicitly applied GPU delegate, and the model graph will "
    "be completely executed by the delegate."
)
OPENCL = GPU_FP16 + ",api=opencl"


def real_log(name: str) -> Path:
    return shared(f"devices/benchmark-model/{name}.txt")


def synthetic_log(setup: str = "Use xnnpack: [1]", *, mean: int = 900, size: float = 1) -> str:
    return f"""STARTING!
Graph: [/phone/{digits().name}]
{setup}
The input model file size (MB): {size:g}
Initialized session in 2ms.
count=1 curr=1500
count=50 first=900 curr=900 min=80 max=1000 avg={mean} std=10
Inference timings in us: Init: 2000, First inference: 1500, Warmup (avg): 1500, \
Inference (avg): {mean}
"""


def imported(*arguments: Argument) -> list[Json]:
    outcome = seatrial("import", *arguments, "--json", "-")
    assert outcome.status in (0, 1), outcome.stderr
    runs: list[Json] = parse_json(outcome.stdout)["runs"]
    return runs


def read_by_pattern(text: str) -> tuple[object, ...]:
    """One run's figures, read in another way than seatrial reads them."""

    def find(pattern: str) -> str:
        return str(re.findall(pattern, text)[-1])

    summary = {key: float(value) for key, value in re.findall(r"(\w+)=(\S+)", find("count=.*"))}
    backend = GPU_FP16 if "Use gpu" in text else "cpu:threads=" + find(r"Num threads: \[(\d+)")
    return (
        find(r"Graph: \[.*/(.*)\]"),
        backend,
        {"partitions": int(find(r"w/ (\d+)"))},
        {"mean": summary["avg"], **{key: summary[key] for key in ("std", "min", "max", "count")}},
        float(find(r"Init: (\d+)")),
        float(find(r"First inference: (\d+)")),
        round(float(find(r"overall=(\S+)")) * 2**20),
    )


@pytest.mark.parametrize(("name", "count"), REAL_LOGS.items())
def test_every_run_of_a_real_log_has_the_values_in_its_text(name: str, count: int) -> None:
    text = real_log(name).read_text()
    lines = [number for number, line in enumerate(text.split("\n"), 1) if "STARTING!" in line]
    expected = dict(zip(lines, map(read_by_pattern, text.split("STARTING!")[1:]), strict=True))
    assert len(expected) == count

    found = {}
    for run in imported(real_log(name)):
        assert list(run["model"]) == ["name"]
        assert not {"device", "runtime", "reference"} & set(run)
        for evidence in run["evidence"]:
            assert (evidence["source"], evidence["outputs_checked"]) == ("benchmark_model", False)
            for process in evidence["processes"]:
                found[process["line"]] = (
                    run["model"]["name"],
                    evidence["backend"],
                    evidence["delegation"],
                    process["latency_us"],
                    process["init_us"],
                    process["first_inference_us"],
                    process["memory_delta_bytes"],
                )
    assert found == expected


def test_two_logs_of_one_device_make_one_table() -> None:
    logs = (real_log("visionfive2-xnnpack-fp32"), real_log("visionfive2-gpu"))
    outcome = seatrial("import", *logs)
    # The fp16 models ran only on the GPU, so nothing can be recommended for them.
    assert outcome.status == 1
    assert "lite0_fp16.tflite: no backend can be recommended" in outcome.stdout
    assert "cpu:threads=4 looks better, by 69%, but has too few processes" in outcome.stdout
    assert re.search(
        r"gpu:precision=fp16 +passed +\? in 1 +436 ms +20.0 ms +395 ms", outcome.stdout
    )
    assert "Measured on an unknown device" in outcome.stdout
    assert "taken to be from one" in outcome.stdout
    assert not re.search(r"P\d\d|use gpu", outcome.stdout)


def test_a_policy_can_be_drafted_once_the_device_and_model_are_named(tmp_path: Path) -> None:
    size = digits().stat().st_size
    log, props, trial = (tmp_path / name for name in ("log.txt", "props.txt", "trial.json"))
    crash = synthetic_log(GPU_APPLIED, size=size / 1e6) + "Segmentation fault\n"
    log.write_text(synthetic_log(size=size / 1e6) + crash)
    props.write_text("[ro.build.version.sdk]: [34]\n[ro.soc.model]: [SYN1]\n")
    outcome = seatrial("import", log, "--props", props, "--model", digits(), "--json", trial)
    assert "Measured on SYN1." in outcome.stdout
    (run,) = parse_json(trial.read_text())["runs"]
    assert run["device"] == {"os": "android", "soc": "SYN1", "api": 34}
    assert run["model"]["bytes"] == size
    drafted = seatrial("policy", "draft", trial).stdout
    assert re.search(r"deny: .*gpu", drafted)
    assert run["model"]["hash"] in drafted


def test_a_graph_that_changed_is_another_model(tmp_path: Path) -> None:
    log = tmp_path / "log.txt"
    shaped = synthetic_log("Use xnnpack: [1]\nInput shapes: [8,64]")
    log.write_text(synthetic_log() + shaped + synthetic_log() + synthetic_log(size=2))
    assert [len(run["evidence"][0]["processes"]) for run in imported(log)] == [2, 1, 1]


def test_bad_input_is_named(tmp_path: Path) -> None:
    log, other = tmp_path / "log.txt", tmp_path / "other.txt"
    log.write_text(synthetic_log())
    other.write_text("hello\n")
    cases: list[tuple[list[Argument], str]] = [
        ([other], "other.txt: has no run"),
        ([digits()], "has no run"),
        ([tmp_path / "missing.txt"], "missing.txt"),
        ([log], "is the same log as"),
        (["--json", log], "would overwrite a log"),
        (["--props", other], "other.txt: no line has"),
        (["--model", digits()], "the graph in the logs had 1 MB"),
        (["--model", digits("int8")], "no graph in the logs is named"),
    ]
    for arguments, words in cases:
        assert words in seatrial("import", log, *arguments).error(2)


@pytest.fixture(scope="module")
def rig(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Rig]:
    with start_rig(tmp_path_factory.mktemp("without-ndk")) as started:
        started.add_phone()
        yield started


def command(rig: Rig, tool: Path, *flags: Argument, model: Path | None = None) -> list[Argument]:
    device = ("--device", rig.phones[0].serial, "--lab", rig.lab_file())
    return ["trial", model or digits(), *device, "--benchmark-model", tool, *flags]


def drive(
    rig: Rig, folder: Path, script: str, *flags: Argument, model: Path | None = None
) -> Trial:
    tool, json = folder / "benchmark_model", folder / "trial.json"
    write_script(tool, script)
    outcome = seatrial(*command(rig, tool, *flags, "--json", json, model=model), env=rig.env)
    assert outcome.status == 0, outcome.stderr
    assert eventually(lambda: not rig.strays())
    (run,) = parse_json(json.read_text())["runs"]
    return Trial(run, outcome.stdout)


def printing(log: str) -> str:
    return f"printf %s {shlex.quote(log)}"


def on_gpu(script: str) -> str:
    """A tool that passes on the CPU."""
    return f'case "$*" in *use_gpu*) {script};; *) {printing(synthetic_log())};; esac'


def test_it_drives_a_working_tool(rig: Rig, tmp_path: Path) -> None:
    model = tmp_path / "it's $(a) model.tflite"
    model.write_bytes(digits().read_bytes())
    script = f'exec {shlex.quote(str(SEATRIAL))} benchmark_model "$@"'
    flags = (*backends(ONE_THREAD, TWO_THREADS, "nnapi:precision=fp32"), "--profile")
    trial = drive(rig, tmp_path, script, *flags, "--runs", 500, model=model)
    for backend in (ONE_THREAD, TWO_THREADS):
        evidence = trial.expect(backend, "passed")
        assert not evidence["outputs_checked"]
        assert [p["latency_us"]["count"] >= 100 for p in evidence["processes"]] == [True] * 5
        assert not {"p90", "p99", "histogram"} & set(evidence["latency_us"])
        assert evidence["profile"]
    assert "latency_us" not in trial.evidence("nnapi:precision=fp32")
    assert trial.run["device"]["serial"] == rig.phones[0].serial
    assert trial.run["model"]["name"] == model.name
    assert "runtime" not in trial.run


def test_backends_alternate_and_the_search_follows_the_phone(rig: Rig, tmp_path: Path) -> None:
    calls = tmp_path / "calls"
    two_threads = synthetic_log("Num threads: [2]\nUse xnnpack: [1]")
    script = f"""echo "$2 $3 $4" >> {shlex.quote(str(calls))}
case "$*" in
*--num_threads=2*) {printing(two_threads)};;
*) {printing(synthetic_log())};;
esac"""
    trial = drive(rig, tmp_path, script)
    # This tool runs the CPU, whatever it is asked for.
    passed = [backend for backend, status in trial.statuses.items() if status == "passed"]
    assert passed == [ONE_THREAD, TWO_THREADS]
    assert trial.expect(OPENCL, "unavailable")["reason"].endswith(f"ran {ONE_THREAD} instead")
    assert trial.statuses["cpu:threads=2,precision=fp16"] == "unavailable"
    later = calls.read_text().splitlines()[len(trial.statuses) :]
    assert "".join(call.removeprefix("--num_threads=")[0] for call in later) == "21122112"


def test_a_real_log_from_a_phones_shell(rig: Rig, tmp_path: Path) -> None:
    first_run = "STARTING!" + real_log("visionfive2-xnnpack-fp32").read_text().split("STARTING!")[1]
    trial = drive(rig, tmp_path, printing(first_run), *backends(ONE_THREAD))
    assert trial.evidence(ONE_THREAD)["latency_us"] == {
        "mean": 1.80089e6,
        "std": 2620,
        "min": 1798569,
        "max": 1817712,
        "count": 50,
    }


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        (printing(synthetic_log(GPU_APPLIED, mean=90)), "passed", "not checked"),
        (printing(synthetic_log(GPU_APPLIED)) + "; kill -SEGV $$", "crashed", "signal 11"),
        ("echo STARTING!", "crashed", "without its final line"),
        ("echo STARTING!; kill -KILL $$", "interrupted", "the system killed"),
        ("echo 'no such driver' >&2; exit 1", "init_failed", "no such driver"),
        ("trap '' HUP TERM; echo count=1 curr=9; exec sleep 600", "timed_out", "was killed"),
    ],
    ids=["faster", "crash", "exit-0", "killed", "refusal", "hang"],
)
def test_how_a_process_ends_is_evidence(
    script: str, status: str, words: str, rig: Rig, tmp_path: Path
) -> None:
    deadline = ("--run-timeout", 4) if status == "timed_out" else ()
    trial = drive(rig, tmp_path, on_gpu(script), *backends(ONE_THREAD, OPENCL), *deadline)
    assert words in trial.expect(OPENCL, status)["reason"]
    assert trial.chosen == ONE_THREAD
    assert ("lacks only a check" in trial.text) == (status == "passed")


def test_a_tool_that_cannot_start_is_one_error(rig: Rig, tmp_path: Path) -> None:
    tool = tmp_path / "benchmark_model"
    write_script(tool, "echo CANNOT LINK EXECUTABLE >&2; exit 1")
    outcome = seatrial(*command(rig, tool), env=rig.env)
    assert outcome.status == 3
    assert "does not start here (status 1: CANNOT LINK" in outcome.stderr.splitlines()[-1]


def test_data_is_refused(rig: Rig) -> None:
    outcome = seatrial(*command(rig, SEATRIAL, *DIGITS_DATA), env=rig.env)
    assert "checks no outputs" in outcome.error(2)


@pytest.mark.parametrize("trouble", ["interrupt", "unplug"])
def test_a_trial_that_is_cut_short_blames_no_backend(trouble: str, tmp_path: Path) -> None:
    tool, begun = tmp_path / "benchmark_model", tmp_path / "begun"
    write_script(tool, f"trap '' HUP; touch {shlex.quote(str(begun))}; exec sleep 600")
    with start_rig(tmp_path) as own:
        phone = own.add_phone()
        with start(*command(own, tool), env=own.env) as running:
            assert eventually(begun.exists)
            if trouble == "interrupt":
                running.process.send_signal(signal.SIGINT)
            else:
                phone.kill()
            outcome = running.wait()
        if trouble == "interrupt":
            assert eventually(lambda: not own.strays())
        else:
            assert (outcome.status, "connection" in outcome.stderr) == (3, True)
    assert outcome.status != 0
    assert outcome.stdout == ""
