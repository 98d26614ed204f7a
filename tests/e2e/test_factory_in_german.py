"""A German player of the factory reads no English. The viewer's tests do the same in the browser."""

from german import german_words, other_words
from programs import CLIENT, WORLDS, json_lines, run, troupe
from servers import serve
from terminals import F1, Terminal

FACTORY = WORLDS / "factory"


def test_check_finds_nothing_untranslated():
    (summary,) = json_lines(troupe("check", FACTORY, "--json").stdout)
    assert summary["untranslated"] == {"de": 0}


def test_the_whole_walkthrough_is_told_in_german():
    script = (FACTORY / "walkthrough.txt").read_text().replace("ann join", "ann join de")
    events = run(FACTORY, 12000, script, "--lang", "de").events
    texts = [part["text"] for e in events for part in (e, *e.get("choices", [])) if "text" in part]
    assert "Ende." in texts
    assert other_words(" ".join(texts), german_words()) == set()


def test_the_terminal_shows_no_english():
    german = german_words()
    with (
        serve(FACTORY) as server,
        Terminal(CLIENT, server.url, "--name", "ann", "--lang", "de", columns=150, rows=50) as ann,
    ):

        def see(*texts):
            ann.wait_for(*texts)
            ann.read(0.05)
            assert other_words(ann.text, german) == set(), ann.text

        def enter(line, *texts):
            ann.enter(line)
            see(*texts)

        def host(*commands):
            assert (
                '"ok":false'
                not in troupe("play", server.host_url, "--json", stdin="\n".join(commands)).stdout
            )

        see("Kaltstart", "● verbunden", "Der Strom ist wieder da.", "Hoffnung", "⏎ Weiter")
        enter("schmilz", "Ich weiß noch nicht wie.")
        enter("grabe", "Tätigkeit", "graben")
        host("speed 4")
        see("Eisenerz", "Barren hämmern und Barren schmelzen")
        enter("schau", "Dein Standort: die Absturzstelle.", "Möglich ist:")
        enter("inventar", "Eisenerz: 1")
        enter("hilfe", "geh zu ORT", "Überall:")
        enter("warte 0", "Sekunden warten")
        enter("7", "Es gibt nichts zu wählen.")
        enter("/help", "die Tasten erklären")
        enter("/status", "Stimmung: Hoffnung")
        enter("/mute", "Der Ton ist")
        enter("/ort", "/ort gibt es nicht.")
        ann.press(F1)
        see("frühere Befehle")
        host("set ann.memories.items.screw = 6", "set ann.memories.buildings.assembler = 1")
        enter("geh zum Wrack", "geschützt", "Motte")
        enter("untersuche Motte", "Ein Erkundungsroboter")
        host("speed 20")
        enter("sprich mit Motte", "1. Halt still.")
        enter("1", "> Halt still.", "Flieg vorsichtig.", "Freunde")
