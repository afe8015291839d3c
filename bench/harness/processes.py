"""Starts pinned child processes, and ends them on every way out."""

import os
import re
import select
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from . import machine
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


def running(program, build_dir, *arguments):
    command = [program.build(build_dir), *program.arguments, *arguments]
    return started(command, machine.measured_cores(program.cores), program.environment)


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


@contextmanager
def serving(program, build_dir):
    with running(program, build_dir) as process:
        line = first_line(process)
        address = re.search(r"(127\.0\.0\.1):(\d+)", line)
        if not address:
            raise Failed(f"{program.name} named no loopback address: {line}")
        yield Server(process.pid, address[1], int(address[2]))
