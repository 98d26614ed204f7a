"""`serve --watch` follows the files that the world was loaded from, and no others."""

import json
import time
from pathlib import Path

from peers import host
from programs import write_world
from servers import serve

WORLD = "kinds: {guard: {fields: {hp: int}}}\nmap: {tiled: %s, walls: []}"


def save_map(path, **more):
    layers = [{"type": "objectgroup", "objects": [{"id": 1, "x": 4, "y": 4} | more]}]
    write_world(
        json.dumps({"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8, "layers": layers}), path
    )


def save_template(path, name):
    write_world(f"<template><object name='{name}' type='guard'/></template>", path)


def await_reload(server):
    assert server.next_line()["event"] == "reloaded"


def test_a_world_of_one_file_follows_its_map_and_all_that_this_names():
    save_map("maps/town.json", template="guard.tx")
    save_template("maps/guard.tx", "kay")
    with serve(write_world(WORLD % "maps/town.json"), "--watch") as server:
        boss = host(server)
        save_template("maps/guard.tx", "bors")
        await_reload(server)
        boss.until(lambda: "bors" in boss.entities)

        save_map("maps/town.json", template="new/guard.unusual")
        assert "no such file" in boss.until(lambda: boss.heard("warning"))[0]
        write_world(json.dumps({"object": {"name": "tor", "type": "guard"}}), "maps/new/guard.unusual")
        await_reload(server)
        boss.until(lambda: "tor" in boss.entities)

        guard = {"name": "guard", "useAs": ["object"], "members": [{"name": "hp", "value": 30}]}
        write_world(json.dumps({"propertyTypes": [guard]}), "game.tiled-project")
        await_reload(server)
        boss.until(lambda: boss.entities.get("tor", {}).get("hp") == 30)


def test_a_file_that_the_world_does_not_read_is_not_watched():
    """Each reload of a broken world warns anew, which shows every one."""
    save_map("w/old.tmj")
    save_map("w/new.tmj")
    write_world(WORLD % "old.tmj", "w/world.yaml")
    with serve(Path("w"), "--watch") as server:
        boss = host(server)
        write_world(WORLD % "new.tmj" + "\nentities: {kay: {kind: gaurd}}", "w/world.yaml")
        boss.until(lambda: boss.heard("warning"))
        for unread in ["old.tmj", "sketch.png", "notes.ron", "#world.yaml", ".git/a.yaml"]:
            write_world("changed", f"w/{unread}")
        time.sleep(0.7)
        boss.catch_up()
        assert len(boss.heard("warning")) == 1
        save_map("w/new.tmj", x=5)
        boss.until(lambda: len(boss.heard("warning")) == 2)
