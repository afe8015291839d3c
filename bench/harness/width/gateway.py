"""`netpark gateway`, beside one in Go that speaks the same protocol."""

import functools
import os
import subprocess
import tempfile
from dataclasses import replace
from functools import partial

from .. import builders, counters, fixtures, gateway_work, machine, processes
from ..metrics import Metric
from ..programs import NETPARK_COMMAND, NETPARK_GATEWAY, Program
from ..server_measures import cost
from ..targets import Within
from . import CACHE_ALLOWANCE_PERCENT, no_slower_than_go, row

_NETPARK = NETPARK_GATEWAY.plus("--max-rate", "1000000")
_LIBRARIES = ("golang-jwt/jwt", "gorilla/websocket", "nats-io/nats.go")
_GO = Program("go", builders.go_with_library("gateway", *_LIBRARIES))
_BROKER = Program(
    "nats-server",
    builders.installed("nats-server", "NATS_SERVER"),
    ("--jetstream", "--addr", "127.0.0.1", "--log", os.devnull),
    port_arguments=lambda _build_dir, port: ("--port", port),
)
_TARGETS = no_slower_than_go(_NETPARK, metric=Metric.CPU)
_KEY_KINDS = {
    "RS256": ("RSA", "rsa_keygen_bits:2048"),
    "ES256": ("EC", "ec_paramgen_curve:P-256"),
    "ES384": ("EC", "ec_paramgen_curve:P-384"),
    "ES512": ("EC", "ec_paramgen_curve:P-521"),
}


def _cost_of(work, program, settings):
    """The server's CPU time and memory, for each operation of one of gateway_work's."""
    with processes.serving(program, settings.build_dir) as server:
        parts = work(server, **program.named_arguments)
        next(parts)
        cpu, memory = counters.cpu_nanoseconds(server.pid), counters.memory_bytes(server.pid)
        count = next(parts)
        return {
            Metric.CPU: (counters.cpu_nanoseconds(server.pid) - cpu) / 1000 / count,
            Metric.BYTES: (counters.memory_bytes(server.pid) - memory) / count,
        }


def _cpu_of(work, program, settings):
    return {Metric.CPU: _cost_of(work, program, settings)[Metric.CPU]}


def _working(name, title, work, **arguments):
    measure = partial(_cpu_of, partial(work, **arguments))
    return row(f"gateway-{name}", title, measure, [_NETPARK, _GO], _TARGETS)


def _loaded(name, title, flags=(), cores=1, url="ws://{}", **options):
    options = {"mode": "pub-sub", "connections": 100, "topics": 100, "size": 128} | options
    programs = [program.plus(*flags).but(cores=cores) for program in (_NETPARK, _GO)]
    return row(f"gateway-{name}", title, partial(cost, url=url, **options), programs, _TARGETS)


def _at_ten_times(name, title, work, metrics=(Metric.CPU, Metric.BYTES), **usual):
    """`usual` are the arguments that grow."""
    large = {argument: 10 * value for argument, value in usual.items()}
    roomy = _NETPARK.plus("--history-size", "1g")
    programs = [roomy.given(**large), roomy.but(name="netpark-tenth").given(**usual)]
    targets = [Within(metric, CACHE_ALLOWANCE_PERCENT, "netpark-tenth") for metric in metrics]
    measure = partial(_cost_of if Metric.BYTES in metrics else _cpu_of, work)
    return replace(row(f"gateway-{name}", title, measure, programs, targets), drifts=False)


def _with_broker(measure, program, settings):
    """The broker shares the load's core, and its time does not count."""
    with (
        tempfile.TemporaryDirectory() as store,
        processes.serving(
            _BROKER.plus("--store_dir", store), settings.build_dir, machine.load_cores()
        ) as broker,
    ):
        return measure(program.plus("--nats", broker.address), settings)


def _through_nats(alone):
    return replace(
        alone,
        name=f"{alone.name}-nats",
        title=f"{alone.title}, through NATS",
        measure=partial(_with_broker, alone.measure),
    )


@functools.cache
def _keys(algorithm, build_dir):
    """The files of a key that signs, and of one that verifies."""
    private = build_dir / "peers" / f"{algorithm}.key"
    if algorithm not in _KEY_KINDS:
        private.write_text(fixtures.TOKEN_KEY)
        return private, private
    public = private.with_suffix(".pub")
    openssl, (kind, size) = builders.find_tool("openssl", "OPENSSL"), _KEY_KINDS[algorithm]
    builders.run_once(openssl, "genpkey", "-algorithm", kind, "-pkeyopt", size, "-out", private)
    builders.run_once(openssl, "pkey", "-pubout", "-in", private, "-out", public)
    return private, public


def _token_check(algorithm, grants, count, program, settings):
    private, public = _keys(algorithm, settings.build_dir)
    patterns = [f"team/{number}/*" for number in range(grants - 1)] + ["news"]
    command = [NETPARK_COMMAND(settings.build_dir), "token", "--algorithm", algorithm]
    command += ["--key-file", private, "--user", "ann", "--publish", ",".join(patterns)]
    token = subprocess.check_output(command, text=True).strip()
    work = partial(gateway_work.posts, token=token, count=count)
    return _cpu_of(work, program.plus("--algorithm", algorithm, "--key-file", public), settings)


def _tokens(name, algorithm, count, grants=1):
    title = f"A post with an {algorithm} token of {grants} {'grant' if grants == 1 else 'grants'}"
    measure = partial(_token_check, algorithm, grants, count)
    return row(f"gateway-{name}", title, measure, [_NETPARK, _GO], _TARGETS)


_POST = _loaded("post", "Post 128 B to one of 100 topics, and deliver it")
_BATCH = _working(
    "batch",
    "Publish to 100,000 topics in batches of 1,000, for each message",
    gateway_work.batches,
    topics=100_000,
    count=100_000,
)

ROWS = [
    _tokens("hs256", "HS256", count=2000),
    _tokens("grants", "HS256", count=500, grants=400),
    _tokens("rs256", "RS256", count=500),
    _tokens("es256", "ES256", count=500),
    _tokens("es384", "ES384", count=100),
    _tokens("es512", "ES512", count=100),
    _POST,
    _loaded("post-2core", "The same, on 2 cores", cores=2),
    _loaded("post-events", "The same, to event streams", url="http://{}"),
    _loaded(
        "post-tls",
        "The same, over TLS",
        flags=("--tls-cert", fixtures.certificate, "--tls-key", fixtures.key),
        url="wss://{}",
        ca=fixtures.certificate,
    ),
    _through_nats(_POST),
    _loaded("large-events", "Post 256 KB to an event stream", url="http://{}", size=2**18),
    _working(
        "large-json",
        "Post 1 MB of JSON, and deliver it",
        gateway_work.large_posts,
        payload=gateway_work.json_payload(2**20),
        count=20,
    ),
    _working(
        "large-binary",
        "Post 1 MB that is not text, and deliver it",
        gateway_work.large_posts,
        payload=gateway_work.binary_payload(2**20),
        count=20,
    ),
    _BATCH,
    _through_nats(_BATCH),
    _through_nats(_working("lone", "Post, one at a time", gateway_work.posts, count=2000)),
    _working("command", "Publish over a WebSocket", gateway_work.publish_commands, count=2000),
    _working(
        "replay",
        "Replay 50,000 messages of one topic, for each",
        partial(gateway_work.replays, topics=1, wanted=1, count=50_000),
    ),
    _working(
        "replay-many",
        "Replay 50,000 messages of 1,000 topics, for each",
        partial(gateway_work.replays, topics=1000, wanted=1000, count=50_000),
    ),
    _working(
        "replay-sparse",
        "Connect, and replay one topic's 10 messages from 50,000, for each",
        partial(gateway_work.replays, topics=5000, wanted=1, count=50_000, clients=200),
    ),
    _working(
        "topics",
        "Subscribe to 100,000 topics, and change each for another",
        gateway_work.subscriptions,
        count=100_000,
    ),
    _at_ten_times(
        "topics-10x", "The same with a million", gateway_work.subscriptions, count=100_000
    ),
    _at_ten_times(
        "batch-10x",
        "Publish to a million topics in batches, for each message",
        gateway_work.batches,
        topics=100_000,
        count=100_000,
    ),
    _at_ten_times(
        "replay-10x",
        "Replay 500,000 messages of 1,000 topics, for each",
        partial(gateway_work.replays, topics=1000, wanted=1000),
        metrics=[Metric.CPU],
        count=50_000,
    ),
]
