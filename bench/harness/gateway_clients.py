"""Plain clients of a gateway, for what `netpark load` does not do. Each checks its answers."""

import json
import socket
import struct

from .errors import Failed

PATIENCE_SECONDS = 30


def require(condition, what):
    if not condition:
        raise Failed(what)


class _Client:
    def __init__(self, server):
        self._socket = socket.create_connection((server.host, server.port), PATIENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self._socket.makefile("rb", buffering=2**18)

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self._input.close()
        self._socket.close()

    def _request(self, line, headers, status, body=b""):
        """Gives the response's headers, with their names in lower case."""
        fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self._socket.sendall(f"{line} HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n".encode() + body)
        answer = self._input.readline()
        require(answer.startswith(b"HTTP/1.1 %d" % status), f"{line[:40]}: {answer}")
        lines = iter(lambda: self._input.readline().strip().lower(), b"")
        return dict(field.split(b": ", 1) for field in lines)


class Publisher(_Client):
    def post(self, path, body, token=None):
        headers = {"Content-Length": len(body)}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        answer = self._request(f"POST {path}", headers, 200, body)
        if b"content-length" in answer:
            return json.loads(self._input.read(int(answer[b"content-length"])))
        return json.loads(b"".join(iter(self._chunk, b"")))

    def post_batch(self, messages):
        """Takes pairs of a topic and a text, and gives their ids."""
        batch = [{"topic": topic, "data": data} for topic, data in messages]
        ids = self.post("/topics", json.dumps(batch).encode())["ids"]
        require(len(ids) == len(batch), "a batch has lost a message")
        return ids

    def _chunk(self):
        return self._input.read(int(self._input.readline(), 16) + 2)[:-2]


class Subscriber(_Client):
    """A WebSocket. `start` is the id at which its subscription opened."""

    def __init__(self, server, path="/topics"):
        super().__init__(server)
        headers = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": 13,
            "Sec-WebSocket-Key": "A" * 22 + "==",
        }
        self._request(f"GET {path}", headers, 101)
        self.start = self.receive()["id"]

    def send(self, **command):
        text = json.dumps(command).encode()
        if len(text) < 126:
            header = struct.pack("!BB", 0x81, 0x80 | len(text))
        else:
            header = struct.pack("!BBH", 0x81, 0x80 | 126, len(text))
        self._socket.sendall(header + bytes(4) + text)  # A mask of zeros changes nothing.

    def receive(self):
        """The next message that is no heartbeat."""
        text, is_last = b"", False
        while not is_last:
            header = self._input.read(2)
            require(len(header) == 2 and header[0] & 0x0F <= 1, "the gateway has closed")
            size, is_last = header[1], header[0] & 0x80
            if size >= 126:
                size = int.from_bytes(self._input.read(2 if size == 126 else 8), "big")
            text += self._input.read(size)
        message = json.loads(text)
        return self.receive() if message.keys() == {"id"} else message

    def ask(self, answer, **command):
        self.send(**command)
        require(answer in self.receive(), f"a command was not {answer}")
