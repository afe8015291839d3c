"""The rows of bench/models: what each way of waiting costs as connections grow."""

from dataclasses import dataclass
from functools import partial

from .metrics import Metric
from .programs import GO, NETPARK, NETPARK_LEVEL, model
from .rows import Row
from .server_measures import cost, system_calls
from .targets import TimesBetter, Within

CONNECTIONS = (100, 1_000, 10_000)
ACTIVE_PERCENTS = (1, 100)
SELECT_LIMIT = 1_024

MODELS = [NETPARK, *map(model, ("threads", "busy-poll", "select", "poll", "epoll-lt", "epoll-et"))]


@dataclass(frozen=True)
class ModelsRow(Row):
    """A row that gives each model a point of the chart."""

    connections: int = 0
    active_percent: int = 0


def _timed_and_traced(name, title, programs, load, call_targets=(), row=Row):
    """Two rows, since calls are counted in a pass of their own."""
    timed = partial(cost, with_footprint=True, **load)
    traced = partial(system_calls, **load)
    return [
        row(name, title, timed, programs, []),
        row(f"{name}-calls", f"{title}, traced", traced, programs, call_targets, drifts=False),
    ]


def _models(connections, percent):
    active = connections * percent // 100
    return _timed_and_traced(
        f"models-{active}-of-{connections}",
        f"Echo, {connections:,} connections, {percent}% of them active, 64 B",
        [each for each in MODELS if each.name != "select" or connections < SELECT_LIMIT],
        {"connections": active, "idle": connections - active, "size": 64},
        row=partial(ModelsRow, connections=connections, active_percent=percent),
    )


def _batching(kilobytes):
    return _timed_and_traced(
        f"batching-{kilobytes}k",
        f"Batches across connections beside readv and writev, 10,000 connections, {kilobytes} KB",
        [NETPARK, model("readv-writev")],
        {"connections": 10_000, "size": 1024 * kilobytes},
        [TimesBetter(Metric.SYSTEM_CALLS, 10, "readv-writev")],  # 90% fewer.
    )


def _beside_idle(count):
    return NETPARK.but(name=f"netpark-{count}-idle", load_options={"idle": count})


ROWS = [
    *(row for percent in ACTIVE_PERCENTS for each in CONNECTIONS for row in _models(each, percent)),
    *_batching(1),
    *_batching(4),
    Row(
        "flat",
        "Echo, 100 active connections, 64 B, beside more and more idle ones",
        partial(cost, connections=100, size=64),
        [_beside_idle(count) for count in CONNECTIONS],
        [
            Within(Metric.CPU, 10, "netpark-100-idle", subject=_beside_idle(count).name)
            for count in CONNECTIONS[1:]
        ],
        turns=3,
    ),
    Row(
        "level-triggered",
        "Echo, 1,000 connections, 64 B, on netpark's level-triggered poller",
        partial(cost, connections=1000, size=64),
        [NETPARK_LEVEL, GO],
        [TimesBetter(Metric.CPU, 1, "go", subject=NETPARK_LEVEL.name)],
        turns=2,
    ),
]
