"""The kinds of target. `judge` gives None if a program that the target names was not measured."""

from dataclasses import dataclass

from .metrics import Metric, format_figure


@dataclass(frozen=True)
class Verdict:
    met: bool
    measured: str


@dataclass(frozen=True)
class AtMost:
    metric: Metric
    limit: float
    subject: str = "netpark"

    def __str__(self):
        return f"{self.subject} {self.metric.value}: at most {self.limit:g}"

    def judge(self, results):
        if not results.has(self.subject):
            return None
        figure = results.median(self.subject, self.metric)
        return Verdict(figure <= self.limit, format_figure(figure))


@dataclass(frozen=True)
class Within:
    metric: Metric
    percent: float
    peer: str
    subject: str = "netpark"

    def __str__(self):
        return f"{self.subject} {self.metric.value}: within {self.percent:g}% of {self.peer}"

    def judge(self, results):
        if not results.has(self.subject, self.peer):
            return None
        excess = 100 * (results.ratio(self.subject, self.peer, self.metric) - 1)
        return Verdict(excess <= self.percent, f"{excess:+.1f}%")


@dataclass(frozen=True)
class TimesBetter:
    """A factor of 1.5 means two thirds of the peer's cost."""

    metric: Metric
    factor: float
    peer: str
    subject: str = "netpark"

    def __str__(self):
        claim = "no worse than" if self.factor == 1 else f"{self.factor:g}x better than"
        return f"{self.subject} {self.metric.value}: {claim} {self.peer}"

    def judge(self, results):
        if not results.has(self.subject, self.peer):
            return None
        factor = results.ratio(self.peer, self.subject, self.metric)
        return Verdict(factor >= self.factor, f"{factor:.2f}x")
