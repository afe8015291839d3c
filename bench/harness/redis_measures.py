"""Measures a key-value server under redis-benchmark, which fails on any error reply."""

import subprocess

from . import builders, counters, machine, processes
from .errors import Failed
from .metrics import Metric

COMMANDS = ("set", "get")
TIMEOUT_SECONDS = 120


def _benchmark(server, requests, pipeline):
    """Gives the number of requests that it made."""
    each = max(1, round(requests / len(COMMANDS) / pipeline)) * pipeline
    command = [builders.find_tool("redis-benchmark", "REDIS_BENCHMARK"), "--csv"]
    command += ["-h", server.host, "-p", server.port, "-t", ",".join(COMMANDS)]
    command += ["-n", each, "-P", pipeline, "-r", 10_000]
    with processes.started(command, machine.load_cores(), stderr=subprocess.STDOUT) as process:
        try:
            output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise Failed(error) from error
        if process.returncode != 0:
            raise Failed(f"redis-benchmark failed: {output.strip()}")
    return each * len(COMMANDS)


def cost_per_request(program, settings, pipeline, usual_rate):
    """redis-benchmark takes a count, not a time, so `usual_rate` turns one into the other."""
    requests = usual_rate * settings.seconds
    with processes.serving(program, settings.build_dir) as server:
        _benchmark(server, requests / 4, pipeline)
        before = counters.cpu_nanoseconds(server.pid)
        made = _benchmark(server, requests, pipeline)
        return {Metric.CPU: (counters.cpu_nanoseconds(server.pid) - before) / 1000 / made}
