"""Addresses, names, buffers, short connections, datagrams and descriptors from elsewhere."""

from .. import fixtures
from . import beside_go

_ADDRESSES = {
    "v4": "192.168.100.25:8080",
    "v6": "[2001:db8::8a2e:370:7334]:443",
    "v6-full": "[2001:db8:85a3:8d3:1319:8a2e:370:7348]:443",
}
_HOSTS = {"v4": "127.0.0.1", "v6": "::1", "localhost": "localhost"}


def _addresses(verb):
    return [
        beside_go(f"{verb}-{name}", f"{verb.title()} {text}", f"{verb}-addresses", address=text)
        for name, text in _ADDRESSES.items()
    ]


def _buffers(size, held):
    title = f"Fill a buffer of {size:,} B; {held:,} at once"
    return beside_go(f"buffers-{size}x{held}", title, "fill-buffers", step=held, size=size, held=held)


def _connections(host, clients=1, cores=1, server="loop"):
    return beside_go(
        f"dial-{host}-{server}-{clients}c{cores}w",
        f"Dial {host}, and get one answer from a `{server}`; clients {clients}, cores {cores}",
        "connections",
        cores=cores,
        step=clients,
        host=host,
        clients=clients,
        server=server,
    )


def _datagrams(size, clients=1, burst=1, cores=1):
    return beside_go(
        f"udp-{size}x{burst}-{clients}c{cores}w",
        f"Echo datagrams of {size:,} B, {burst} at a time; clients {clients}, cores {cores}",
        "datagrams",
        cores=cores,
        step=clients * burst,
        size=size,
        clients=clients,
        burst=burst,
    )


def _pipes(how, size, cores=1):
    title = f"Round trips of {size:,} B on {how} pipes; cores {cores}"
    return beside_go(f"{how}-{size}-{cores}w", title, f"{how}-pipes", cores=cores, size=size)


def _file(size):
    title = f"Read an adopted file, {size:,} B at a time"
    return beside_go(f"adopted-file-{size}", title, "file-reads", size=size, file=fixtures.large_file)


ROWS = [
    *_addresses("parse"),
    *_addresses("print"),
    *(
        beside_go(f"resolve-{name}", f"Resolve {host}", "resolve-hosts", host=host)
        for name, host in _HOSTS.items()
    ),
    *(_buffers(size, held) for size in (100, 20_000) for held in (1, 1000)),
    *(_buffers(3_000_000, held) for held in (1, 10)),
    *(_connections(host) for host in ("127.0.0.1", "localhost", "unix")),
    *(_connections(host, 50, cores) for host in ("127.0.0.1", "unix") for cores in (1, 2)),
    *(_connections("127.0.0.1", 50, cores, "serve") for cores in (1, 2)),
    *(_datagrams(size) for size in (64, 1400, 60_000)),
    _datagrams(64, cores=2),
    _datagrams(1400, burst=20),
    *(_datagrams(64, clients=50, cores=cores) for cores in (1, 2)),
    *(_pipes("adopted", size) for size in (64, 20_000, 3_000_000)),
    _pipes("adopted", 64, cores=2),
    _pipes("watched", 1),
    *(_file(size) for size in (100, 60_000)),
]
