"""`troupe translate`, and worlds that read its files."""

import random
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from programs import ROOT, WORLDS, json_lines, run, troupe, write_world
from servers import Server
from translate.storage import xliff

INN = """
world:
  title: The Inn
  player: {kind: guest, at: taproom, skills: [cook, ride]}
  fields: {weather: [sunny, rainy]}
kinds:
  room: {}
  stool: {}
  guest:
    fields:
      coins: {type: int, start: 1}
      motto: {type: text, start: None yet}
      posture: [standing, seated]
      skills: set of [cook, ride]
      awake: {type: bool, start: true}
    derived: {temper: '"calm" if awake else "asleep"'}
entities:
  taproom: {kind: room, title: the taproom, description: Low beams & <smoke>., aliases: [bar]}
  olga: {kind: guest, at: taproom}
  regular: {kind: guest, count: 2, at: taproom}
  stool: {kind: stool, count: 2, at: taproom}
actions:
  swear:
    by: guest
    verbs: [swear, take an oath]
    needs: [{check: coins > 0, else: You are broke.}]
    effects: ['motto = "Onward, $self"', coins -= 1]
    tell_self: It is $world.weather. You are $temper, can do $skills, and cry $motto.
  pose: {by: guest, with: {how: [standing, seated]}, verbs: [be $how], effects: posture = how}
dialogue:
  greet:
    for: olga
    on: talk
    lines:
      - Welcome, $other.
      - text: [Cold out., Wet out.]
      - What will it be?
    choices:
      ale: {text: An ale.}
"""
VISIT = "swear\nswear\nlook\ninventory\nexamine olga\nhelp\ntalk to olga\nchoose ale\n"


def units(path="inn/de.xlf"):
    return {unit.xmlelement.get("id"): unit for unit in xliff.xlifffile.parsefile(str(path)).units}


def fill(targets, path="inn/de.xlf"):
    """Translates with the Translate Toolkit. `targets` is a map by source, or a function."""
    store = xliff.xlifffile.parsefile(str(path))
    for unit in store.units:
        target = targets(unit) if callable(targets) else targets.get(unit.source)
        if target:
            unit.target = target
            unit.markfuzzy(False)
    store.savefile(str(path))


def cyrillic(unit):
    """Leaves no Latin letter but in placeholders, and makes each text longer."""

    def shift(word):
        letters = "".join(
            chr(0x430 + ord(letter.lower()) - ord("a")) for letter in word[0] if letter.isalpha()
        )
        return word[0] if word[0][0] == "$" else letters + "я"

    return re.sub(r"\$\([^)]*\)|\$[\w.]+|[A-Za-z]+", shift, unit.source)


def inn(targets=None, text=INN):
    write_world(text, "inn/world.yaml")
    troupe("translate", "inn", "de")
    fill(targets or {})
    return Path("inn")


def edit(old, new, path="inn/world.yaml"):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def checked(world="inn", status=0):
    *findings, summary = json_lines(troupe("check", world, "--json", status=status).stdout)
    return [finding["message"] for finding in findings], summary


def read_by_player(world, commands, language="de", ticks=400):
    script = f"0 ann join {language}\n" + "".join(f"0 ann {line}\n" for line in commands.splitlines())
    texts = []
    for event in run(world, ticks, script, "--lang", language).events:
        texts += [event[key] for key in ("text", "error") if key in event]
        texts += [choice["text"] for choice in event.get("choices", [])]
    return texts


def test_nothing_that_a_player_reads_escapes():
    world = inn()
    count = sum(not unit.source.startswith("(other names") for unit in units().values())
    assert checked()[1]["untranslated"] == {"de": count}
    fill(cyrillic)
    assert checked()[0] == []
    assert checked()[1]["untranslated"] == {"de": 0}
    texts = read_by_player(world, VISIT + "wait 0\nexamine 7\n9\nbye\nbye\nsay")
    assert len(texts) > 15
    assert set(re.findall("[A-Za-z]+", " ".join(texts))) == {"ann"}


def test_a_unit_has_its_speaker_and_its_place():
    inn()
    unit = units()["dialogue/greet/lines/2.2"]
    assert (unit.source, unit.getnotes("developer")) == ("Wet out.", "Said by olga.")
    line = INN.split("\n").index("      - text: [Cold out., Wet out.]") + 1
    assert [part.text for part in unit.xmlelement.findall(".//{*}context")] == ["world.yaml", str(line)]
    assert units()["entities/taproom/description"].source == "Low beams & <smoke>."


def test_players_type_what_they_read():
    names = {"regular": "Stammgast", "stool": "Hocker", "seated": "sitzend", "bar": "Theke\nTresen"}
    world = inn(names | {"be $how": "sei $how\nbleib $how", "examine": "untersuche", "me": "mich"})
    commands = (
        "bleib sitzend\nuntersuche Stammgast 2\nuntersuche Hocker 1\nuntersuche Tresen\nuntersuche mich"
    )
    texts = " ".join(read_by_player(world, commands))
    for expected in ("is Stammgast 2.", "is Hocker 1.", "the taproom.", "You are ann.", "posture: sitzend"):
        assert expected in texts


def test_a_false_friend_changes_the_meaning_of_no_command():
    commands = "examine tap\nbe seat\ninventory"
    before = read_by_player(inn(), commands, "en")
    assert read_by_player(inn({"olga": "Tap", "standing": "seat"}), commands, "en") == before


@pytest.mark.parametrize("name", ["factory", "tower", "village"])
def test_a_translation_changes_no_state_and_no_order_of_events(name):
    world = shutil.copytree(WORLDS / name, Path(name))
    script = (world / "walkthrough.txt").read_text().rsplit("\n", 2)[0] if name == "factory" else "0 ann join"
    before = run(world, 1500, script)
    troupe("translate", world, "ru")
    fill(cyrillic, world / "ru.xlf")
    assert checked(world)[1]["untranslated"]["ru"] == 0
    after = run(world, 1500, script)
    for entity in after.entities.values():  # an alias that only Russian has is empty in English
        entity["aliases"] = [alias for alias in entity["aliases"] if alias]
    assert after == before


def test_an_update_with_nothing_new_changes_nothing():
    inn(cyrillic)
    troupe("translate", "inn", "de")
    first = Path("inn/de.xlf").read_bytes()
    (summary,) = json_lines(troupe("translate", "inn", "de", "--json").stdout)
    assert Path("inn/de.xlf").read_bytes() == first
    assert (summary["untranslated"], summary["to_review"], summary["texts"]) == (0, 0, len(units()))


def test_a_reworded_text_keeps_its_translation_until_it_is_reviewed():
    world = inn({"Welcome, $other.": "Willkommen, $other.", "What will it be?": "Was darf es sein?"})
    store = xliff.xlifffile.parsefile("inn/de.xlf")
    store.findunit("What will it be?").addnote("Siezen?", origin="translator")
    store.savefile("inn/de.xlf")
    edit("      - What will it be?", "      - Mind the step.\n      - What will it be, then?")
    for _ in range(2):
        assert checked()[1]["to_review"] == {"de": 1}
        assert read_by_player(world, "talk to olga")[2:4] == ["Mind the step.", "Was darf es sein?"]
        troupe("translate", "inn", "de")
    unit = units()["dialogue/greet/lines/4"]
    assert (unit.target, unit.isfuzzy(), unit.getnotes("translator")) == (
        "Was darf es sein?",
        True,
        "Siezen?",
    )
    assert [old.source for old in unit.getalttrans()] == ["What will it be?"]
    fill({"What will it be, then?": "Was darf es denn sein?"})
    assert checked()[1]["to_review"] == {}


def test_a_translation_follows_its_line_through_random_edits():
    chance = random.Random(1)
    lines = [f"Line {number} of the story." for number in range(12)]

    def write(name):
        text = f"kinds: {{bard: {{}}}}\ndialogue: {{{name}: {{for: bard, every: 1s, lines: {lines}}}}}"
        write_world(text, "inn/world.yaml")
        troupe("translate", "inn", "de")

    write("tale")
    fill(lambda unit: unit.source.replace("Line", "Zeile") if "Line" in unit.source else None)
    removed = []
    for step in range(15):
        removed.append(lines.pop(chance.randrange(len(lines))))
        write(f"tale{step // 4}")
        lines.insert(chance.randrange(len(lines)), removed.pop(0) if step % 2 else f"New {step}.")
        write(f"tale{step // 4}")
        lines.insert(chance.randrange(len(lines)), lines.pop())
        write(f"tale{step // 4}")
        for id, unit in units().items():
            if id.startswith("dialogue/"):
                expected = unit.source.replace("Line", "Zeile") if "Line" in unit.source else ""
                assert (unit.target or "") == expected


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("Welcome, $other.", "Willkommen.", "lacks `$other`, which the original has"),
        ("An ale.", "Ein Bier, $self.", "has `$self`, which the original does not"),
        ("Welcome, $other.", "Willkommen, $andere.", "unknown name `andere`"),
        ("Onward, $self", "Vorwärts", "in inn/de.xlf:"),
        ("be $how", "sitz", "does not name the same parameters"),
        ("You see $what.", "Du siehst etwas.", "must have `$what`"),
    ],
)
def test_other_placeholders_are_refused_unless_the_translation_awaits_review(source, target, message):
    world = inn({source: target})
    (error,) = checked(status=2)[0]
    assert message in error
    edit('state="translated"', 'state="needs-review-translation"', "inn/de.xlf")
    Path("inn/de.xlf").write_text(Path("inn/de.xlf").read_text().replace(' approved="yes"', ""))
    assert checked()[1]["to_review"] == {"de": 1}
    visit = "be seated\n" + VISIT.replace("help\n", "")
    assert read_by_player(world, visit) == read_by_player(world, visit, "en")


def test_a_translation_in_yaml_is_copied_and_the_translator_has_the_last_word():
    world = shutil.copytree(WORLDS / "factory", Path("inn"))
    troupe("translate", world, "de")
    assert checked()[0] == []
    assert units()["world/title"].target == "Kaltstart"
    assert not units()["dialogue/tier1.discover_iron_ingot/lines/1"].istranslatable()
    fill({"Power is back. I do not know where I am.": "Strom!"})
    (warning,) = checked()[0]
    assert "has another translation of this, which is used" in warning
    assert read_by_player(world, "", ticks=5) == ["Strom!"]


def through_po():
    subprocess.run(["xliff2po", "--progress=none", "inn/de.xlf", "de.po"], check=True)
    subprocess.run(["po2xliff", "--progress=none", "de.po", "inn/de.xlf"], check=True)


def resaved(change):
    return lambda: Path("inn/de.xlf").write_bytes(change(Path("inn/de.xlf").read_text()))


@pytest.mark.parametrize(
    "save",
    [
        through_po,
        lambda: ET.parse("inn/de.xlf").write("inn/de.xlf"),
        lambda: Path("inn/de.xlf").rename("inn/texts.xlf"),
        resaved(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        resaved(lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16")),
        resaved(lambda text: text.replace('target-language="de"', 'target-language="de-DE"').encode()),
        resaved(
            lambda text: re.sub(r"(<target[^>]*>)([^<]+)", r'\1<mrk mtype="seg">\2</mrk>', text).encode()
        ),
    ],
    ids=["po", "prefixes", "renamed", "windows", "utf-16", "region", "segments"],
)
def test_a_file_reads_the_same_however_a_tool_saves_it(save):
    world = inn(cyrillic)
    before = read_by_player(world, VISIT)
    save()
    assert read_by_player(world, VISIT) == before
    assert checked()[1]["untranslated"] == {"de": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "de.xlf:1:1: this is not valid XML"),
        ("<xliff>\n<file></xliff>", "de.xlf:2:9: this is not valid XML"),
        ("<html/>", "this is not XLIFF"),
        ('<xliff version="2.0"/>', "save it as XLIFF 1.2"),
        ('<!DOCTYPE xliff [<!ENTITY a "b">]><xliff/>', "declarations"),
        ("<xliff>" + "<group>" * 70, "limit of 64 levels"),
        ('<xliff><file target-language="de"/><file target-language="fr"/></xliff>', "a file of its own"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(text, message):
    inn()
    Path("inn/de.xlf").write_text(text)
    assert message in troupe("translate", "inn", "de", status=2).stderr
    assert Path("inn/de.xlf").read_text() == text


def test_languages_that_cannot_be_are_refused():
    inn()
    assert "is not a language tag" in troupe("translate", "inn", "../de", status=2).stderr
    assert "is written in `en`" in troupe("translate", "inn", "en", status=2).stderr
    shutil.copy("inn/de.xlf", "inn/fr.xlf")
    assert "are both for `de`" in troupe("check", "inn", status=2).stderr


def test_worlds_of_one_file_share_a_folder():
    one, other = write_world(INN, "one.yaml"), write_world(INN, "other.yaml")
    troupe("translate", one, "de")
    fill({"You are broke.": "Pleite."}, "de.xlf")
    assert "Pleite." in read_by_player(one, "swear\nswear")
    assert checked(other)[1]["untranslated"] == {}
    assert "of another world" in troupe("translate", other, "de", status=2).stderr


def test_a_recording_keeps_its_translations_and_a_resumed_one_gets_new_ones():
    inn({"sunny": "sonnig"})
    Path("s.txt").write_text("0 ann join de\n0 ann swear\n")
    troupe("run", "inn", "--ticks", 9, "--script", "s.txt", "--db", "s.db")
    troupe("replay", "s.db", "--verify")
    fill({"olga": "Olga die Wirtin", "the taproom": "die Stube"})
    with Server("serve", "inn", "--resume", "--db", "s.db") as server:
        seen = troupe("play", server.url, "--name", "bob", "--lang", "de", stdin="look")
    assert "die Stube" in seen.stdout
    assert "Olga die Wirtin" in seen.stdout


def test_a_first_language_other_than_english_has_phrases_to_translate():
    world = write_world(
        "world: {languages: [de, en], player: {kind: gast}}\nkinds: {gast: {}}", "w/w.yaml"
    ).parent
    assert checked(world)[1]["untranslated"]["de"] > 100
    troupe("translate", world, "de")
    fill({"You carry nothing.": "Du trägst nichts."}, "w/de.xlf")
    assert read_by_player(world, "inventory") == ["Du trägst nichts."]
    assert read_by_player(world, "inventory", "en") == ["You carry nothing."]


YARN = """title: Hub
for: olga
on: talk
---
<<declare $visits = 21>>
<<declare $gender = "f">>
Olga: [b]Welcome[/b], {$motto}! #line:welcome
You came [plural value={$visits} one="once" other="% times" /].
Olga: You are [select value={$posture} standing="up" seated="down" /] and {$posture}.
-> An [i]ale[/i].
    <<troupe other.motto = "Cheers">>
    Olga: {$motto}.
-> Wine. <<if $gender == "m">>
===
"""
IN_RUSSIAN = {
    "Olga: [b]Welcome[/b], {$motto}!": 'Ольга: {$motto}, [b]привет[/b] [select value={$gender} f="ей" /]!',
    'You came [plural value={$visits} one="once" other="% times" /].': (
        'Итого: [plural value={$visits} one="% раз" other="% раза" /].'
    ),
    'Olga: You are [select value={$posture} standing="up" seated="down" /] and {$posture}.': (
        '[select value={$posture} standing="Наверху" seated="Внизу" /], { $posture }.'
    ),
    "An [i]ale[/i].": "[i]Эль[/i].",
    "Wine.": "Вино.",
    "Cheers": "Ура",
    "None yet": "Никто",
    "standing": "стоя",
}


def yarn_inn(targets):
    write_world(INN.split("dialogue:")[0], "inn/world.yaml")
    write_world(YARN, "inn/hub.yarn")
    troupe("translate", "inn", "ru")
    fill(targets, "inn/ru.xlf")
    return Path("inn")


def test_yarn_goes_through_xliff_with_its_markup():
    script = "0 ann join\n0 ann talk to olga\n0 ann choose 1"
    before = run(yarn_inn({}), 300, script)
    assert "You came 21 times." in read_by_player(Path("inn"), "talk to olga", "ru")
    world = yarn_inn(IN_RUSSIAN)
    assert units("inn/ru.xlf")["line:welcome"].getnotes("developer") == "Said by Olga, in Hub."
    assert run(world, 300, script) == before
    result = run(world, 300, script, "--lang", "ru")
    lines = result.find("say")
    assert [(line.get("name"), line["text"]) for line in lines] == [
        ("Ольга", "Никто, привет ей!"),
        (None, "Итого: 21 раз."),
        ("Olga", "Наверху, стоя."),
        ("Olga", "Ура."),
    ]
    assert [(mark["name"], mark["range"]) for mark in lines[0]["markup"]] == [("b", [7, 13])]
    offer = result.find("choices")[0]
    assert (offer["choices"][0]["text"], offer["choices"][0]["markup"][0]["range"]) == ("Эль.", [0, 3])
    assert offer["unavailable"][0]["text"] == "Вино."


def test_a_yarn_translation_keeps_its_expressions_and_follows_an_edit():
    yarn_inn({"Olga: {$motto}.": "Ольга: {$visits}."})
    assert checked(status=2)[0] == ["this translation has `{$visits}`, which the original does not"]
    Path("inn/ru.xlf").unlink()
    world = yarn_inn(IN_RUSSIAN)
    edit("-> An [i]ale[/i].", "Well?\n-> A [i]small ale[/i].", "inn/hub.yarn")
    edit("Welcome[/b], {$motto}!", "Welcome[/b]!", "inn/hub.yarn")
    assert checked()[1]["to_review"] == {"ru": 2}
    texts = read_by_player(world, "talk to olga", "ru")
    assert (texts[0], *texts[3:5]) == ("Welcome!", "Well?", "Эль.")


LABELS = """
world: {player: {kind: crate}}
kinds:
  crate:
    fields:
      label: {type: text, start: FRAGILE, label: sticker}
      weight: {type: [{light: {label: easy to lift}}, heavy], label: weight}
      shade: {type: [light, dark], label: shade}
      serial: {type: int, start: 7}
      tag: {label: int}
actions:
  light: {by: crate, label: set fire, with: {w: [light, heavy]}, verbs: [make $w], tell_self: $w and $label}
"""


def test_yarn_compares_a_word_by_its_name_whatever_its_label():
    script = 'title: A\nfor: crate\non: join\n---\n<<if $weight == "light">>\n{$weight}\n<<endif>>\n===\n'
    write_world(script, "w/a.yarn")
    assert read_by_player(write_world(LABELS, "w/w.yaml").parent, "", "en") == ["easy to lift"]


def test_a_label_belongs_to_its_list_and_hides_the_unlabelled():
    assert read_by_player(write_world(LABELS), "inventory\nmake easy", "en") == [
        "sticker: FRAGILE; weight: easy to lift; shade: light",
        "easy to lift and FRAGILE",
    ]


def said(text, language="en", n=0, fields=""):
    world = f"""
world: {{languages: [en, ru, ja], player: {{kind: cat, n: {n}}}}}
kinds: {{cat: {{fields: {{n: number, mood: [glad, sad]{fields}}}}}}}
actions: {{mew: {{by: cat, verbs: [mew], tell_self: {text}}}}}
"""
    return read_by_player(write_world(world), "mew", language, 3)[0]


def test_plurals_follow_the_language_that_the_text_is_written_in():
    english = """'$plural(n, 0: "no", one: "a", other: "$n") mice'"""
    both = (
        f"""{{en: {english}, ru: '$n $plural(n, one: "мышь", few: "мыши", many: "мышей", other: "мыши?")'}}"""
    )
    assert [said(both, "en", n) for n in (0, 1, 1.5, 21)] == ["no mice", "a mice", "1.5 mice", "21 mice"]
    assert [said(both, "ru", n) for n in (21, 3, 11, 1.5)] == ["21 мышь", "3 мыши", "11 мышей", "1.5 мыши?"]
    assert said(english, "ru", 21) == "21 mice"
    assert said("""'$n$ordinal(n, one: "st", two: "nd", few: "rd", other: "th")'""", n=112) == "112th"


def test_select_nests_and_gives_way_to_a_field_of_its_name():
    assert (
        said("""'$select(mood, sad: "no", glad: "$select(n > 0, true: ''x'', false: ''$self'')")!'""")
        == "ann!"
    )
    assert said("$select(s)", fields=", select: int") == "0(s)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('$plural(n, one: "a")', "needs `other"),
        ('$plural(n, once: "a", other: "b")', "`once` is not a number, or `zero`"),
        ('$plural(n, one: "a", one: "b", other: "c")', "`one` is given twice"),
        ('$plural(mood, other: "b")', "`mood` is"),
        ('$select(mood, gald: "a", other: "b")', "glad"),
        ("$select(mood, glad: a)", "expected text in quotes"),
        ("$select(mood", "expected `,`"),
        ('$({fr: "a"})', "`fr` is not one of the world's `languages`"),
    ],
)
def test_mistakes_in_a_selection_are_named(text, message):
    kinds = "kinds: {cat: {fields: {n: int, mood: [glad, sad]}}}"
    world = write_world(f"{kinds}\nactions: {{mew: {{by: cat, tell: '{text}'}}}}")
    assert message in troupe("check", world, status=2).stderr


JAPANESE = """
world:
  languages: [ja]
  player: {kind: person, at: room}
  phrases: {examine: $(what)を調べる, comma: 、, and: と}
kinds: {room: {}, person: {}, item: {}}
entities:
  room: {kind: room, title: 部屋}
  key: {kind: item, title: 古い鍵, at: room}
  carrot: {kind: item, title: にんじん, at: room}
  crab: {kind: person, title: かに, at: room}
actions:
  take: {by: person, with: {thing: item}, verbs: [$(thing)を取る, 拿$thing], tell_self: 取 $thing}
  give: {by: person, with: {to: person, thing: item}, verbs: [$toに$thingをあげる], tell_self: $to $thing}
"""


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("鍵を取る", "取 古い鍵"),
        ("古い鍵 を 取る。", "取 古い鍵"),
        ("拿鍵", "取 古い鍵"),
        ("かににんじんをあげる", "かに にんじん"),
        ("かににんじんを", "I don't understand"),
        ("かにににんじんをあげる", "かに にんじん"),
        ("剣を取る", 'You see no "剣" here.'),
        ("鍵を調べる", "This is 古い鍵."),
        ("に" * 600, "I don't understand"),
    ],
)
def test_a_verb_need_not_have_spaces(typed, told):
    (text,) = read_by_player(write_world(JAPANESE), typed, "ja", 3)
    assert text.startswith(told)


def test_lists_and_suggestions_have_no_spaces_where_the_language_has_none():
    texts = " ".join(read_by_player(write_world(JAPANESE), "look", "ja", 3))
    assert "古い鍵、にんじんとかに" in texts
    assert "古い鍵を取る、にんじんを取る" in texts


def test_all_that_a_client_looks_up_is_a_phrase():
    inn()
    phrases = {id.split("/")[1]: unit.source for id, unit in units().items() if id.startswith("phrases/")}
    assert len(set(phrases.values())) == len(phrases)
    code = "".join(
        path.read_text() for path in [*ROOT.glob("client/term/**/*.c"), *ROOT.glob("client/web/src/**/*.ts")]
    )
    used = re.findall(r'(?:phrase|app_tell|add_count|add_hint)\((?:[\w&>.-]+,\s+)*"([^"]+)"', code)
    assert len(used) > 50
    assert set(used) - set(phrases.values()) == set()
