"""The group `net`: framing, UDP, TLS, zero-copy and the key-value example."""

from functools import partial

from . import fixtures
from .metrics import Metric
from .programs import (
    FLOOR,
    GO_FILE,
    GO_PROXY,
    GO_TLS,
    GO_UDP,
    NETPARK,
    NETPARK_FILE,
    NETPARK_KEY_VALUE,
    NETPARK_PROXY,
    NETPARK_TLS,
    NETPARK_UDP,
    REDIS,
    go_framed,
    netpark_framed,
)
from .redis_measures import cost_per_request
from .rows import Row
from .server_measures import cost, idle_memory, proxy_cost
from .targets import AtMost, TimesBetter, Within

_row = partial(Row, group="net", share=0.6)
_TLS = {"url": "tls://{}", "ca": fixtures.certificate}
_FETCH = {"connections": 8, "fetch": fixtures.large_file}
_FILE_SIZE = f"{fixtures.FILE_BYTES // 2**20} MB"
_NO_WORSE_THAN_GO = [TimesBetter(Metric.CPU, 1, "go")]


def _framed(framing):
    netpark = netpark_framed(framing)
    return [
        _row(
            f"{framing}-32",
            f"Echo by {framing}, 100 connections, 64 B, 32 in flight; the floor parses nothing",
            partial(cost, framing=framing, connections=100, size=64, in_flight=32),
            [netpark, FLOOR, go_framed(framing)],
            [Within(Metric.CPU, 15, "floor"), TimesBetter(Metric.CPU, 1.4, "go")],
            turns=2,
        ),
        _row(
            f"{framing}-1",
            f"Echo by {framing}, 1,000 connections, 64 B, one in flight",
            partial(cost, framing=framing, connections=1000, size=64),
            [netpark, NETPARK.but(name="netpark-raw")],
            [Within(Metric.CPU, 5, "netpark-raw")],
            turns=2,
        ),
    ]


def _key_value(name, pipeline, usual_rate):
    return _row(
        name,
        f"SET and GET under redis-benchmark -P {pipeline}",
        partial(cost_per_request, pipeline=pipeline, usual_rate=usual_rate),
        [NETPARK_KEY_VALUE, REDIS],
        [TimesBetter(Metric.CPU, 1, "redis")],
    )


ROWS = [
    *_framed("line"),
    *_framed("length"),
    _row(
        "framed-memory",
        "An idle framed connection, with its task",
        partial(idle_memory, framing="line"),
        [netpark_framed("line"), go_framed("line")],
        [AtMost(Metric.BYTES, 768)],
        drifts=False,
    ),
    _row(
        "udp",
        # Many more would overflow a socket's default buffer, and a lost datagram fails the load.
        "UDP echo, 128 senders, 64 B",
        partial(cost, url="udp://{}", connections=128, size=64),
        [NETPARK_UDP, GO_UDP],
        [TimesBetter(Metric.CPU, 1.5, "go")],
    ),
    _row(
        "tls",
        "TLS echo, 256 connections, 64 B",
        partial(cost, **_TLS, connections=256, size=64),
        [NETPARK_TLS, GO_TLS],
        [TimesBetter(Metric.CPU, 1.2, "go")],
    ),
    _row(
        "tls-bulk",
        "TLS echo, 16 connections, 1 MB; Go reads 64 KB at a time",
        partial(cost, **_TLS, connections=16, size=2**20),
        [NETPARK_TLS, GO_TLS.plus("--buffer", 2**16)],
        _NO_WORSE_THAN_GO,
    ),
    _row(
        "tls-memory",
        "An idle TLS connection, with its task",
        partial(idle_memory, **_TLS, connections=6000),
        [NETPARK_TLS, GO_TLS],
        [TimesBetter(Metric.BYTES, 1, "go")],
        drifts=False,
    ),
    _row(
        "proxy",
        f"Relay {_FILE_SIZE}, 8 connections",
        partial(proxy_cost, upstream=NETPARK_FILE, **_FETCH),
        [NETPARK_PROXY, GO_PROXY],
        _NO_WORSE_THAN_GO,
    ),
    _row(
        "file",
        f"Send a file of {_FILE_SIZE}, 8 connections",
        partial(cost, **_FETCH),
        [NETPARK_FILE, GO_FILE],
        _NO_WORSE_THAN_GO,
    ),
    _key_value("key-value", pipeline=1, usual_rate=100_000),
    _key_value("key-value-16", pipeline=16, usual_rate=1_000_000),
]
