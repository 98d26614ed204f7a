"""A client that shows and can spoil every byte, over each of the server's transports."""

import base64
import contextlib
import hashlib
import secrets
import socket
import ssl
import struct
import sys

import msgpack
from programs import ROOT
from servers import PATIENCE

sys.path.insert(0, str(ROOT / "examples" / "python"))
from client import Mirror  # noqa: E402

MAGIC = b"\x89TRP"


def frame(message):
    body = msgpack.packb(message)
    return struct.pack(">I", len(body)) + body


def token_of(name):
    return hashlib.sha256(f"token of {name}".encode()).hexdigest()


def connect(server, tls=None, receive_buffer=None, source=None):
    connection = socket.socket()
    connection.settimeout(PATIENCE)
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    if source:
        connection.bind((source, 0))
    connection.connect((server.address, server.port))
    if not (server.url.startswith("troupes") if tls is None else tls):
        return connection
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context.wrap_socket(connection, server_hostname=server.address)


def request(server, path, method="GET", tls=None, source=None, **headers):
    """Returns the status, the headers, and the connection's stream from the body on."""
    connection = connect(server, tls, source=source)
    return *http_exchange(
        connection, stream := connection.makefile("rb"), server, method, path, headers
    ), stream


def http_exchange(connection, stream, server, method, path, headers):
    headers = {"Host": f"{server.address}:{server.port}"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    lines = [f"{method} {path} HTTP/1.1", *(f"{key}: {value}" for key, value in headers.items()), "", ""]
    connection.sendall("\r\n".join(lines).encode())
    status = int(stream.readline().split()[1])
    answered = {}
    while line := stream.readline().decode().strip():
        key, value = line.split(":", 1)
        answered[key.lower()] = value.strip()
    return status, answered


def upgrade_headers():
    key = base64.b64encode(secrets.token_bytes(16)).decode()
    return {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec_WebSocket_Key": key,
        "Sec_WebSocket_Version": 13,
    }


class Peer:
    def __init__(self, server, websocket=False, tls=None, receive_buffer=None, source=None, **headers):
        self.socket = connect(server, tls, receive_buffer, source)
        self.stream = self.socket.makefile("rb")
        self.server, self.websocket = server, websocket
        self.received = bytearray()
        self.taken = 0
        self.close_frame = None  # its code and reason
        self.skims = False  # leaves snapshots and deltas undecoded, which is slow for large ones
        self.events, self.messages = [], []
        self.tick = self.last_command = self.last_question = 0
        if websocket:
            headers |= upgrade_headers()
            assert http_exchange(self.socket, self.stream, server, "GET", "/ws", headers)[0] == 101
        else:
            self.socket.sendall(MAGIC)

    def write(self, data, opcode=2):
        if self.websocket:
            length = bytes([0x80 | len(data)]) if len(data) < 126 else struct.pack(">BH", 0xFE, len(data))
            data = bytes([0x80 | opcode]) + length + bytes(4) + data
        self.socket.sendall(data)

    def send(self, **message):
        self.write(frame(message))

    def more_bytes(self):
        if not self.websocket:
            return self.stream.read1(1 << 20)
        opcode, length = self.stream.read(2) or b"\0\0"
        if length >= 126:
            length = int.from_bytes(self.stream.read(2 if length == 126 else 8), "big")
        payload = self.stream.read(length)
        if opcode != 0x88:
            return payload
        self.close_frame = int.from_bytes(payload[:2], "big"), payload[2:].decode()
        return b""

    def closing_handshake(self):
        """Answers the server's Close frame, which must come next and be its last, and returns that."""
        assert self.more_bytes() == b""
        self.write(struct.pack(">H", 1000), opcode=8)
        with contextlib.suppress(ConnectionResetError):
            assert self.stream.read() == b""
        return self.close_frame

    def read(self, size):
        while len(self.received) < self.taken + size:
            if not (data := self.more_bytes()):
                raise EOFError(f"the connection ended after {self.messages[-1:]}")
            self.received += data
        self.taken += size
        return self.received[self.taken - size : self.taken]

    def receive(self):
        body = self.read(int.from_bytes(self.read(4), "big"))
        if self.skims and (body[0] >> 4 == 9 or b"snapshot" in body[:16]):
            return {"type": "delta" if body[0] >> 4 == 9 else "snapshot", "size": len(body)}
        message = msgpack.unpackb(body)
        if isinstance(message, list):
            self.tick, events, *patches = message
            self.events += events
            message = {"type": "delta", "tick": self.tick, "patches": patches}
        elif message["type"] == "ping":
            self.send(type="pong")
        elif message["type"] == "schema":
            self.mirror = Mirror(message["schema"])
        elif message["type"] == "snapshot":
            self.tick = message["tick"]
            self.mirror.slots.clear()
        for patch in message.pop("patches", []):
            self.mirror.apply(patch)
        self.messages.append(message)
        return message

    def expect(self, type_, **details):
        while not {"type": type_, **details}.items() <= (message := self.receive()).items():
            assert message["type"] != "error", message
        return message

    def until_any(self, *types):
        while (message := self.receive())["type"] not in types:
            pass
        return message

    def until(self, condition):
        while not (value := condition()):
            assert (message := self.receive())["type"] != "error", message
        return value

    def refusal(self):
        """The error with which the server closes the connection."""
        error = self.expect("error")
        with contextlib.suppress(ConnectionResetError):
            assert self.more_bytes() == b"" and self.taken == len(self.received)
        self.close()
        return error

    def hello(self, name=None, **more):
        given = {"name": name, "token": token_of(name), "key": self.server.key}
        self.send(**{"type": "hello", "version": 1} | given | more)
        return self

    def enter(self, name=None, **more):
        self.welcome = self.hello(name, **more).expect("welcome")
        self.last_command = self.welcome["last_command"]
        self.expect("snapshot")
        return self

    def start(self, text):
        self.last_command += 1
        self.send(type="command", id=self.last_command, text=text)
        return self.last_command

    def command(self, text, ok=True):
        ack = self.expect("ack", id=self.start(text))
        assert ack["ok"] == ok, ack
        return ack

    def ask(self, what, **arguments):
        self.last_question += 1
        self.send(type="ask", id=self.last_question, what=what, **arguments)
        return self.expect("answer", id=self.last_question)

    def catch_up(self):
        """Takes in all that the server has sent so far, and returns the present tick."""
        self.send(type="ping", id=(number := secrets.randbits(30)))
        return self.expect("pong", id=number)["tick"]

    @property
    def entities(self):
        return {entity["name"]: entity for entity in self.mirror.slots.values()}

    def heard(self, event):
        return [each.get("text") for each in self.events if each["event"] == event]

    def count(self, type_):
        return sum(message["type"] == type_ for message in self.messages)

    def close(self):
        self.stream.close()
        self.socket.close()


def player(server, name, hello=None, **connecting):
    return Peer(server, **connecting).enter(name, **hello or {})


def spectator(server, **connecting):
    return Peer(server, **connecting).enter(role="spectator", key=server.spectator_key)


def host(server, token=None, **connecting):
    return Peer(server, **connecting).enter(role="host", key=server.host_key, token=token)
