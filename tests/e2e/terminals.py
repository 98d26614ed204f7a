"""Runs a program in a real pseudo-terminal, and reads its screen as a terminal would show it."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time

import pyte

PATIENCE = 60  # seconds; only a failing test waits this long

# As a terminal of this type sends them. It has colours, and needs nothing that pyte lacks.
TERM = "screen-256color"
UP, DOWN, RIGHT, LEFT = "\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD"
HOME, END, PAGE_UP, PAGE_DOWN = "\x1b[1~", "\x1b[4~", "\x1b[5~", "\x1b[6~"
F1, F2, F3 = "\x1bOP", "\x1bOQ", "\x1bOR"


def control(letter):
    return chr(ord(letter) - ord("@"))


class Screen(pyte.Screen):
    """Adds scrolling by a number of lines, which curses uses and pyte lacks."""

    def scroll(self, count, edge, step):
        self.save_cursor()
        self.cursor.y = (self.margins or (0, self.lines - 1))[edge]
        for _ in range(count or 1):
            step()
        self.restore_cursor()

    def scroll_up(self, count=1):
        self.scroll(count, 1, self.index)

    def scroll_down(self, count=1):
        self.scroll(count, 0, self.reverse_index)


class Stream(pyte.ByteStream):
    csi = {**pyte.ByteStream.csi, "S": "scroll_up", "T": "scroll_down"}


class Terminal:
    def __init__(self, *command, columns=80, rows=24, **environment):
        self.screen = Screen(columns, rows)
        self.stream = Stream(self.screen)
        self.output = b""
        self.master, self.slave = os.openpty()
        self.resize(columns, rows)
        self.first_modes = self.modes()
        self.process = subprocess.Popen(
            [*map(str, command)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**os.environ, "TERM": TERM, "NO_COLOR": "", "LINES": "", "COLUMNS": "", **environment},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if self.process.poll() is None:
                self.process.terminate()
                assert self.exit_status() == 0 or failure, self.output[-3000:].decode(errors="replace")
        finally:
            self.process.kill()
            os.close(self.master)
            os.close(self.slave)

    def modes(self):
        return termios.tcgetattr(self.slave)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def read(self, seconds):
        """Takes in what comes within that time, up to the first lull."""
        deadline = time.monotonic() + 0.2
        while select.select([self.master], [], [], seconds)[0]:
            chunk = os.read(self.master, 1 << 16)
            self.output += chunk
            self.stream.feed(chunk)
            seconds = 0.003
            if time.monotonic() > deadline:
                break

    @property
    def rows(self):
        lines = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(line[x].data for x in range(self.screen.columns)).rstrip() for line in lines]

    @property
    def text(self):
        return "\n".join(self.rows)

    def cells(self):
        screen = self.screen
        return [(x, y, screen.buffer[y][x]) for y in range(screen.lines) for x in range(screen.columns)]

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            ended = self.process.poll() is not None
            self.read(0.02)
            assert condition() or (not ended and time.monotonic() < deadline), "the screen is\n" + self.text
        return result

    def wait_for(self, *texts):
        self.wait_until(lambda: all(text in self.text for text in texts))

    def wait_for_no(self, text):
        self.wait_until(lambda: text not in self.text)

    def press(self, keys):
        os.write(self.master, keys.encode())

    def enter(self, line):
        self.press(line + "\r")

    def exit_status(self):
        self.wait_until(lambda: self.process.poll() is not None)
        self.read(0)
        return self.process.returncode
