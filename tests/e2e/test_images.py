"""The look `image` and a map's art, as a client gets them."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from peers import host, player, request, spectator
from programs import ROOT, run, troupe, write_world
from servers import Server, serve

YARD = ROOT / "tests/tiled/yard"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><!-- %s --></svg>'


def address(path, tile=None):
    part = "" if tile is None else f"#xywh={16 * tile},0,16,16"
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16] + part


def images(peer):
    return {name: entity.get("~image") for name, entity in peer.entities.items() if entity.get("~image")}


def art_of(server, peer):
    [schema] = [message["schema"] for message in peer.messages if message["type"] == "schema"]
    return server.get(f"/image/{schema['map']['art']}")


def edited_yard(change):
    shutil.copytree(YARD, "yard", dirs_exist_ok=True)
    tiled = json.loads(Path("yard/yard.tmj").read_text())
    change(tiled["layers"])
    Path("yard/yard.tmj").write_text(json.dumps(tiled))
    return Path("yard")


def test_a_player_gets_addresses_of_what_they_see_and_no_path():
    sheet = YARD / "tiles.svg"
    with serve(YARD) as server:
        ann = player(server, "ann")
        assert images(ann) == {
            "ann": address(sheet, 6),
            "chest_1": address(sheet, 2),
            "chest_2": address(sheet, 2),
        }
        ann.command("open chest 1")
        assert images(ann)["chest_1"] == address(sheet, 7)
        assert server.get(f"/image/{address(sheet)}") == sheet.read_bytes()
        for secret in (".svg", address(YARD / "ghost.svg"), "xywh=48", "xywh=64"):
            assert secret.encode() not in ann.received + art_of(server, ann)
        assert images(host(server))["boo"] == address(YARD / "ghost.svg")
        for path in ("/image/ghost.svg", f"/image/{address(YARD / 'world.yaml')}"):
            assert request(server, path)[0] == 404


def test_the_art_is_the_same_without_the_secrets():
    def take_secrets_away(layers):
        layers[0]["data"] = [1 if gid == 5 else gid for gid in layers[0]["data"]]
        del layers[2]

    def picture(world):
        with serve(world, "--no-record") as server:
            return art_of(server, spectator(server))

    assert picture(YARD) == picture(edited_yard(take_secrets_away))


def test_a_replay_serves_images_that_are_gone_from_the_disk():
    shutil.copytree(YARD, "yard")
    run(Path("yard"), 60, "0 ann join\n0 ann open chest 1", "--db", "yard.db")
    shutil.rmtree("yard")
    troupe("replay", "yard.db", "--verify")
    with Server("replay", "yard.db", "--serve") as server:
        watcher = host(server)
        watcher.command("seek 60")
        assert images(watcher)["chest_1"] == address(YARD / "tiles.svg", 7)
        assert json.loads(art_of(server, watcher))["tile"] == [16, 16]
        status, headers, _ = request(server, f"/image/{address(YARD / 'tiles.svg')}")
        assert (status, headers["content-type"]) == (200, "image/svg+xml")


def test_an_edited_image_is_sent_after_a_reload():
    picture = write_world(SVG % "old", "a.svg")
    with serve("kinds: {cat: {image: a.svg}}\nentities: {tom: {kind: cat}}") as server:
        boss = host(server)
        picture.write_text(SVG % "new")
        boss.command("reload")
        assert images(boss) == {"tom": address(picture)}


def test_a_worlds_own_field_called_image_wins():
    write_world(SVG % "", "a.svg")
    world = """
kinds: {cat: {image: a.svg}, idol: {fields: {image: "set of [good, bad]"}}}
entities: {tom: {kind: cat}, star: {kind: idol, image: [good]}}
rules: {scandal: {for: idol, when: good in image, effects: image += bad}}
"""
    assert run(world, 1).entities["star"]["image"] == ["good", "bad"]
    with serve(world) as server:
        assert images(spectator(server)) == {"tom": address("a.svg")}


def test_a_tiled_map_leaves_the_name_image_to_the_world():
    world = edited_yard(lambda layers: layers.pop(1))
    (world / "world.yaml").write_text("""
map: {tiled: yard.tmj}
kinds: {statue: {}, monk: {fields: {adores: statue}}}
entities: {image: {kind: statue}, bo: {kind: monk}}
rules: {pray: {for: monk, when: adores = none, effects: adores = image}}
""")
    assert run(world, 1).entities["bo"]["adores"] == "image"


@pytest.mark.parametrize(
    ("image", "status", "message"),
    [
        ("lost.png", 0, "1:22: warning: the image `lost.png` is not drawn: there is no such file"),
        ("../a.svg", 0, "it is outside the world's folder"),
        ("world.yaml", 0, "it is not PNG, JPEG, GIF, WebP or SVG"),
        ('"a.svg#xywh=0,0,0,8"', 2, "FILE#xywh=X,Y,WIDTH,HEIGHT"),
        ("[a.svg]", 2, "the path of one file"),
    ],
)
def test_an_image_that_cannot_be_drawn_is_reported(image, status, message):
    world = write_world(f"kinds: {{cat: {{image: {image}}}}}")
    assert message in troupe("check", world, status=status).stderr
