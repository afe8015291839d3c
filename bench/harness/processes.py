"""Starts pinned child processes, and ends them on every way out."""

import os
import re
import select
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from . import fixtures, machine
from .errors import Failed

LINE_TIMEOUT_SECONDS = 120


@contextmanager
def started(command, cores, environment=None, **options):
    with subprocess.Popen(
        [str(word) for word in command],
        env=os.environ | (environment or {}),
        stdout=subprocess.PIPE,
        text=True,
        # Before exec, because runtimes size themselves by the cores that they find.
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def running(program, build_dir, *arguments, cores=None):
    words = [program.build, *program.arguments, *arguments]
    command = [fixtures.resolve(word, build_dir) for word in words]
    return started(command, cores or machine.measured_cores(program.cores), program.environment)


def first_line(process):
    readable, _, _ = select.select([process.stdout], [], [], LINE_TIMEOUT_SECONDS)
    line = process.stdout.readline() if readable else ""
    if not line:
        raise Failed(f"{process.args[0]} printed nothing")
    return line.strip()


@dataclass(frozen=True)
class Server:
    pid: int
    host: str
    port: int

    @property
    def address(self):
        return f"{self.host}:{self.port}"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def serving(program, build_dir, cores=None):
    serve = _on_a_given_port if program.ready_line else _on_its_own_port
    return serve(program, build_dir, cores)


@contextmanager
def _on_a_given_port(program, build_dir, cores):
    port = _free_port()
    with running(program, build_dir, port, cores=cores) as process:
        if not any(program.ready_line in line for line in process.stdout):
            raise Failed(f"{program.name} ended before it was ready")
        yield Server(process.pid, "127.0.0.1", port)


@contextmanager
def _on_its_own_port(program, build_dir, cores):
    with running(program, build_dir, cores=cores) as process:
        line = first_line(process)
        address = re.search(r"(127\.0\.0\.1):(\d+)", line)
        if not address:
            raise Failed(f"{program.name} named no loopback address: {line}")
        yield Server(process.pid, address[1], int(address[2]))
