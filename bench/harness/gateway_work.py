"""Kinds of work for a gateway.

Each takes a server, and is a generator in two parts: it sets up and yields, and then does what is
measured and yields the number of its operations.
"""

import base64
import json
import random
from contextlib import ExitStack

from .gateway_clients import Publisher, Subscriber, require

BATCH = 1000
TOPICS_PER_CONNECTION = 1000
SMALL_PAYLOAD = json.dumps({"price": 1234.5, "symbol": "NPRK", "venue": "test", "volume": 7800})


def json_payload(size):
    return (SMALL_PAYLOAD * size)[:size].encode()


def binary_payload(size):
    return random.Random(0).randbytes(size)


def _names(count):
    """In no order, as users come."""
    return [f"user/{number}/inbox" for number in random.Random(0).sample(range(count), count)]


def _in_groups(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def _fill(server, topics):
    with Publisher(server) as publisher:
        for group in _in_groups(topics, BATCH):
            publisher.post_batch((topic, SMALL_PAYLOAD) for topic in group)


def posts(server, count, token=None):
    with Publisher(server) as publisher:
        yield
        for _ in range(count):
            require("id" in publisher.post("/topics/news", b"hello", token), "a post has no id")
        yield count


def large_posts(server, payload, count):
    with Publisher(server) as publisher, Subscriber(server, "/topics/news") as subscriber:
        yield
        for _ in range(count):
            publisher.post("/topics/news", payload)
            message = subscriber.receive()
            data = message["data"].encode()
            require(
                payload == (base64.b64decode(data) if "encoding" in message else data),
                "a payload has changed",
            )
        yield count


def batches(server, topics, count):
    yield
    _fill(server, _names(topics) * (count // topics))
    yield count


def publish_commands(server, count):
    with Subscriber(server) as client:
        yield
        for _ in range(count):
            client.ask("published", publish="news", data=SMALL_PAYLOAD)
        yield count


def replays(server, topics, wanted, count, clients=1):
    """The history has `count` messages over `topics`. Each client resumes `wanted` of those."""
    names = [f"t{number}" for number in range(topics)]
    with Subscriber(server) as first:
        _fill(server, names * (count // topics))
    path = f"/topics/{','.join(names[:wanted])}?since={first.start}"
    expected = names[:wanted] * (count // topics)
    yield
    for _ in range(clients):
        with Subscriber(server, path) as client:
            got = [client.receive().get("topic") for _ in expected]
            require(got == expected, "a replay is not what was published")
    yield clients * len(expected)


def subscriptions(server, count):
    """Takes `count` topics, and then has each connection change all of its own for others."""
    groups = _in_groups(_names(2 * count), TOPICS_PER_CONNECTION)
    with ExitStack() as stack:
        clients = [stack.enter_context(Subscriber(server)) for _ in groups[::2]]
        yield
        for client, first in zip(clients, groups[::2]):
            client.ask("subscribed", subscribe=first)
        for client, first, second in zip(clients, groups[::2], groups[1::2]):
            client.ask("unsubscribed", unsubscribe=first)
            client.ask("subscribed", subscribe=second)
        yield count
