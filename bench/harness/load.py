"""Drives `netpark load` from one checkpoint to the next.

Load stops itself before and after its measurement, with every connection open and no message in
flight. So the server's work between those two points is exactly the messages that load reports.
"""

import json
import os
import signal
import subprocess
from contextlib import contextmanager

from . import fixtures, machine, processes, programs
from .errors import Failed

# With a single source address, `connect` slows to a crawl once half of its ports are taken.
SOURCES = ",".join(f"127.0.0.{host}" for host in range(2, 18))


class Load:
    def __init__(self, process):
        self._process = process
        self.pid = process.pid

    def wait_for_checkpoint(self):
        change = os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if change.si_code != os.CLD_STOPPED:
            self._fail()

    def run_measurement(self):
        self._process.send_signal(signal.SIGCONT)
        self.wait_for_checkpoint()

    def report(self):
        """Lets load finish, and gives its JSON report."""
        self._process.send_signal(signal.SIGCONT)
        output = self._process.stdout.read()
        if self._process.wait() != 0:
            self._fail()
        report = json.loads(output)
        if report["messages"] == 0:
            raise Failed("load completed no message")
        return report

    def _fail(self):
        message = self._process.stderr.read().strip()
        raise Failed(message or f"load ended with status {self._process.wait()}")


def _option(name, value, build_dir):
    flag = f"--{name.replace('_', '-')}"
    return flag if value is True else f"{flag}={fixtures.resolve(value, build_dir)}"


@contextmanager
def warmed_up(server, settings, url="{}", **options):
    """Gives a load at its first checkpoint.

    The server's address goes in the braces of `url`. `options` are the command's, as in_flight=8.
    """
    machine.require_connections(options["connections"])
    options = {"duration": f"{settings.seconds}s", "warmup": f"{settings.seconds / 4}s"} | options
    command = [programs.NETPARK_COMMAND(settings.build_dir), "load", url.format(server.address)]
    command += ["--json", "--checkpoints", "--timeout=30s", f"--source={SOURCES}"]
    command += [_option(name, value, settings.build_dir) for name, value in options.items()]
    with processes.started(command, machine.load_cores(), stderr=subprocess.PIPE) as process:
        load = Load(process)
        load.wait_for_checkpoint()
        yield load
