"""Files that servers and load share. Each function takes the build folder, and gives a path."""

import functools
import random

from .builders import find_tool, run_once

FILE_BYTES = 4 * 2**20


def _path(build_dir, name):
    folder = build_dir / "peers"
    folder.mkdir(exist_ok=True)
    return folder / name


def certificate(build_dir):
    """A new one for each run, with its key beside it."""
    path = _path(build_dir, "certificate.pem")
    run_once(
        find_tool("openssl", "OPENSSL"),
        *"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench".split(),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-out", path),
        *("-keyout", path.with_suffix(".key")),
    )
    return path


def key(build_dir):
    return certificate(build_dir).with_suffix(".key")


@functools.cache
def large_file(build_dir):
    path = _path(build_dir, "large-file")
    path.write_bytes(random.Random(0).randbytes(FILE_BYTES))
    return path


def resolve(value, build_dir):
    """An argument or an option may be one of these functions, in place of its path."""
    return value(build_dir) if callable(value) else value
