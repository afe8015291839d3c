"""TLS, with both ends in one process."""

import functools
import os
import ssl
from dataclasses import replace
from pathlib import Path

from .. import builders, fixtures
from . import at_ten_times, beside_go

_NAMES = 1000


@functools.cache
def certificates(build_dir):
    maker = builders.go("certificates")(build_dir)
    folder = maker.with_name("certificates")
    folder.mkdir(exist_ok=True)
    builders.run_once(maker, folder, str(_NAMES))
    return folder


@functools.cache
def _system_roots(build_dir):
    """The system's own, and ours."""
    ours = certificates(build_dir) / "ecdsa-root.pem"
    path = ours.with_name("system-roots.pem")
    path.write_bytes(Path(ssl.get_default_verify_paths().cafile).read_bytes() + ours.read_bytes())
    return path


_USUAL = {"certificates": certificates, "key": "ecdsa", "version": "1.3", "resume": 0, "names": 1}


def _row(name, title, benchmark, **arguments):
    return beside_go(f"tls-{name}", title, f"tls-{benchmark}", **_USUAL | arguments)


def _without_system_policy(row):
    """Go reads no openssl.cnf. One that prefers other curves would make the twins' work differ."""
    environment = {"OPENSSL_CONF": os.devnull}
    return replace(row, programs=[each.but(environment=environment) for each in row.programs])


def _rows_of(version):
    row = functools.partial(_row, version=version)
    tls = f"TLS {version}"
    return [
        row(f"{version}-ecdsa", f"A full handshake of {tls}, ECDSA", "handshake"),
        row(f"{version}-rsa", f"A full handshake of {tls}, RSA", "handshake", key="rsa"),
        row(f"{version}-resumed", f"A resumed handshake of {tls}", "handshake", resume=1),
        row(f"{version}-64", f"Echo 64 B over {tls}", "echo", size=64),
        row(f"{version}-1mb", f"Echo 1 MB over {tls}", "echo", size=2**20),
    ]


_ROWS = [
    *_rows_of("1.3"),
    *_rows_of("1.2"),
    _row("names", "A full handshake with one of 1,000 names", "handshake", names=_NAMES),
    _row("context", "A new client context, and a handshake", "fresh-context", roots=_system_roots),
    _row("file", "Download a file of 4 MB over TLS", "file", file=fixtures.large_file),
    at_ten_times("tls-identities", "Load 1,000 identities", "tls-identities", 100, **_USUAL),
    at_ten_times("tls-hold", "Open and hold 2,000 TLS connections", "tls-hold", 200, **_USUAL),
]
ROWS = [_without_system_policy(row) for row in _ROWS]
