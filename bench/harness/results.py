"""The figures of one row, round by round."""

import math
from statistics import median


class Results:
    def __init__(self):
        self.rounds = {}  # program name -> a {Metric: figure} for each round
        self.skipped = {}  # program name -> why
        self.failed = {}  # program name -> why

    def add(self, name, figures):
        self.rounds.setdefault(name, []).append(figures)

    def has(self, *names):
        return all(name in self.rounds for name in names)

    def metrics(self):
        return list(dict.fromkeys(key for rounds in self.rounds.values() for key in rounds[0]))

    def figures(self, name, metric):
        return [figures[metric] for figures in self.rounds[name]]

    def median(self, name, metric):
        return median(self.figures(name, metric))

    def ratio(self, name, other, metric):
        """The median of each round's own ratio, which cancels the machine's drift."""
        pairs = zip(self.figures(name, metric), self.figures(other, metric))
        return median(_divide(numerator, denominator) for numerator, denominator in pairs)


def _divide(numerator, denominator):
    if denominator == 0:
        return 1.0 if numerator == 0 else math.inf
    return numerator / denominator
