"""Clients that keep handlers of a "stuck" server spinning or blocked, request after request."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from .errors import Failed

SPIN = b"!spin!"
BLOCK = b"!block!"
STUCK_SECONDS = 0.2


def _keep_stuck(server, marker, done):
    with socket.create_connection((server.host, server.port), timeout=30) as connection:
        replies = connection.makefile("rb")
        while not done.is_set():
            start = time.monotonic()
            connection.sendall(marker)
            if replies.read(len(marker)) != marker:
                raise Failed(f"wrong reply to {marker}")
            if time.monotonic() - start < STUCK_SECONDS:
                raise Failed(f"the handler for {marker} was not stuck for {STUCK_SECONDS} s")


@contextmanager
def keeping_stuck(server, markers):
    done = threading.Event()
    with ThreadPoolExecutor(len(markers)) as threads:
        clients = [threads.submit(_keep_stuck, server, marker, done) for marker in markers]
        try:
            yield
        finally:
            done.set()
        for client in clients:
            client.result()
