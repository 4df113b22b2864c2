"""How long does the regression finder take over a large fleet?"""

import os
import subprocess
import time

from bench.fleet import DAYS, INSTALLS, number_from, simulated_fleet
from bench.paired import compare, judge_alone, median_interval
from bench.programs import BUILD, SEATRIAL, Command, ProgramError, wall_time
from bench.table import Table

PAIRS = 6
TARGET_SECONDS = 10
FOUND = 1  # The exit status.


def run(installs: int, pairs: int = PAIRS) -> Table:
    fleet = simulated_fleet(installs)
    command: Command = [SEATRIAL, "fleet", "regressions", "--db", fleet.database]
    times: list[float] = []
    peaks: list[int] = []

    def find() -> float:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as finder:
            assert finder.stdout
            report = finder.stdout.read()
            _, status, usage = os.wait4(finder.pid, 0)
        times.append(time.perf_counter() - start)
        peaks.append(usage.ru_maxrss * 1024)
        if os.waitstatus_to_exitcode(status) != FOUND or fleet.faulty_soc not in report:
            raise ProgramError(f"the finder did not name {fleet.faulty_soc}, which has the fault")
        return times[-1]

    result = compare(find, lambda: wall_time([BUILD / "bin/scan_table", fleet.database]), pairs)
    size = fleet.database.stat().st_size
    verdict = judge_alone(times, at_most=TARGET_SECONDS)
    return Table(
        "The regression finder beside a bare scan",
        f"Target: {INSTALLS:,} installs in {TARGET_SECONDS} s. {pairs} pairs. `seatrial fleet "
        f"regressions` on {DAYS} days of a simulated fleet in SQLite, where it must find one "
        "planted slowdown. The other side is a C loop that steps through the same table, and the "
        "control is that loop against itself. The file is in the system's cache.",
        [
            {
                "installs": f"{fleet.installs:,}",
                "batches": f"{fleet.batches:,}",
                "stints": f"{number_from(fleet.database, 'SELECT count(*) FROM stints'):,}",
                "finder": "{:.2f} s ({:.2f} to {:.2f})".format(*median_interval(times)),
                "bare scan": f"{result.theirs:.2f} s",
                "ratio": result.ratio,
                "control": result.control,
                "peak memory": f"{max(peaks) / 1e6:.0f} MB",
                "file": f"{size / 1e6:.0f} MB",
                "bytes an install": round(size / fleet.installs),
                "bytes a batch": round(size / fleet.batches),
                "target": verdict if installs >= INSTALLS else "too few installs",
            }
        ],
    )
