"""The groups `width-*`: every feature beside Go, and at ten times its usual size.

Each module here is a group, and lists its `ROWS`.
"""

import importlib
import pkgutil
from dataclasses import replace
from functools import partial

from ..metrics import Metric
from ..micro_measures import cost_at_once, time_per_operation
from ..programs import GO_MICRO, NETPARK_MICRO
from ..rows import Row
from ..targets import TimesBetter, Within

# A structure that outgrows the processor's caches costs this much more for each item, in any
# language. One that grows faster than its job costs 900% more.
CACHE_ALLOWANCE_PERCENT = 100


def row(name, title, measure, programs, targets):
    return Row(name, title, measure, programs, targets, share=0.5)


def no_slower_than_go(*subjects, metric=Metric.TIME):
    return [TimesBetter(metric, 1, "go", subject.name) for subject in subjects]


def beside_go(name, title, benchmark, variants=(), go=GO_MICRO, cores=1, step=1, **arguments):
    """A microbenchmark and its twin. `arguments` go to both, and may be fixtures.

    `variants` are further ways to run netpark's, each a renamed NETPARK_MICRO. Its own named
    arguments take precedence. The count is a multiple of `step`.
    """
    programs = [
        program.but(cores=cores, named_arguments=arguments | program.named_arguments)
        for program in (NETPARK_MICRO, *variants, go)
    ]
    measure = partial(time_per_operation, benchmark=benchmark, step=step)
    return row(name, title, measure, programs, no_slower_than_go(*programs[:-1]))


def at_ten_times(name, title, benchmark, count, go=GO_MICRO, cores=1, **arguments):
    """A microbenchmark that holds `count` things at once, and then ten times as many.

    `go` is None where there is no twin.
    """
    usual = NETPARK_MICRO.but(name="netpark-tenth", cores=cores).given(count=count, **arguments)
    large = usual.but(name="netpark").given(count=10 * count)
    programs = [large, usual]
    targets = [
        Within(metric, CACHE_ALLOWANCE_PERCENT, usual.name) for metric in (Metric.TIME, Metric.BYTES)
    ]
    if go:
        programs.append(go.but(cores=cores, named_arguments=large.named_arguments))
        targets += no_slower_than_go(large)
    return row(name, title, partial(cost_at_once, benchmark=benchmark), programs, targets)


def rows():
    return [
        replace(each, group=f"width-{module.name}")
        for module in pkgutil.iter_modules(__path__)
        for each in importlib.import_module(f"{__name__}.{module.name}").ROWS
    ]
