# The engine's own commands and answers, in German.
world:
  phrases:
    look: {de: "schau"}
    examine: {de: "untersuche"}
    inventory: {de: "inventar"}
    talk_to: {de: "sprich mit"}
    bye: {de: "tschüss"}
    agree: {de: "ja"}
    decline: {de: "nein"}
    say: {de: "sag"}
    wait: {de: "warte"}
    stop: {de: "halt"}
    help: {de: "hilfe"}
    you_are_in: {de: "Dein Standort: $what."}
    you_are: {de: "Du bist $what."}
    this_is: {de: "Das ist $what."}
    you_see: {de: "Hier ist: $what."}
    you_carry: {de: "Du trägst: $what."}
    you_carry_nothing: {de: "Du trägst nichts."}
    it_holds: {de: "Darin ist: $what."}
    and_more: {de: "$what und mehr"}
    you_can: {de: "Möglich ist: $what."}
    verbs_here: {de: "In dieser Welt: $what."}
    verbs_anywhere: {de: "Überall: $what."}
    which: {de: "Was meinst du: $what?"}
    or: {de: "oder"}
    another: {de: "etwas anderes"}
    not_understood: {de: "Das verstehe ich nicht. `hilfe` nennt die Befehle."}
    did_you_mean: {de: "Das verstehe ich nicht. Meinst du `$what`?"}
    name_something: {de: "Nach `$what` fehlt noch ein Name."}
    not_here: {de: "Hier gibt es kein „$what“."}
    not_with_that: {de: "Das geht nicht mit „$what“."}
    nothing_fits: {de: "Dafür gibt es hier nichts."}
    out_of_sight: {de: "Das ist von hier nicht zu sehen."}
    not_now: {de: "Das geht gerade nicht."}
    it_needs: {de: "Das geht gerade nicht; nötig ist $what."}
    stopped: {de: "Abgebrochen."}
    no_answer: {de: "Keine Antwort."}
    not_to_yourself: {de: "Du kannst nicht mit dir selbst sprechen."}
    busy: {de: "Da spricht schon jemand anderes."}
    not_talking: {de: "Du sprichst gerade mit niemandem."}
    nothing_to_choose: {de: "Es gibt nichts zu wählen."}
    no_such_choice: {de: "Diese Nummer steht nicht zur Wahl."}
    choice_lapsed: {de: "Das ist nicht mehr möglich."}
