"""Measurements of a server. Each starts a fresh one, and gives a figure for each of its metrics."""

import time

from . import counters, load, machine, processes, stuck_clients
from .errors import Failed
from .metrics import Metric

FEW_CONNECTIONS = 1_800
MANY_CONNECTIONS = 18_000
SETTLE_SECONDS = 1.5


def _latencies(report):
    return {
        Metric.P99: report["latency_us"]["p99"] / 1000,
        Metric.P50: report["latency_us"]["p50"] / 1000,
    }


def cost(program, settings, **load_options):
    with (
        processes.serving(program, settings.build_dir) as server,
        load.warmed_up(server, settings, **load_options) as client,
    ):
        before = counters.cpu_nanoseconds(server.pid)
        client.run_measurement()
        spent = counters.cpu_nanoseconds(server.pid) - before
        report = client.report()
    return {Metric.CPU: spent / 1000 / report["messages"]} | _latencies(report)


def system_calls(program, settings, **load_options):
    """A pass of its own, because tracing makes every call dearer."""
    with (
        processes.serving(program, settings.build_dir) as server,
        load.warmed_up(server, settings, **load_options) as client,
        counters.counting_system_calls(server.pid) as stop_counting,
    ):
        client.run_measurement()
        calls = stop_counting()
        return {Metric.SYSTEM_CALLS: calls / client.report()["messages"]}


def _idle(server, settings, connections, **load_options):
    return load.warmed_up(server, settings, mode="idle", connections=connections, **load_options)


def idle_memory(program, settings):
    """Growth between two counts of connections, which leaves out the cost of starting."""
    machine.require_connections(MANY_CONNECTIONS)
    added = MANY_CONNECTIONS - FEW_CONNECTIONS
    with processes.serving(program, settings.build_dir) as server:
        with _idle(server, settings, FEW_CONNECTIONS):
            before = counters.memory_bytes(server.pid)
            with _idle(server, settings, added):
                return {Metric.BYTES: (counters.memory_bytes(server.pid) - before) / added}


def idle_wake_ups(program, settings):
    with processes.serving(program, settings.build_dir) as server, _idle(server, settings, 100):
        time.sleep(SETTLE_SECONDS)
        before = counters.context_switches_by_thread(server.pid)
        seconds = 2 * settings.seconds
        time.sleep(seconds)
        after = counters.context_switches_by_thread(server.pid)
    switches = sum(count - before.get(thread, 0) for thread, count in after.items())
    return {Metric.WAKE_UPS: switches / seconds}


def latency_beside_stuck(program, settings, markers):
    """At a fixed rate: a closed loop would send least while the server is at its worst."""
    with (
        processes.serving(program, settings.build_dir) as server,
        stuck_clients.keeping_stuck(server, markers),
        load.warmed_up(server, settings, connections=4, rate=2000, in_flight=1000) as client,
    ):
        client.run_measurement()
        report = client.report()
    if report["overdue"] > 0:
        raise Failed(f"{report['overdue']} requests were never sent, so the percentiles lack them")
    return _latencies(report)
