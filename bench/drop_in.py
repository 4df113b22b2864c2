"""Is benchmark_model's mean the runtime's own, and how much memory does it take to get it?"""

import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from bench.paired import FEWEST_PAIRS, compare, judge
from bench.programs import BUILD, RUNTIME, Command, ProgramError, output_of, scratch_folder
from bench.table import Table, milliseconds

TOLERANCE = 0.03
PAIRS = 25
# Many short pairs see through a noisy neighbour better than a few long ones.
RUNS = 10
MILLISECONDS = 60


def run_mean(models: Sequence[Path], pairs: int = PAIRS) -> Table:
    return Table(
        "benchmark_model's mean beside a bare C loop",
        f"Target: within {TOLERANCE:.0%}, either way. {pairs} pairs. Each side warms up, then "
        f"times at least {RUNS} runs and {MILLISECONDS} ms on one thread. The control is the bare "
        "loop against itself.",
        [_mean_row(model, pairs) for model in models],
    )


def run_memory(models: Sequence[Path], pairs: int = FEWEST_PAIRS) -> Table:
    return Table(
        "benchmark_model's peak memory beside litert-benchmark",
        f"Target: a ratio of at most 0.5. {pairs} pairs. Each side's peak resident memory over "
        f"{RUNS} runs on one thread, as the kernel reports it at exit. The control is "
        "`litert-benchmark` against itself.",
        [_memory_row(model, pairs) for model in models],
    )


def _benchmark_model(model: Path, *flags: str) -> Command:
    fixed = [f"--graph={model}", "--num_threads=1", f"--num_runs={RUNS}"]
    return [BUILD / "bin/benchmark_model", *fixed, *flags]


def _mean_row(model: Path, pairs: int) -> dict[str, object]:
    def ours() -> float:
        # About the bare loop's warm-up.
        warm_up = ("--warmup_runs=3", "--warmup_min_secs=0.003")
        log = output_of(_benchmark_model(model, *warm_up, f"--min_secs={MILLISECONDS / 1e3}"))
        if found := re.search(r"Inference \(avg\): (\S+)", log):
            return float(found[1]) * 1e-6
        raise ProgramError(f"benchmark_model printed no mean for {model}")

    def bare() -> float:
        arguments: Command = [RUNTIME, model, "1", "fp32", str(RUNS), str(MILLISECONDS)]
        nanos = output_of([BUILD / "bin/bare_loop", *arguments]).split()
        return statistics.fmean(map(int, nanos)) * 1e-9

    result = compare(ours, bare, pairs)
    verdict = judge(result.ratio, result.control, at_least=1 - TOLERANCE, at_most=1 + TOLERANCE)
    return {
        "model": model.stem,
        "benchmark_model": milliseconds(result.ours),
        "bare loop": milliseconds(result.theirs),
        "ratio": result.ratio,
        "control": result.control,
        "target": verdict,
    }


def _peak_bytes(command: Command) -> float:
    with scratch_folder() as folder:
        figure = Path(folder) / "peak"
        output_of([BUILD / "bin/peak_memory", figure, *command])
        return float(figure.read_text())


def _memory_row(model: Path, pairs: int) -> dict[str, object]:
    ours = _benchmark_model(model, "--warmup_runs=1", "--warmup_min_secs=0", "--min_secs=0")
    theirs: Command = ["litert-benchmark", "--model", model, "--num_threads", "1"]
    theirs += ["--warmup_runs", "1", "--num_runs", str(RUNS)]
    result = compare(lambda: _peak_bytes(ours), lambda: _peak_bytes(theirs), pairs)
    return {
        "model": model.stem,
        "benchmark_model": f"{result.ours / 1e6:.1f} MB",
        "litert-benchmark": f"{result.theirs / 1e6:.1f} MB",
        "ratio": result.ratio,
        "control": result.control,
        "target": judge(result.ratio, result.control, at_most=0.5),
    }
