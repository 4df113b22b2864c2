"""benchmark_model, through its link, as the scripts that were written for Google's use it."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.profiling_info_pb2 import BenchmarkProfilingData

from support import affine, paths, tiny_models
from support.command import DEADLINE_SECONDS, LAVAPIPE, NO_GPU, Environment, Outcome, seatrial
from support.command import start as start_seatrial
from support.model_builder import ModelBuilder, table

LINK = paths.BUILD / "bin/benchmark_model"
STAND_IN = paths.BUILD / "tests/libclassic_stand_in.so"
DIGITS = paths.digits("int8")
BRIEF = ("--num_runs=3", "--min_secs=0", "--warmup_min_secs=0")
PROFILE = "--enable_op_profiling=true"

REAL = r"\d+(?:\.\d+)?(?:e\+\d+)?"
COUNTS = rf"count=(\d+) first=\d+ curr=\d+ min=(\d+) max=(\d+) avg=({REAL}) std=(\d+)"
SPREAD = rf"Standard deviation: ({REAL}), P50: ({REAL}), P90: ({REAL}), P95: ({REAL})"
# In the order of a log.
GOOGLES_LINES = (
    r"STARTING!",
    r"Log parameter values verbosely: \[0\]",
    r"Num threads: \[\d+\]",
    r"Graph: \[.+\]",
    r"Signature to run: \[\]",
    r"#threads used for CPU inference: \[\d+\]",
    r"Use xnnpack: \[1\]",
    r"Loaded model .+",
    r"XNNPACK delegate created\.",
    r"Explicitly applied XNNPACK delegate, and the model graph will be partially executed by the "
    r"delegate w/ \d+ delegate kernels\.",
    rf"The input model file size \(MB\): {REAL}",
    rf"Initialized session in {REAL}ms\.",
    rf"Running benchmark for at least \d+ iterations and at least {REAL} seconds but terminate if "
    r"exceeding 150 seconds\.",
    rf"{COUNTS}( p5=\d+ median=\d+ p95=\d+)?",
    rf"Inference timings in us: Init: \d+, First inference: \d+, Warmup \(avg\): {REAL}, "
    rf"Inference \(avg\): {REAL}",
    rf"Memory footprint delta from the start of the tool \(MB\): init={REAL} overall={REAL}",
)


def through_link(*flags: str, env: Environment | None = None, cwd: Path | None = None) -> Outcome:
    clean = {key: value for key, value in os.environ.items() if not key.startswith("SEATRIAL_")}
    done = subprocess.run(
        [LINK.name, *flags],
        env={**clean, "PATH": str(LINK.parent), **NO_GPU, **(env or {})},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=DEADLINE_SECONDS,
        check=False,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def log_of(model: Path, *flags: str, env: Environment | None = None) -> str:
    outcome = through_link(f"--graph={model}", *BRIEF, *flags, env=env)
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def error_of(status: int, model: Path, *flags: str, env: Environment | None = None) -> str:
    outcome = through_link(f"--graph={model}", *BRIEF, *flags, env=env)
    assert outcome.status == status, outcome.stderr
    assert "Inference timings" not in outcome.stdout
    *_, cause, last = outcome.stderr.splitlines()
    assert last == "ERROR: Benchmarking failed."
    return cause


def outputs_of(model: Path, *flags: str) -> tuple[affine.Floats, str]:
    saved = model.with_name("outputs.bin")
    log = log_of(model, f"--output_filepath={saved}", *flags)
    return np.fromfile(saved, np.float32), log


def counts_in(log: str) -> list[int]:
    return [int(count) for count in re.findall(r"^INFO: count=(\d+)", log, re.MULTILINE)]


def negate_and_double(folder: Path) -> Path:
    """The stand-in's delegates take only the first of the two nodes."""
    model = ModelBuilder()
    negated = model.tensor("negated", "float32", (1, 16))
    model.op("NEG", [model.input("x", "float32", (1, 16))], [negated])
    model.op("ADD", [negated, negated], [model.output("y", "float32", (1, 16))])
    return model.save(folder)


def dense(folder: Path, weight: float) -> Path:
    """XNNPACK packs these weights. With inputs of 1, each output is 64 times `weight`."""
    model = ModelBuilder()
    weights = model.constant("weights", np.full((8, 64), weight, np.float32))
    x, y = model.input("x", "float32", (1, 64)), model.output("y", "float32", (1, 8))
    model.op("FULLY_CONNECTED", [x, weights, -1], [y], table("FullyConnectedOptions"))
    return model.save(folder)


ONES = ("--input_layer=x", "--input_layer_shape=1,64", "--input_layer_value_range=x,1,1")


def test_the_command_as_typed(tmp_path: Path) -> None:
    (tmp_path / "model.tflite").symlink_to(dense(tmp_path, 1).rename(tmp_path / "dense"))
    typed = "--graph=model.tflite --num_threads=4 --warmup_runs=50 --num_runs=200 " + PROFILE
    outcome = through_link(*typed.split(), cwd=tmp_path)
    assert outcome.status == 0, outcome.stderr
    warm_up, measured = counts_in(outcome.stdout)
    assert warm_up >= 50
    assert measured >= 200
    assert len(re.findall(SPREAD, outcome.stdout)) == 1
    for title in ("Run Order", "Top by Computation Time", "Summary by node type"):
        assert f"{'=' * 30} {title} {'=' * 30}\n" in outcome.stdout
    assert re.search(r"^\t +Fully Connected.*\t100\.000%.*\t +1\tDelegate/", outcome.stdout, re.M)


def assert_has_googles_lines(log: str) -> None:
    lines = iter(log.splitlines())
    for pattern in GOOGLES_LINES:
        assert any(re.fullmatch(f"INFO: {pattern}", line) for line in lines), pattern


@pytest.mark.parametrize("name", ["n100-v2.18", "raspi4-v2.18", "raspi5-v2.18"])
def test_the_patterns_are_those_of_real_logs(name: str) -> None:
    assert_has_googles_lines(paths.shared(f"devices/benchmark-model/{name}.txt").read_text())


def test_the_log_has_googles_lines_and_its_figures_agree(tmp_path: Path) -> None:
    model = tiny_models.noise_and_double(tmp_path)
    flags = (f"--graph={model}", "--num_threads=1", "--use_xnnpack=true", "--warmup_runs=2")
    outcome = seatrial("benchmark_model", *flags, *BRIEF)
    assert outcome.status == 0
    log = outcome.stdout
    assert_has_googles_lines(log)
    assert counts_in(log) == [2, 3]
    assert "runs 1 of 2 nodes, and leaves 1 RANDOM_UNIFORM." in log
    assert f"size (MB): {model.stat().st_size / 1e6:g}\n" in log
    _, least, most, mean, whole_deviation = re.findall(COUNTS, log)[1]
    assert f"Inference (avg): {mean}\n" in log
    deviation, p50, p90, p95 = map(float, re.findall(SPREAD, log)[0])
    assert int(least) <= p50 <= p90 <= p95 <= int(most)
    assert deviation == pytest.approx(int(whole_deviation), abs=0.51)
    assert p50 == pytest.approx(int(re.findall(r"median=(\d+)", log)[1]), abs=0.51)


def test_help_and_verbose_list_the_flags() -> None:
    outcome = through_link("--help")
    assert outcome.status == 0
    flags = re.findall(r"^  --(\w+)=", outcome.stdout, re.MULTILINE)
    assert "num_runs" in flags
    manual = (paths.ROOT / "docs/benchmark-model.md").read_text()
    assert [flag for flag in flags if f"`{flag}`" not in manual] == []
    assert "INFO: Max runs duration (seconds): [150]\n" in log_of(DIGITS, "--verbose=true")


@pytest.mark.parametrize(
    "flag", ["--num_run=5", "--use_gpu", "--num_threads=many", "--use_hexagon=true"]
)
def test_a_flag_that_cannot_be_honoured_is_named(flag: str) -> None:
    assert error_of(2, DIGITS, flag).startswith(f"ERROR: {flag}: ")


def test_a_bad_model_is_named(tmp_path: Path) -> None:
    assert "--graph" in through_link().stderr
    assert "--graph" in error_of(2, tmp_path / "absent.tflite")
    assert "--graph" in error_of(2, paths.DIGITS_INPUTS)
    model = dense(tmp_path, 1)
    assert "overwrite the model" in error_of(2, model, f"--output_filepath={model}")


def test_the_maximum_time_and_a_dry_run_cut_the_counts() -> None:
    assert counts_in(log_of(DIGITS, "--max_secs=0")) == [1, 1]
    for pace in ("--run_delay=200", "--run_frequency=0.005"):
        assert counts_in(log_of(DIGITS, pace)) == [1, 1]
    dry = log_of(DIGITS, "--dry_run=true", PROFILE)
    assert counts_in(dry) == [0, 0]
    assert "Inference (avg): nan" in dry
    assert "P50" not in dry


def test_peak_memory_covers_the_inputs(tmp_path: Path) -> None:
    shape = ("--input_layer=x", "--input_layer_shape=1,1048576,4")  # 16 MiB in, and as much out.
    log = log_of(tiny_models.free_length(tmp_path), *shape, "--report_peak_memory_footprint=true")
    overall, peak = (float(x) for x in re.findall(rf"(?:overall=|monitoring: )({REAL})", log))
    assert 31 < overall < peak


def test_inputs_take_their_shapes_ranges_and_files(tmp_path: Path) -> None:
    model = tiny_models.sum_and_difference(tmp_path)
    values = np.arange(128, dtype=np.float32)
    values.tofile(tmp_path / "a.bin")
    # Out of the model's order, and with a batch that the model fixes at 1.
    layers = ("--input_layer=b,a", "--input_layer_shape=2,64:2,64")
    file = f"--input_layer_value_files=a:{tmp_path}/a.bin"
    outputs, _ = outputs_of(model, *layers, file, "--input_layer_value_range=b,10,20")
    total, difference = outputs.reshape(2, -1)
    np.testing.assert_allclose((total + difference) / 2, values, atol=1e-4)
    b = (total - difference) / 2
    assert 10 <= b.min() < 11
    assert 19 < b.max() <= 20

    short = ("--input_layer=a,b", "--input_layer_shape=1,64:1,64")
    assert "has 512 bytes, and input 'a'" in error_of(2, model, *short, file)
    assert "model has 2 inputs" in error_of(2, model, "--input_layer=a", "--input_layer_shape=1,64")
    for shapes in ("64:64", "1,64:1,63", "1,64:99999,99999"):
        line = error_of(2, model, layers[0], f"--input_layer_shape={shapes}")
        assert "--input_layer_shape" in line
    assert "WARN: 'p' of --input_layer" in log_of(model, "--input_layer=p,q", short[1])


def test_a_range_must_fit_the_type(tmp_path: Path) -> None:
    model = tiny_models.casts(tmp_path, "uint8")
    assert "cannot hold" in error_of(2, model, *ONES[:2], "--input_layer_value_range=x,-1,1")


def test_one_of_several_signatures_must_be_named() -> None:
    model = paths.model("multi_signature_model")
    keys = re.findall(r"-> Signature Key: (.+)", log_of(model, "--list_signatures=true"))
    assert len(keys) > 1
    assert ", ".join(keys) in error_of(2, model)
    assert "--signature_to_run_for" in error_of(2, model, "--signature_to_run_for=other")
    logs = [
        log_of(model, f"--signature_to_run_for={key}", PROFILE, "--use_xnnpack=0") for key in keys
    ]
    assert len({re.findall(r"^\t +([A-Z_]+)\t", log, re.MULTILINE)[0] for log in logs}) > 1


def test_a_model_with_variable_tensors_runs_on_the_classic_engine() -> None:
    model = paths.model("trained_lstm")
    assert "UNIDIRECTIONAL_SEQUENCE_LSTM\t" in log_of(model, PROFILE)
    assert "--xnnpack_force_fp16" in error_of(2, model, "--xnnpack_force_fp16=true")


def test_xnnpack_can_be_turned_off(tmp_path: Path) -> None:
    model = tiny_models.sum_and_difference(tmp_path)
    log = log_of(model, "--use_xnnpack=false", PROFILE)
    assert "Builtin kernels run all 2 nodes on the CPU." in log
    assert re.search(r" SUB\t.*\t\[difference\]:1$", log, re.MULTILINE)
    assert "CPU fallback" in error_of(1, model, "--use_xnnpack=0", "--require_full_delegation=1")
    assert "completely executed" in log_of(model, "--require_full_delegation=true")


def test_xnnpack_that_takes_nothing_is_an_error_only_if_asked_for(tmp_path: Path) -> None:
    model = tiny_models.one_op(tmp_path, "ZEROS_LIKE")
    assert "Builtin kernels run" in log_of(model)
    assert "took 0 of 1 node" in error_of(3, model, "--use_xnnpack=true")


def test_forced_fp16_rounds_or_is_refused(tmp_path: Path) -> None:
    model, saved = dense(tmp_path, 0.1), tmp_path / "out"
    flags = (f"--graph={model}", f"--output_filepath={saved}", "--xnnpack_force_fp16=true")
    outcome = through_link(*flags, *ONES, *BRIEF)
    if outcome.status == 0:
        assert 1e-4 < abs(np.fromfile(saved, np.float32)[0] - 6.4) < 0.5
    else:  # This processor has no fp16.
        assert "ERROR: --xnnpack_force_fp16: " in outcome.stderr


def test_a_weight_cache_is_reused_only_while_it_is_sound(tmp_path: Path) -> None:
    cache = tmp_path / "weights"
    flag = f"--xnnpack_weight_cache_file_path={cache}"

    def answer_and_reuse(model: Path) -> tuple[float, bool]:
        outputs, log = outputs_of(model, *ONES, flag, PROFILE)
        return float(outputs[0]), "Reusing the weight cache" in log

    model = dense(tmp_path, 1)
    assert answer_and_reuse(model) == (64, False)
    assert answer_and_reuse(model) == (64, True)
    assert answer_and_reuse(model) == (64, True)
    assert answer_and_reuse(dense(tmp_path, 2)) == (128, False)
    two, three = (np.float32(weight).tobytes() for weight in (2, 3))
    assert two in cache.read_bytes()
    cache.write_bytes(cache.read_bytes().replace(two, three))
    assert answer_and_reuse(model) == (128, False)

    assert "--xnnpack_force_fp16" in error_of(2, model, flag, "--xnnpack_force_fp16=true")
    (tmp_path / "weights.seal").unlink()
    assert "no seal" in error_of(2, model, flag)
    assert two in cache.read_bytes()


@pytest.mark.parametrize(
    "flag", ["--use_gpu=true", "--use_npu=true", "--use_nnapi=true", "--external_delegate_path=/no"]
)
def test_a_missing_accelerator_is_never_a_cpu_run(flag: str) -> None:
    assert error_of(3, DIGITS, flag).startswith(f"ERROR: {flag.partition('=')[0]}: ")


def test_a_software_gpu_runs_the_model(tmp_path: Path) -> None:
    log = log_of(tiny_models.sum_and_difference(tmp_path), "--use_gpu=true", env=LAVAPIPE)
    assert "Explicitly applied GPU delegate, and the model graph will be completely" in log


def test_an_external_delegate_gets_its_options(tmp_path: Path) -> None:
    model = affine.affine_model(tmp_path)
    path = f"--external_delegate_path={affine.FAULT_DELEGATE}"
    options = "--external_delegate_options=only:app;fault:"
    assert "FaultDelegate runs 1024 of 1024 nodes." in log_of(model, path, options + "none")
    assert "took 0 of 1024 nodes" in error_of(3, model, path, options + "no_nodes")
    assert "running" in error_of(3, model, path, options + "error")
    whole = "--require_full_delegation=true"
    assert "CPU fallback" in error_of(1, model, path, options + "some_nodes", whole)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--use_gpu=1 --gpu_backend=cl", {"precision_loss": 1, "flags": 1 | 2}),
        ("--use_gpu=1 --gpu_precision_loss_allowed=0", {"precision_loss": 0, "flags": 1}),
        ("--use_nnapi=1 --nnapi_accelerator_name=dsp", {"device": "dsp", "fp16": 0}),
        ("--use_nnapi=1 --nnapi_allow_fp16=1 --use_xnnpack=0", {"device": None, "fp16": 1}),
    ],
)
def test_a_stand_in_for_androids_delegates_gets_their_options(
    flags: str, expected: dict[str, object], tmp_path: Path
) -> None:
    (tmp_path / "libtensorflowlite_jni.so").symlink_to(STAND_IN)
    made = tmp_path / "delegates.log"
    env = {"SEATRIAL_RUNTIME": str(tmp_path), "SEATRIAL_DELEGATE_LOG": str(made)}
    log = log_of(negate_and_double(tmp_path), *flags.split(), PROFILE, env=env)
    assert json.loads(made.read_text().splitlines()[0]).items() >= expected.items()
    assert "Negating runs 1 of 2 nodes, and leaves 1 ADD." in log
    assert (" ADD\t" in log) == ("--use_xnnpack=0" in flags)


def test_the_profile_goes_to_a_csv_or_a_proto_file(tmp_path: Path) -> None:
    model, file = tiny_models.sum_and_difference(tmp_path), tmp_path / "profile"
    flags = (PROFILE, "--use_xnnpack=false")
    to_file = f"--op_profiling_output_file={file}"
    for csv in (
        [f"--profiling_output_csv_file={file}"],
        [to_file, "--op_profiling_output_mode=csv"],
    ):
        assert "Run Order" not in log_of(model, *flags, *csv)
        heading, *rows = (line.split(", ") for line in file.read_text().splitlines()[2:5])
        assert (heading[0], heading[-1]) == ("node type", "name")
        assert [(row[0], row[7]) for row in rows] == [("ADD", "[sum]:0"), ("SUB", "[difference]:1")]
        file.unlink()

    log_of(model, *flags, to_file, "--op_profiling_output_mode=proto")
    (graph,) = BenchmarkProfilingData.FromString(
        file.read_bytes()
    ).runtime_profile.subgraph_profiles
    assert [
        (op.node_type, op.name, op.run_order, op.times_called, op.inference_microseconds.count)
        for op in graph.per_op_profiles
    ] == [("ADD", "[sum]:0", 0, 1, 3), ("SUB", "[difference]:1", 1, 1, 3)]


@pytest.mark.parametrize("wait", ["--warmup_min_secs=100", "--run_delay=100"])
def test_ctrl_c_ends_it_within_a_phase(wait: str) -> None:
    with start_seatrial("benchmark_model", f"--graph={DIGITS}", wait) as running:
        assert running.process.stdout is not None
        assert any(b"Running benchmark" in line for line in running.process.stdout)
        running.process.send_signal(signal.SIGINT)
        outcome = running.wait()
    assert outcome.status == -signal.SIGINT
    assert "count=" not in outcome.stdout
