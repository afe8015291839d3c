"""What is measured, on which programs, and against which targets. These are the group `core`."""

from dataclasses import dataclass
from functools import partial
from typing import Callable

from .metrics import Metric
from .micro_measures import sleeping_task_memory, time_per_operation
from .programs import (
    ASIO,
    FIBER_ECHO,
    FLOOR,
    GO,
    GO_MICRO,
    GO_STUCK,
    NETPARK,
    NETPARK_LEVEL,
    NETPARK_MICRO,
    NETPARK_NO_MONITOR,
    NETPARK_NO_URING,
    NETPARK_STUCK,
    REACTORS,
    TOKIO,
    with_read_buffer,
)
from .server_measures import cost, idle_memory, idle_wake_ups, latency_beside_stuck, system_calls
from .stuck_clients import BLOCK, SPIN
from .targets import AtMost, TimesBetter, Within


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    measure: Callable  # (program, settings) -> {Metric: figure}
    programs: list  # Ratios are to the first.
    targets: list
    drifts: bool = True  # A count, unlike a time, needs only one round.
    turns: int = 1  # Splits each round, where the margin is finer than the drift within one.
    share: float = 1  # Of the usual length of a round, so that a large group stays quick.
    group: str = "core"
    takes_guest: bool = False  # Whether the server of --guest joins it.


def _no_worse_than(metric, *peers):
    return [TimesBetter(metric, 1, peer) for peer in peers]


def _micro(benchmark, title, times_go, core_counts=(1, 2)):
    return [
        Row(
            f"{benchmark}-{cores}core",
            f"{title}, on {cores} {'core' if cores == 1 else 'cores'}",
            partial(time_per_operation, benchmark=benchmark),
            [NETPARK_MICRO.but(cores=cores), GO_MICRO.but(cores=cores)],
            [TimesBetter(Metric.TIME, times_go, "go")],
        )
        for cores in core_counts
    ]


def _stuck(name, handlers, markers, targets):
    title = f"A small request beside {handlers}, 200 ms at a time, on 1 core"
    measure = partial(latency_beside_stuck, markers=markers)
    return Row(name, title, measure, [NETPARK_STUCK, GO_STUCK], targets)


ROWS = [
    Row(
        "echo",
        "Echo, 1,000 connections, 64 B",
        partial(cost, connections=1000, size=64),
        [NETPARK, FLOOR, NETPARK_NO_URING, NETPARK_LEVEL, TOKIO, ASIO, GO],
        [
            Within(Metric.CPU, 5, "floor"),
            Within(Metric.P99, 10, "floor"),
            TimesBetter(Metric.CPU, 1, "tokio", subject="netpark-no-uring"),
            TimesBetter(Metric.CPU, 1, "go", subject="netpark-epoll-lt"),
        ],
        turns=4,
    ),
    Row(
        "syscalls",
        "Echo, 1,000 connections, 64 B, traced",
        partial(system_calls, connections=1000, size=64),
        [NETPARK, FLOOR, NETPARK_NO_URING, TOKIO, ASIO, GO],
        [AtMost(Metric.SYSTEM_CALLS, 0.2)],
        turns=2,
    ),
    Row(
        "echo-10k",
        "Echo, 10,000 connections, 2 KB",
        partial(cost, connections=10_000, size=2048),
        [NETPARK, FLOOR, GO],
        [Within(Metric.CPU, 5, "floor")],
        turns=2,
    ),
    Row(
        "echo-one",
        "Echo, one connection, 64 B",
        partial(cost, connections=1, size=64),
        [NETPARK, ASIO, GO, FLOOR],
        _no_worse_than(Metric.CPU, "go", "asio") + _no_worse_than(Metric.P50, "go", "asio"),
        turns=4,
    ),
    Row(
        "churn",
        "Connect, echo 64 B, close; 50 at a time",
        partial(cost, mode="churn", connections=50, size=64),
        [NETPARK, ASIO, GO, TOKIO],
        _no_worse_than(Metric.CPU, "go", "asio"),
        turns=4,
    ),
    Row(
        "echo-1mb",
        "Echo, 100 connections, 1 MB; the peers read 64 KB at a time",
        partial(cost, connections=100, size=2**20),
        [NETPARK] + [with_read_buffer(peer, 2**16) for peer in (ASIO, GO, FLOOR)],
        _no_worse_than(Metric.CPU, "go", "asio"),
    ),
    Row(
        "idle-memory",
        "An idle connection, with its task",
        idle_memory,
        [NETPARK, TOKIO, ASIO, GO],
        [
            AtMost(Metric.BYTES, 512),
            TimesBetter(Metric.BYTES, 15, "go"),
            TimesBetter(Metric.BYTES, 8, "tokio"),
        ],
        drifts=False,
    ),
    Row(
        "idle-wake-ups",
        "An idle process with 100 connections, on 2 cores",
        idle_wake_ups,
        [NETPARK.but(cores=2), GO.but(cores=2)],
        [AtMost(Metric.WAKE_UPS, 0)],
        drifts=False,
    ),
    *_micro("spawn", "Start and join a task", times_go=8),
    *_micro("spawn-batch", "Start 1,000 tasks, then join them", times_go=8),
    *_micro("deadline", "Move a read deadline", times_go=4, core_counts=[1]),
    *_micro("rendezvous", "Rendezvous round trip", times_go=6),
    *_micro("senders", "Buffered channel with 8 senders", times_go=2),
    *_micro("select", "Select on four channels", times_go=2),
    *_micro("mutex", "Mutex shared by 8 tasks", times_go=2, core_counts=[2]),
    _stuck(
        "stuck-spin",
        "four handlers that spin",
        [SPIN] * 4,
        [AtMost(Metric.P99, 8), TimesBetter(Metric.P99, 10, "go")],
    ),
    _stuck("stuck-block", "four handlers that block", [BLOCK] * 4, [AtMost(Metric.P99, 1)]),
    _stuck(
        "stuck-mixed",
        "two handlers that spin and two that block",
        [SPIN, BLOCK] * 2,
        [AtMost(Metric.P99, 8)],
    ),
    Row(
        "monitor",
        "Echo, 1,000 connections, 64 B, with and without the monitor",
        partial(cost, connections=1000, size=64),
        [NETPARK_STUCK, NETPARK_NO_MONITOR],
        [Within(Metric.CPU, 2, "netpark-no-monitor")],
        turns=4,
    ),
    Row(
        "fiber-echo",
        "Echo, 1,000 connections, 64 B, with coroutines and with fibers",
        partial(cost, connections=1000, size=64),
        [NETPARK, FIBER_ECHO],
        [Within(Metric.CPU, 10, "netpark", subject="fiber-echo")],
        turns=4,
    ),
    Row(
        "fiber-memory",
        "An idle connection, with its coroutine or its fiber",
        idle_memory,
        [NETPARK, FIBER_ECHO],
        [AtMost(Metric.BYTES, 5000, subject="fiber-echo")],
        drifts=False,
    ),
    Row(
        "reactors",
        "Echo, 1,000 connections, 64 B, by the classic reactors",
        partial(cost, connections=1000, size=64),
        [NETPARK, *REACTORS],
        [],
        turns=2,
    ),
    Row(
        "reactors-memory",
        "An idle connection of the classic reactors",
        idle_memory,
        [NETPARK, *REACTORS],
        [],
        drifts=False,
    ),
    Row(
        "sleepers",
        "A million sleeping tasks",
        sleeping_task_memory,
        [NETPARK_MICRO, GO_MICRO],
        [AtMost(Metric.BYTES, 256)],
        drifts=False,
    ),
    Row(
        "fork-join",
        "Fork-join CPU work, per leaf, on 2 cores and on 1",
        partial(time_per_operation, benchmark="fork-join"),
        [
            NETPARK_MICRO.but(cores=2),
            NETPARK_MICRO.but(name="netpark-1core"),
            GO_MICRO.but(cores=2),
            GO_MICRO.but(name="go-1core"),
        ],
        [TimesBetter(Metric.TIME, 1.9, "netpark-1core")],
    ),
]
