"""The programs that are compared.

A server listens on a free loopback port and names that address in its first line of output.
One that cannot has `port_arguments`, which tell it a port.
A microbenchmark takes NAME COUNT [ARGUMENT=VALUE...], and prints the nanoseconds that COUNT
operations took, and the peak of the bytes that they added to its resident memory.
"""

from dataclasses import dataclass, field, replace
from typing import Callable

from . import builders, fixtures


@dataclass(frozen=True)
class Program:
    name: str
    build: Callable
    arguments: tuple = ()
    environment: dict = field(default_factory=dict)
    cores: int = 1
    named_arguments: dict = field(default_factory=dict)  # Of a microbenchmark.
    load_options: dict = field(default_factory=dict)  # What load must know of it.
    port_arguments: Callable | None = None  # (build folder, port) -> more arguments

    def but(self, **changes):
        return replace(self, **changes)

    def given(self, **named_arguments):
        return self.but(named_arguments=self.named_arguments | named_arguments)

    def plus(self, *arguments):
        return self.but(arguments=(*self.arguments, *arguments))


def on_each_poller(program):
    """The ways to wait besides the default."""
    return [
        program.but(name="netpark-no-uring", environment={"NETPARK_URING": "0"}),
        program.but(name="netpark-epoll-lt", environment={"NETPARK_POLLER": "epoll-lt"}),
        program.but(name="netpark-poll", environment={"NETPARK_POLLER": "poll"}),
    ]


_LISTEN = ("--listen", "127.0.0.1:0")

NETPARK_COMMAND = builders.cmake("netpark", target="netpark-cli")

NETPARK = Program("netpark", NETPARK_COMMAND, ("echo", *_LISTEN))
NETPARK_NO_URING, NETPARK_LEVEL, _ = on_each_poller(NETPARK)
FLOOR = Program("floor", builders.cmake("floor-echo", needs="liburing 2.3 or later"))
GO = Program("go", builders.go("echo"))
TOKIO = Program("tokio", builders.tokio)
ASIO = Program("asio", builders.cmake("asio-echo", needs="Boost 1.74 or later"))

NETPARK_STUCK = Program("netpark", builders.cmake("netpark-stuck"))
NETPARK_NO_MONITOR = NETPARK_STUCK.but(name="netpark-no-monitor", arguments=("--no-monitor",))
GO_STUCK = Program("go", builders.go("stuck"))

NETPARK_MICRO = Program("netpark", builders.cmake("netpark-micro", target="netpark-micro"))
GO_MICRO = Program("go", builders.go("micro"))


def _example(name, needs="the examples"):
    return Program(name, builders.cmake(f"example-{name}", needs), ("127.0.0.1:0",))


FIBER_ECHO = _example("fiber-echo", needs="Boost.Context 1.74 or later")
REACTORS = [_example(f"reactor-{kind}") for kind in ("single", "pool", "handoff", "reuseport")]

_IDENTITY = ("--cert", fixtures.certificate, "--key", fixtures.key)
_FILE = (*_LISTEN, "--file", fixtures.large_file)

NETPARK_UDP = Program("netpark", builders.cmake("netpark-udp-echo"))
GO_UDP = Program("go", builders.go("udp_echo"))
NETPARK_TLS = Program("netpark", builders.cmake("netpark-tls-echo", needs="OpenSSL"), _IDENTITY)
GO_TLS = Program("go", builders.go("tls_echo"), _IDENTITY)
NETPARK_FILE = Program("netpark", builders.cmake("netpark-file-server"), _FILE)
GO_FILE = Program("go", builders.go("file_server"), _FILE)

# A proxy gets its upstream's address as its last argument.
NETPARK_PROXY = _example("proxy").but(name="netpark")
GO_PROXY = Program("go", builders.go("proxy"), (*_LISTEN, "--to"))

NETPARK_KEY_VALUE = _example("key-value").but(name="netpark")
REDIS = Program(
    "redis",
    builders.installed("redis-server", "REDIS_SERVER"),
    ("--save", "", "--appendonly", "no", "--bind", "127.0.0.1"),
    port_arguments=lambda _build_dir, port: ("--port", port),
)

NETPARK_HTTP = Program("netpark", builders.cmake("bench-server", "what HTTP needs"), _LISTEN)
NET_HTTP = Program("nethttp", builders.go("nethttp"))
FASTHTTP = Program("fasthttp", builders.go_with_library("fasthttp", "valyala/fasthttp"))
GORILLA = Program("gorilla", builders.go_with_library("gorilla", "gorilla/websocket"))
BEAST = Program("beast", builders.cmake("beast-server", needs="Boost 1.74 or later"))
BUN = Program(
    "bun",
    builders.installed("bun", "BUN"),
    (builders.PEERS / "bun" / "server.js",),
    environment={"DO_NOT_TRACK": "1"},
)

_BARE_PAYLOADS = {"dialect": "plain"}

NETPARK_GATEWAY = Program("netpark", NETPARK_COMMAND, ("gateway", *_LISTEN))
NETPARK_GATEWAY_WITH_KEY = NETPARK_GATEWAY.plus("--key", fixtures.TOKEN_KEY)
NCHAN = Program(
    "nchan",
    builders.nchan,
    ("-e", "stderr", "-c", "nginx.conf"),
    load_options=_BARE_PAYLOADS,
    port_arguments=lambda build_dir, port: ("-p", fixtures.nginx_folder(build_dir, port)),
)
NCHAN_WITH_IDS = NCHAN.but(load_options={"dialect": "nchan"})
GORILLA_HUB = Program(
    "gorilla", builders.go_with_library("hub", "gorilla/websocket"), load_options=_BARE_PAYLOADS
)


def netpark_framed(framing):
    return NETPARK.plus("--framing", framing)


def go_framed(framing):
    return Program("go", builders.go("framed_echo"), (framing,))


def guest(name, executable, *arguments):
    """A server that the user has built."""
    return Program(name, lambda _build_dir: executable, arguments)


def model(name):
    """One of the classic ways to wait for many connections."""
    return Program(name, builders.cmake("models-echo", target="models-echo"), (name,))


def with_read_buffer(peer, size):
    return peer.but(arguments=(str(size),))
