"""Solves the harbour's mystery from what a player is told, and from nothing else.

A session is the same whenever it is run, so the detective plays on by running a longer script.
"""

import re
from pathlib import Path

from programs import WORLDS, json_lines, troupe

HARBOUR = WORLDS / "harbour"
DAY = 12000
TICKS = {"wait": 700, "look": 5, "haul": 200}  # about the longest that a command takes
GARMENTS = "red coat, blue coat, green coat, woollen cap, straw hat, top hat, clogs, squeaky boots"


def visit(name, *questions):
    return [f"find {name}", f"talk to {name}", *(f"choose {words}" for words in (*questions, "good day"))]


class Detective:
    def __init__(self, seed):
        self.seed = seed
        self.commands = ["join"]
        self.heard = []
        self.tick = 0
        self.wearers = {}
        self.journal = []
        self.interviews = 0

    def do(self, *commands):
        """Gives what the player has read since the last time, as one text."""
        self.commands += commands
        self.interviews += sum(command.startswith("talk") for command in commands)
        script = "".join(f"0 ann {command}\n" for command in [*self.commands, "journal"])
        Path("script.txt").write_text(script)
        told = self.hear(self.tick + sum(TICKS.get(command.split()[0], 90) for command in commands) + 100)
        lines = [e["text"] for e in told if e["event"] in ("say", "tell")]
        self.journal = [line for line in lines if re.match(r"(.+ told you|You remember)\b.*(:|yet)", line)]
        spoken = [line for line in lines if line not in self.journal]
        news, self.heard, self.tick = spoken[len(self.heard) :], spoken, told[-1]["tick"]
        return "\n".join(news)

    def hear(self, ticks):
        """The events that reach the player, in a run that is long enough for the whole script."""
        arguments = ["--seed", self.seed, "--script", "script.txt", "--ticks", ticks, "--threads", 1]
        events = json_lines(troupe("run", HARBOUR, *arguments, "--json").stdout)
        acks = [e for e in events if e["event"] == "ack" and e["command"] == "journal"]
        assert acks or ticks < DAY, f"the script is stuck: {self.commands}"
        if not acks:
            return self.hear(ticks + 1000)
        return [e for e in events if "ann" in e.get("listeners", []) and e["tick"] <= acks[0]["tick"]]

    def recall(self, pattern):
        return re.findall(pattern, "\n".join(self.journal))

    def clues(self):
        return set(self.recall(r"the thief wore (.+)"))

    def suspects(self):
        everyone = set().union(*self.wearers.values())
        return sorted(everyone.intersection(*(self.wearers[garment] for garment in self.clues())))

    def read_the_ledger(self):
        text = self.do("wait 35", "go to shop", *(f"look up {garment}" for garment in GARMENTS.split(", ")))
        for garment, names in re.findall(r"she sold (.+) to (.+)\.", text):
            self.wearers[garment] = set(re.split(r", | and ", names))

    def question_witnesses(self):
        """Follows leads until two clues differ, or a round brings no new lead."""
        asked = set()
        names = self.suspects()[::9]
        while names and len(self.clues()) < 2:
            asked |= set(names)
            self.do(*(command for name in names for command in visit(name, "notice", "saying", "saying")))
            leads = set(self.recall(r": (\w+) was up last night"))
            sulking = (leads & set(names)) - set(self.recall(r"(\w+) told you: the thief"))
            if sulking:
                bribes = (
                    ["haul crates", "buy bun", *visit(name, "bun", "notice")] for name in sorted(sulking)
                )
                self.do(*(command for bribe in bribes for command in bribe))
            names = sorted(leads - asked)[:3]

    def search_the_barrels(self):
        self.do(*(f"search {barrel} barrel" for barrel in ("pickle", "tar", "rain", "salt")))

    def trace_the_rumour(self):
        ((teller, _),) = self.recall(r"(\w+) told you: (\w+) stole the Silver Herring")
        while source := re.search(r"what (\w+) told me", self.do(*visit(teller, "fit my clues"))):
            teller = source[1]
        if len(self.suspects()) > 1:
            self.do(*visit(teller, "fit my clues"))

    def solve(self):
        """Gives the name that it accused, and what it was told then."""
        self.read_the_ledger()
        self.question_witnesses()
        if not any("coat" in garment for garment in self.clues()):
            self.search_the_barrels()
        if len(self.suspects()) > 1:
            self.trace_the_rumour()
        (thief,) = self.suspects()
        return thief, self.do(f"accuse {thief}", "wait 8")
