"""Keeps a lone gateway, two on a broker, and bench-server under rounds of mixed traffic.

Nothing may be lost or doubled, and each must give back its descriptors, tasks and memory.
"""

import argparse
import itertools
import os
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass

from . import builders, load, processes, programs, report, soak_peers, stuck_clients
from .errors import Failed
from .settings import add_build_dir, positive
from .soak_servers import Broker, Watched, log_folder, watched

ROUND_SECONDS = 16
OUTAGE_SECONDS = 1
OVERRUN_SECONDS = 300

# Small limits, so that the first rounds reach them.
GATEWAY = programs.NETPARK_GATEWAY.plus(
    *"--admin 127.0.0.1:0 --workers 2 --heartbeat 5s --max-backlog 256k --history-size 4m".split()
)
# By itself, so that no peer is built under a sanitizer.
HTTP = programs.NETPARK_HTTP.but(build=builders.cmake("bench-server", target="bench-server"))
FLOOD_BYTES = 1_500_000

# Pools, the history and a sanitizer's records fill up in the first quarter of the rounds, with which
# the last quarter is compared.
FEWEST_ROUNDS_TO_JUDGE = 16
MEMORY_GROWTH = 1.25
MEMORY_SLACK_BYTES = 2_000_000

SANITIZER_OPTIONS = {
    # What it holds back would pass for a leak, as would each thread's shadow stack as it fills.
    "ASAN_OPTIONS": "quarantine_size_mb=4:max_uar_stack_size_log=16",
    "TSAN_OPTIONS": "halt_on_error=1",
}


@dataclass(frozen=True)
class Servers:
    broker: Broker
    lone: Watched
    nodes: tuple
    http: Watched

    @property
    def all_watched(self):
        return (self.lone, *self.nodes, self.http)


def _parse():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=positive(float), default=20, help="(%(default)s)")
    add_build_dir(parser)
    return parser.parse_args()


def _start_servers(stack, build_dir):
    def start(name, program):
        return stack.enter_context(watched(name, program, build_dir))

    store = stack.enter_context(tempfile.TemporaryDirectory(prefix="netpark-soak-"))
    broker = stack.enter_context(Broker(store))
    broker.start()
    node = GATEWAY.plus("--nats", broker.url)
    nodes = (start("node-1", node), start("node-2", node))
    http = start("bench-server", HTTP)
    return Servers(broker, start("alone", GATEWAY), nodes, http)


def _round(number, servers, build_dir):
    """Gives the number of messages that were checked. Each round has topics of its own."""
    lone, http = servers.lone.server, servers.http.server
    nodes = [node.server for node in servers.nodes]

    def start(url, seconds=ROUND_SECONDS, **options):
        unattended = load.unattended(url, build_dir, duration=f"{seconds}s", workers=1, **options)
        return stack.enter_context(unattended)

    def subscribers(scheme, server, seconds=ROUND_SECONDS):
        url = f"{scheme}://{server.address}/topics/{scheme}-{number}-"
        options = {"connections": 60, "topics": 12, "rate": 40, "size": 1000, "reconnect": True}
        return start(url, seconds, mode="pub-sub", **options)

    def outage():
        servers.broker.stop()
        time.sleep(OUTAGE_SECONDS)
        servers.broker.start()

    with ExitStack() as stack:
        loads = [
            subscribers("ws", lone),
            subscribers("http", lone),
            start(f"http://{http.address}/", connections=20, rate=100, expect="Hello, World!"),
            start(f"http://{http.address}/", mode="churn", connections=4, rate=40),
            start(f"ws://{http.address}/echo", connections=20, rate=40, size="20k"),
        ]
        # A refused publish would end these, so they finish before the outage.
        on_nodes = [subscribers(*pair, ROUND_SECONDS / 2) for pair in zip(("ws", "http"), nodes)]
        stack.enter_context(soak_peers.stalling_requests(http))
        stack.enter_context(stuck_clients.keeping_stuck(http, [stuck_clients.BLOCK_ROUTE] * 3))

        checked = soak_peers.stall_subscriber(lone, f"flood-{number}", FLOOD_BYTES)
        checked += soak_peers.stall_subscriber(nodes[number % 2], f"flood-{number}", FLOOD_BYTES)
        with stuck_clients.keeping_stuck(http, [stuck_clients.SPIN_ROUTE]):
            time.sleep(0.5)
        checked += sum(each.report()["messages"] for each in on_nodes)
        checked += soak_peers.outlast(outage, nodes, f"outage-{number}")
        return checked + sum(each.report()["messages"] for each in loads)


def _judge(servers, rounds):
    """`rounds` has, for each, what every server held after it."""
    quarter = max(len(rounds) // 4, 1)
    lines, grown = [], []
    for server, holdings in zip(servers.all_watched, zip(*rounds)):
        early = max(each.memory for each in holdings[:quarter])
        late = min(each.memory for each in holdings[-quarter:])
        if late > early * MEMORY_GROWTH + MEMORY_SLACK_BYTES:
            grown.append(server.name)
        first, last = server.at_start, holdings[-1]
        counts = [f"{first.descriptors}, {last.descriptors}", f"{first.tasks}, {last.tasks}"]
        lines.append([server.name, *counts, f"{early / 1e6:.1f}, {late / 1e6:.1f}"])
    print()
    report.print_table(["first, last", "descriptors", "tasks", "MB"], lines)
    if len(rounds) < FEWEST_ROUNDS_TO_JUDGE:
        print("These were too few rounds to judge memory by.")
    elif grown:
        raise Failed(f"memory has grown: {', '.join(grown)}")


def _run(settings):
    for variable, options in SANITIZER_OPTIONS.items():
        os.environ[variable] = f"{options}:{os.environ.get(variable, '')}"
    for program in (GATEWAY, HTTP):
        program.build(settings.build_dir)
    seconds = round(settings.minutes * 60)
    processes.stop_on_signals(seconds + OVERRUN_SECONDS)
    print(f"The servers' logs, and any sanitizer's report, go to {log_folder(settings.build_dir)}.")
    start = time.monotonic()
    rounds = []
    with ExitStack() as stack:
        servers = _start_servers(stack, settings.build_dir)
        for number in itertools.count(1):
            checked = _round(number, servers, settings.build_dir)
            rounds.append([server.at_rest() for server in servers.all_watched])
            elapsed = time.monotonic() - start
            memory = ", ".join(f"{each.memory / 1e6:.1f}" for each in rounds[-1])
            print(f"{elapsed:4.0f} s: round {number} checked {checked:,} messages; {memory} MB")
            if elapsed >= seconds:
                break
        for server in servers.all_watched:
            server.stop()
    _judge(servers, rounds)
    print("Nothing was lost or doubled.")
    return 0


def main():
    return report.exit_status(lambda: _run(_parse()))
