"""Which cores the programs run on, and what the machine allows."""

import os
import platform
import resource

from .errors import Unavailable

_CORES = sorted(os.sched_getaffinity(0))


def measured_cores(count):
    """The cores for a program under measurement. Load gets one from the other end."""
    if count > len(_CORES):
        raise Unavailable(f"needs {count} cores")
    return set(_CORES[:count])


def load_cores():
    if len(_CORES) < 2:
        raise Unavailable("needs one core for the server and one for the load")
    return {_CORES[-1]}


def prepare():
    """Keeps the harness off the server's core, and lets children open all the files they may."""
    os.sched_setaffinity(0, {_CORES[-1]})
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))


def require_connections(count):
    needed = count + 100
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit < needed:
        raise Unavailable(f"needs {needed} open files, and the limit is {limit}")


def describe():
    return f"Linux {platform.release()}, {platform.machine()}, {len(_CORES)} cores"
