"""WebSocket, with both ends in one process, beside gorilla."""

import functools
import json
import random

from .. import builders
from ..programs import GO_MICRO, NETPARK_MICRO
from . import at_ten_times, beside_go
from .tls import certificates

_KB, _MB = 2**10, 2**20
_GORILLA = GO_MICRO.but(build=builders.go_with_library("websocket", "gorilla/websocket"))


def _fixture(make):
    """A file with what `make` gives."""

    @functools.cache
    def write(build_dir):
        path = build_dir / "peers" / f"websocket{make.__name__}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(make())
        return path

    return write


@_fixture
def _noise():
    return random.Random(0).randbytes(16 * _MB)


@_fixture
def _records():
    """Over 1 MB of JSON, as a feed might send."""
    dice = random.Random(0)
    words = ["".join(dice.choices("etaoinshrdlucmfwyp", k=dice.randint(2, 9))) for _ in range(500)]
    records = [
        {
            "id": number,
            "user": dice.choice(words),
            "price": round(dice.uniform(1, 999), 2),
            "active": dice.random() < 0.5,
            "text": " ".join(dice.choices(words, k=8)),
        }
        for number in range(10_000)
    ]
    return json.dumps(records).encode()


@_fixture
def _scripts():
    """Words of 16 bytes, whose characters take two, three or four."""
    words = ["Καλημέρα", "привет, м", "こんにちは ", "😀🌍🚀🎉", "déjà répété"]
    return "".join(random.Random(0).choices(words, k=_MB // 16)).encode()


def _frame(first_byte, payload):
    mask = b"\x37\xfa\x21\x3d"
    masked = bytes(byte ^ mask[place % 4] for place, byte in enumerate(payload))
    return bytes([first_byte, 0x80 | len(payload)]) + mask + masked


@_fixture
def _fragments():
    """The first 64 KB of the noise."""
    noise = random.Random(0).randbytes(64 * _KB)
    first_bytes = [0x02, *[0x00] * 1022, 0x80]
    return b"".join(_frame(first, noise[64 * at :][:64]) for at, first in enumerate(first_bytes))


@_fixture
def _pings():
    """A hundred, and an empty message."""
    return 100 * _frame(0x89, b"ping") + _frame(0x82, b"")


_USUAL = {
    "go": _GORILLA,
    "certificates": certificates,
    "scheme": "ws",
    "compression": 0,
    "client": "task",
    "payload": _noise,
    "type": "binary",
    "size": 64,
}
_JSON = {"payload": _records, "type": "text", "compression": 1}
_FIBER = NETPARK_MICRO.but(name="netpark-fiber").given(client="fiber")


def _row(name, title, benchmark="echo", **arguments):
    return beside_go(f"ws-{name}", title, f"websocket-{benchmark}", **_USUAL | arguments)


def _room(name, title, **arguments):
    return _row(name, f"{title}, for each delivery", "broadcast", members=100, step=100, **arguments)


ROWS = [
    _row("1", "WebSocket echo, 1 B", size=1, variants=[_FIBER]),
    _row("thread", "WebSocket echo, 64 B, from a thread of its own", client="thread"),
    _row("100kb", "WebSocket echo, 100 KB", size=100 * _KB),
    _row("1.6mb", "WebSocket echo, 1.6 MB", size=16 * _MB // 10),
    _row("16mb", "WebSocket echo, 16 MB", size=16 * _MB),
    _row("scripts", "WebSocket echo, 1 MB, not ASCII", payload=_scripts, type="text", size=_MB),
    _row("fragments", "64 KB in 1,024 fragments", "frames", frames=_fragments, size=64 * _KB),
    _row("pings", "100 pings, and their pongs", "frames", frames=_pings, size=0),
    _row("churn", "Open a WebSocket, echo 64 B, close", "churn"),
    _row("tls-64", "WebSocket echo over TLS, 64 B", scheme="wss"),
    _row("tls-1mb", "WebSocket echo over TLS, 1 MB", scheme="wss", size=_MB),
    _row("deflate-300", "Compressed echo, 300 B of JSON", size=300, **_JSON),
    _row("deflate-8kb", "Compressed echo, 8 KB of JSON", size=8 * _KB, **_JSON),
    _row("deflate-1mb", "Compressed echo, 1 MB of JSON", size=_MB, **_JSON),
    _row("noise-2kb", "Compressed echo, 2 KB of noise", size=2 * _KB, compression=1),
    _row("noise-1mb", "Compressed echo, 1 MB of noise", size=_MB, compression=1),
    _room("room", "Broadcast 8 KB to 100", size=8 * _KB),
    _room("room-deflate", "Broadcast 8 KB of JSON to 100 that compress", size=8 * _KB, **_JSON),
    at_ten_times("ws-crowd", "Broadcast 64 B to 5,000", "websocket-crowd", 500, **_USUAL),
]
