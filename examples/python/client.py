#!/usr/bin/python3
"""A Troupe client that needs only msgpack and docs/protocol.md.

    client.py LINK NAME COMMAND...

Joins as NAME, carries out each command, and prints the events and then all that it perceives, as JSON.
"""

import hashlib
import json
import secrets
import socket
import ssl
import struct
import sys
from urllib.parse import parse_qsl, urlsplit

import msgpack

DIRECTIONS = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)]


def groups(flat, size):
    return zip(*[iter(flat)] * size, strict=True)


class Mirror:
    """The entities that the server shows us. A field that is unset is missing."""

    def __init__(self, schema):
        self.schema = schema
        self.slots = {}
        self.texts = []

    def decode(self, type_, value):
        if type_["base"] == "word":
            return self.schema["words"][value] if value else None
        if type_["base"] == "text":
            return self.texts[value - 1] if value else None
        return tuple(value) if type_["base"] == "position" and value else value

    def put(self, entity, field, value, key=None):
        cells = entity if field["shape"] == "single" else entity.setdefault(field["name"], {})
        key = field["name"] if field["shape"] == "single" else self.decode(field["key"], key)
        cells[key] = self.decode(field["type"], value)
        if not cells[key]:
            del cells[key]

    def enter(self, slot, id_, kind, name, _sight, *values):
        kind = self.schema["kinds"][kind]["name"]
        name = name if isinstance(name, str) else f"{kind}_{name}"
        entity = self.slots[slot] = {"id": slot if id_ is None else id_, "kind": kind, "name": name}
        for index, value in groups(values, 2):
            field = self.schema["fields"][index]
            if field["shape"] == "single":
                self.put(entity, field, value)
            else:
                for key, cell in (
                    groups(value, 2) if field["shape"] == "table" else ((m, True) for m in value)
                ):
                    self.put(entity, field, cell, key)

    def change(self, field, cells):
        slot = 0
        for gap, *key, value in groups(cells, 2 if field["shape"] == "single" else 3):
            slot += gap
            if field["shape"] == "single" and field["type"]["base"] == "int":
                value += self.slots[slot].get(field["name"], 0)
            self.put(self.slots[slot], field, value, *key)

    def apply(self, patch):
        self.texts, gone, entered, steps, columns = patch
        slot = 0
        for gap in gone:
            slot += gap
            del self.slots[slot]
        slot = 0
        for gap, *entity in entered:
            slot += gap
            self.enter(slot, *entity)
        slot = 0
        for step in steps:
            slot += step // 8
            (x, y), (dx, dy) = self.slots[slot]["pos"], DIRECTIONS[step % 8]
            self.slots[slot]["pos"] = (x + dx, y + dy)
        for index, cells in groups(columns, 2):
            self.change(self.schema["fields"][index], cells)


def open_socket(url, pin):
    connection = socket.create_connection((url.hostname, url.port), timeout=15)
    if url.scheme == "troupe":
        return connection
    context = ssl.create_default_context()
    if pin:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    connection = context.wrap_socket(connection, server_hostname=url.hostname)
    if pin and hashlib.sha256(connection.getpeercert(binary_form=True)).hexdigest() != pin:
        sys.exit("the server's certificate is not the one in the link")
    return connection


class Client:
    def __init__(self, link, name, on_event):
        url = urlsplit(link)
        query = dict(parse_qsl(url.query))
        self.on_event = on_event
        self.stream = open_socket(url, query.get("pin")).makefile("rwb")
        self.stream.write(b"\x89TRP")
        key = query.get("host") or query.get("key")
        self.send(type="hello", version=1, name=name, key=key, token=secrets.token_hex(16))
        self.last_command = self.wait_for("welcome")["last_command"]
        self.wait_for("snapshot")

    def send(self, **message):
        body = msgpack.packb(message)
        self.stream.write(struct.pack(">I", len(body)) + body)
        self.stream.flush()

    def receive(self):
        """Takes in one frame, and returns it unless it is a delta."""
        (size,) = struct.unpack(">I", self.stream.read(4))
        message = msgpack.unpackb(self.stream.read(size))
        if isinstance(message, list):
            _tick, events, *patches = message
            for patch in patches:
                self.mirror.apply(patch)
            for event in events:
                self.on_event(event)
            return {}
        if message["type"] == "error":
            sys.exit(message["message"])
        elif message["type"] == "ping":
            self.send(type="pong", id=message.get("id"))
        elif message["type"] == "schema":
            self.mirror = Mirror(message["schema"])
        elif message["type"] == "snapshot":
            self.mirror.slots.clear()
            for patch in message["patches"]:
                self.mirror.apply(patch)
        return message

    def wait_for(self, type_, **details):
        while not {"type": type_, **details}.items() <= (message := self.receive()).items():
            pass
        return message

    def command(self, text):
        self.last_command += 1
        self.send(type="command", id=self.last_command, text=text)
        return self.wait_for("ack", id=self.last_command)


def main(link, name, *commands):
    client = Client(link, name, lambda event: print(json.dumps(event)))
    for command in commands:
        print(json.dumps(client.command(command)))
    print(json.dumps({entity["name"]: entity for entity in client.mirror.slots.values()}))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
