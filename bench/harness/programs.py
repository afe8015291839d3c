"""The programs that are compared.

A server listens on a free loopback port and names that address in its first line of output.
A microbenchmark takes NAME COUNT and prints the nanoseconds that COUNT operations took.
"""

from dataclasses import dataclass, field, replace
from typing import Callable

from . import builders


@dataclass(frozen=True)
class Program:
    name: str
    build: Callable
    arguments: tuple = ()
    environment: dict = field(default_factory=dict)
    cores: int = 1
    load_options: dict = field(default_factory=dict)  # Where a row compares loads, not servers.

    def but(self, **changes):
        return replace(self, **changes)


NETPARK_COMMAND = builders.cmake("netpark", target="netpark-cli")

NETPARK = Program("netpark", NETPARK_COMMAND, ("echo", "--listen", "127.0.0.1:0"))
NETPARK_NO_URING = NETPARK.but(name="netpark-no-uring", environment={"NETPARK_URING": "0"})
NETPARK_LEVEL = NETPARK.but(name="netpark-epoll-lt", environment={"NETPARK_POLLER": "epoll-lt"})
FLOOR = Program("floor", builders.cmake("floor-echo", needs="liburing 2.3 or later"))
GO = Program("go", builders.go("echo"))
TOKIO = Program("tokio", builders.tokio)
ASIO = Program("asio", builders.cmake("asio-echo", needs="Boost 1.74 or later"))

NETPARK_STUCK = Program("netpark", builders.cmake("netpark-stuck"))
NETPARK_NO_MONITOR = NETPARK_STUCK.but(name="netpark-no-monitor", arguments=("--no-monitor",))
GO_STUCK = Program("go", builders.go("stuck"))

NETPARK_MICRO = Program("netpark", builders.cmake("netpark-micro"))
GO_MICRO = Program("go", builders.go("micro"))


def _example(name, needs="the examples"):
    return Program(name, builders.cmake(f"example-{name}", needs), ("127.0.0.1:0",))


FIBER_ECHO = _example("fiber-echo", needs="Boost.Context 1.74 or later")
REACTORS = [_example(f"reactor-{kind}") for kind in ("single", "pool", "handoff", "reuseport")]


def model(name):
    """One of the classic ways to wait for many connections."""
    return Program(name, builders.cmake("models-echo", target="models-echo"), (name,))


def with_read_buffer(peer, size):
    return peer.but(arguments=(str(size),))
