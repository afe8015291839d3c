"""The group `http`: HTTP and WebSocket. A target that names uWebSockets needs it as the guest."""

from functools import partial

from .metrics import Metric
from .programs import BEAST, BUN, FASTHTTP, GORILLA, NET_HTTP, NETPARK_HTTP
from .rows import Row
from .server_measures import cost, idle_memory, latency_beside_stuck
from .stuck_clients import SPIN_ROUTE
from .targets import AtMost, TimesBetter

UWEBSOCKETS = "uwebsockets"

_row = partial(Row, group="http", share=0.5, takes_guest=True)
_cpu = partial(TimesBetter, Metric.CPU)
_HELLO = {"url": "http://{}/", "expect": "Hello, World!"}
_ECHO = {"url": "ws://{}/echo"}
_ROOM = {"url": "ws://{}/room", "mode": "fan-out", "connections": 5000, "size": 128}
_HTTP_SERVERS = [NETPARK_HTTP, BUN, BEAST, FASTHTTP, NET_HTTP]
_ECHO_SERVERS = [NETPARK_HTTP, BUN, BEAST, GORILLA]
_ROOM_SERVERS = [NETPARK_HTTP, BUN, GORILLA]

ROWS = [
    _row(
        "http",
        "HTTP hello, 256 connections",
        partial(cost, **_HELLO, connections=256),
        _HTTP_SERVERS,
        [_cpu(1.1, UWEBSOCKETS), _cpu(2.3, "nethttp")],
    ),
    _row(
        "http-16",
        "HTTP hello, 256 connections, pipelined 16 deep",
        partial(cost, **_HELLO, connections=256, in_flight=16),
        _HTTP_SERVERS,
        [_cpu(1, UWEBSOCKETS), _cpu(1.8, "fasthttp")],
    ),
    _row(
        "ws",
        "WebSocket echo, 1,000 connections, 64 B",
        partial(cost, **_ECHO, connections=1000, size=64),
        _ECHO_SERVERS,
        [_cpu(1.1, UWEBSOCKETS), _cpu(1.8, "gorilla")],
    ),
    _row(
        "ws-32",
        "WebSocket echo, 100 connections, 64 B, 32 in flight",
        partial(cost, **_ECHO, connections=100, size=64, in_flight=32),
        _ECHO_SERVERS,
        [_cpu(1, UWEBSOCKETS), _cpu(2, "bun"), _cpu(25, "gorilla")],
    ),
    _row(
        "ws-16kb",
        "WebSocket echo, 100 connections, 16 KB of text",
        partial(cost, **_ECHO, connections=100, size=2**14, text=True),
        _ECHO_SERVERS,
        [_cpu(1, UWEBSOCKETS)],
    ),
    _row(
        "fan-out",
        "Fan-out to 5,000, 128 B, for each delivery",
        partial(cost, **_ROOM),
        _ROOM_SERVERS,
        [_cpu(1.1, UWEBSOCKETS)],
    ),
    _row(
        "fan-out-16",
        "Fan-out to 5,000, 128 B, in bursts of 16, for each delivery",
        partial(cost, **_ROOM, in_flight=16),
        _ROOM_SERVERS,
        [_cpu(1.1, UWEBSOCKETS)],
    ),
    _row(
        "ws-memory",
        "An idle WebSocket, with its task",
        partial(idle_memory, **_ECHO),
        _ECHO_SERVERS,
        [AtMost(Metric.BYTES, 768), TimesBetter(Metric.BYTES, 12, "gorilla")],
        drifts=False,
    ),
    Row(
        "http-spin",
        "HTTP hello beside four handlers that spin, 200 ms at a time, on 1 core",
        partial(latency_beside_stuck, **_HELLO, markers=[SPIN_ROUTE] * 4),
        [NETPARK_HTTP, NET_HTTP],
        [AtMost(Metric.P99, 8)],
        group="http",
    ),
]
