"""The HTTP server and the HTTP client, each against a canned peer in the same process."""

import functools

from .. import fixtures
from ..programs import NETPARK_MICRO
from . import beside_go

KB, MB = 1000, 1000_000
LARGE = 8 * MB
QUERY = "&".join(f"parameter{number}=two+words%2C+and+more" for number in reversed(range(50)))


@functools.cache
def site(build_dir):
    """A folder with the certificate, and files that are named by their sizes."""
    folder = fixtures.certificate(build_dir).parent
    for size in (KB, 100 * KB, 100 * MB):
        (folder / f"{size}.txt").write_bytes(b"x" * size)
    return folder


# `up` and `down` are the sizes of the bodies, and `piece` that of their chunks, or 0 for none.
COMMON = {"folder": site, "target": "/whole", "tls": 0, "up": 0, "down": 2, "piece": 0, "streamed": 0}
SERVER = COMMON | {"header": "", "status": 200, "fields": 0, "field": 0, "routes": 0}
CLIENT = COMMON | {"callers": 1, "caller": "task"}


def server(name, title, **arguments):
    return beside_go(f"http-{name}", f"HTTP: {title}", "http-server", step=1, **SERVER | arguments)


def upload(name, title, **arguments):
    return server(name, f"receive 8 MB {title}", target="/upload", up=LARGE, **arguments)


def download(name, title, **arguments):
    return server(name, f"send 8 MB {title}", down=LARGE, **arguments)


def file(name, title, size, **arguments):
    return server(name, title, **{"target": f"/files/{size}.txt", "down": size} | arguments)


def routed(count):
    target = f"/api/kind{count // 2}/alice/items/42"
    return server(f"routes-{count}", f"one of {count:,} routes", target=target, routes=count)


def client(name, title, **arguments):
    step = arguments.get("callers", 1)
    title = f"HTTP client: {title}"
    return beside_go(f"http-client-{name}", title, "http-client", step=step, **CLIENT | arguments)


def from_a(caller):
    return NETPARK_MICRO.but(name=f"netpark-{caller}").given(caller=caller)


ROWS = [
    upload("upload", "whole"),
    upload("upload-streamed", "piece by piece", streamed=1),
    upload("upload-small-chunks", "in chunks of 20 bytes", piece=20, streamed=1),
    upload("upload-large-chunks", "in chunks of 50 KB, whole", piece=50 * KB),
    upload("upload-tls", "over TLS", tls=1),
    download("download", "whole"),
    download("download-small-pieces", "in pieces of 20 bytes", target="/pieces", piece=20),
    download("download-large-pieces", "in pieces of 50 KB", target="/pieces", piece=50 * KB),
    download("download-tls", "over TLS", tls=1),
    file("file-small", "a file of 1 KB", KB),
    file("file-medium", "a file of 100 KB", 100 * KB),
    file("file-large", "a file of 100 MB", 100 * MB),
    file("file-tls", "a file of 100 KB, over TLS", 100 * KB, tls=1),
    file("file-range", "a range", 100 * MB, header="Range: bytes=-5000", status=206, down=5000),
    file("file-cached", "304 for a file", KB, header="If-None-Match: *", status=304, down=0),
    server("fields-many", "1,000 headers", target="/fields", fields=1000, field=20),
    server("fields-large", "10 headers of 5 KB", target="/fields", fields=10, field=5 * KB),
    server("query", "10 of a query's 50 values", target=f"/query?{QUERY}"),
    routed(10),
    routed(10_000),
    server("reconnect", "a connection for each request", header="Connection: close"),
    beside_go("http-events-small", "HTTP: an event of 50 bytes", "http-events", down=50),
    beside_go("http-events-large", "HTTP: an event of 50 KB", "http-events", down=50 * KB),
    client("get", "a small GET", variants=[from_a("fiber"), from_a("thread")]),
    client("tls", "a small GET over TLS", tls=1),
    client("many", "500 callers, on 2 cores", callers=500, cores=2),
    client("redirect", "follow a redirect", target="/moved"),
    client("download", "receive 8 MB whole", down=LARGE),
    client("chunks", "receive 8 MB in chunks of 1 KB", down=LARGE, piece=KB, streamed=1),
    client("upload", "send 8 MB whole", up=LARGE),
    client("post", "send 50 KB", up=50 * KB),
    client("pieces", "send 8 MB in pieces of 1 KB", up=LARGE, piece=KB),
]
