"""Ratios from alternating pairs, their 95% intervals, and what they say about a target."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

Measure = Callable[[], float]

# With fewer, even the smallest and largest ratio do not make a 95% interval.
FEWEST_PAIRS = 6


@dataclass(frozen=True)
class Ratio:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


class Verdict(StrEnum):
    MET = "met"
    MISSED = "missed"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True)
class Comparison:
    ours: float  # The median of each side's measurements.
    theirs: float
    ratio: Ratio
    control: Ratio  # Their side against itself.


def paired_ratio(numerators: Sequence[float], denominators: Sequence[float]) -> Ratio:
    """The median of the pairs' ratios, with the sign test's interval.

    A shared machine now and then halves one side's speed, which would swamp a mean.
    """
    return Ratio(*median_interval([a / b for a, b in zip(numerators, denominators, strict=True)]))


def median_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """The median, and the two ends of its 95% interval."""
    ordered = sorted(values)
    count = len(ordered)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 2)) <= 0.025 * 2**count:
        outside += 1
    return statistics.median(ordered), ordered[outside], ordered[-1 - outside]


def alternate(sides: Sequence[Measure], rounds: int) -> Iterator[list[float]]:
    """Yields each round's measurements in the order of `sides`.

    Every other round runs backwards, so that a machine that drifts favours nobody.
    """
    for index in range(rounds):
        step = -1 if index % 2 else 1
        yield [side() for side in sides[::step]][::step]


def compare(ours: Measure, theirs: Measure, pairs: int) -> Comparison:
    # With their side in the middle, the real pair and the control are both of neighbours.
    first, middle, again = zip(*alternate([ours, theirs, theirs], pairs), strict=True)
    return Comparison(
        ours=statistics.median(first),
        theirs=statistics.median(middle),
        ratio=paired_ratio(first, middle),
        control=paired_ratio(again, middle),
    )


def judge(ratio: Ratio, control: Ratio, *, at_most: float, at_least: float = 0.0) -> Verdict:
    """Met or missed only if the whole interval says so.

    A control whose interval leaves out 1 shows a bias, by which the interval is first widened.
    """
    bias = max(1.0, control.low, 1 / control.high)
    low, high = ratio.low / bias, ratio.high * bias
    if at_least <= low and high <= at_most:
        return Verdict.MET
    if high < at_least or at_most < low:
        return Verdict.MISSED
    return Verdict.CANNOT_TELL


def judge_alone(
    values: Sequence[float], *, at_most: float = math.inf, at_least: float = 0.0
) -> Verdict:
    """For a target in its own units, which no other side can bias."""
    return judge(
        Ratio(*median_interval(values)), Ratio(1, 1, 1), at_most=at_most, at_least=at_least
    )
