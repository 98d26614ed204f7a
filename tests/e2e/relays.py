"""A connection to a server that a test can break."""

import contextlib
import socket
import threading


class Relay:
    """Passes connections from a port of its own on to the server's."""

    def __init__(self, server):
        self.server_port = server.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = server.url.replace(f":{server.port}", f":{self.listener.getsockname()[1]}")
        self.sockets = []
        self.refusing = False
        self.losing_answers = False
        self.to_server = self.from_server = b""
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while client := self.listener.accept()[0]:
                if self.refusing:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self.server_port))
                self.sockets += [client, server]
                threading.Thread(target=self.carry, args=(client, server, False), daemon=True).start()
                threading.Thread(target=self.carry, args=(server, client, True), daemon=True).start()

    def carry(self, source, sink, answers):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if answers:
                    self.from_server += data
                else:
                    self.to_server += data
                if not (answers and self.losing_answers):
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        """Breaks all connections, and refuses new ones until it is mended."""
        self.refusing = True
        while self.sockets:
            with contextlib.suppress(OSError), self.sockets.pop() as connection:
                connection.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.refusing = self.losing_answers = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
