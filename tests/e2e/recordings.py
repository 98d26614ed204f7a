"""Makes recordings, and looks inside them."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from programs import TROUPE, WORLDS, json_lines, troupe

TOWER = WORLDS / "tower"
# Root may read and write any file, unless it gives that up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
VISIT = """\
0 ann join
0 ann go to security
1 ann juggle
5 host set red_card.at = none
30 ann go to lobby
60 ann say hello there
500 host set red_card.at = office
"""


def record(world, ticks, script="", *options, db="test.db"):
    """Runs a world into a file, and returns the events that `run` printed."""
    Path("script.txt").write_text(script)
    arguments = ["run", world, "--ticks", ticks, "--script", "script.txt", "--db", db, "--json"]
    return json_lines(troupe(*arguments, *options).stdout)


def answer(*arguments, status=0):
    return json.loads(troupe(*arguments, "--json", status=status).stdout)


def replayed(*options, db="test.db"):
    return json_lines(troupe("replay", db, "--json", *options).stdout)


def entities_at(tick, *options, db="test.db"):
    return answer("replay", db, "--at", tick, "--dump", "-", *options)["entities"]


def sessions(db="test.db"):
    return json_lines(troupe("sessions", db, "--json").stdout)


def sql(statement, *arguments, db="test.db"):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(statement, arguments).fetchall()


def bound_by_permissions(*arguments, status=0):
    done = subprocess.run(
        [*UNPRIVILEGED, TROUPE, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == status, done.stderr
    return done


def ticking_world(rule="every: 1s, effects: n += 1", npcs=100):
    """NPCs under one rule, and a hall in which players can dig."""
    return f"""
world: {{player: {{kind: visitor, at: hall}}}}
kinds: {{room: {{}}, visitor: {{fields: {{coins: int}}}}, npc: {{fields: {{n: int}}}}}}
entities: {{hall: {{kind: room}}, ada: {{kind: npc}}, npc: {{kind: npc, count: {npcs - 1}}}}}
actions: {{dig: {{by: visitor, verbs: [dig], effects: coins += 1}}}}
rules: {{beat: {{for: npc, {rule}}}}}
"""
