"""Connections of each transport, by each interface and poller. Both ends are in one process."""

from functools import partial

from .. import fixtures
from ..metrics import Metric
from ..programs import GO, NETPARK, NETPARK_MICRO, on_each_poller
from ..server_measures import cost
from . import beside_go, no_slower_than_go, row

_TRANSPORTS = ("tcp", "unix", "tls", "pipe")
_SIZES = {"64b": 64, "20kb": 20_000, "3mb": 3_000_000}


def _row(name, title, benchmark, transport, size, **arguments):
    if transport == "tls":
        arguments |= {"cert": fixtures.certificate, "key": fixtures.key}
    name, title = f"{name}-{transport}-{size}", f"{title}; {transport}, {_SIZES[size]:,} B"
    return beside_go(name, title, benchmark, transport=transport, size=_SIZES[size], **arguments)


def _trips(transport, size="64b", connections=1, via="task", cores=1, workers=None, variants=()):
    workers = workers or cores
    return _row(
        f"trip-{via}-{connections}c{workers}w",
        f"Round trips of {via}s; connections {connections}, workers {workers}, cores {cores}",
        "round-trips",
        transport,
        size,
        variants=variants,
        cores=cores,
        step=connections,
        connections=connections,
        via=via,
        workers=workers,
    )


def _one_way(name, title, benchmark, transports, sizes, **arguments):
    return [
        _row(name, title, benchmark, transport, size, **arguments)
        for transport in transports
        for size in sizes
    ]


def _command(workers):
    """Go takes its number of workers from the environment."""
    ours = NETPARK.plus("--workers", workers)
    programs = [ours, *on_each_poller(ours), GO.but(environment={"GOMAXPROCS": str(workers)})]
    return row(
        f"command-{workers}w",
        f"`netpark echo`, 300 connections, 700 B; workers {workers}, on 1 core",
        partial(cost, connections=300, size=700),
        programs,
        no_slower_than_go(*programs[:-1], metric=Metric.CPU),
    )


_POLLERS = on_each_poller(NETPARK_MICRO)

ROWS = [
    *(_trips(transport, size) for transport in _TRANSPORTS for size in _SIZES),
    *(_trips(transport, cores=2) for transport in _TRANSPORTS),
    *(_trips(transport, connections=100, cores=2) for transport in _TRANSPORTS[1:]),
    *(_trips("tcp", connections=100, cores=cores, variants=_POLLERS) for cores in (1, 2)),
    _trips("tcp", connections=100, cores=2, workers=16),
    *(
        _trips(transport, connections=connections, via=via, cores=2)
        for via in ("fiber", "thread")
        for transport in ("tcp", "tls", "pipe")
        for connections in (1, 20)
    ),
    *_one_way("writes", "Writes, one way", "writes", _TRANSPORTS, ("64b", "3mb"), pieces=1),
    *_one_way("writes-2w", "The same on 2 cores", "writes", _TRANSPORTS, ["20kb"], pieces=1, cores=2),
    *_one_way("pieces", "Writes of 50 pieces", "writes", ("tcp", "tls"), ["20kb"], pieces=50),
    *_one_way("copy", "Writes through `copy`", "copied-writes", _TRANSPORTS, ["3mb"], pieces=1),
    *_one_way("lines", "Lines, one way", "lines", ("tcp", "tls"), _SIZES),
    *_one_way("iostream", "Lines by `ConnStream`", "iostream-lines", ["tcp"], _SIZES, via="fiber"),
    *_one_way("file", "`send_file`", "send-files", _TRANSPORTS[:3], _SIZES, file=fixtures.large_file),
    *(_command(workers) for workers in (1, 8)),
]
