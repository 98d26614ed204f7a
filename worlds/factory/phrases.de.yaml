# The engine's and the clients' own words, in German.
world:
  phrases:
    look: {de: "schau"}
    examine: {de: "untersuche"}
    inventory: {de: "inventar"}
    talk_to: {de: "sprich mit"}
    bye: {de: "tschüss"}
    next: {de: "weiter"}
    choose: {de: "wähle"}
    agree: {de: "ja"}
    decline: {de: "nein"}
    say: {de: "sag"}
    wait: {de: "warte"}
    stop: {de: "halt"}
    help: {de: "hilfe"}
    north: {de: "norden"}
    northeast: {de: "nordosten"}
    east: {de: "osten"}
    southeast: {de: "südosten"}
    south: {de: "süden"}
    southwest: {de: "südwesten"}
    west: {de: "westen"}
    northwest: {de: "nordwesten"}
    you_are_in: {de: "Dein Standort: $what."}
    you_are_at: {de: "Du stehst auf $what."}
    you_are: {de: "Du bist $what."}
    this_is: {de: "Das ist $what."}
    you_see: {de: "Hier ist: $what."}
    you_carry: {de: "Du trägst: $what."}
    you_carry_nothing: {de: "Du trägst nichts."}
    it_holds: {de: "Darin ist: $what."}
    and_more: {de: "$what und mehr"}
    you_can: {de: "Möglich ist: $what."}
    by_compass: {de: "nach dem Kompass gehen (norden, osten, …)"}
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
    nothing_found: {de: "Du findest nichts."}
    too_vague: {de: "Das kann zu vieles heißen. Nenne alles einzeln."}
    too_many_refused: {de: "Zu viele deiner Befehle wurden abgelehnt. Gib vorerst nur einen auf einmal."}
    out_of_sight: {de: "Das ist von hier nicht zu sehen."}
    not_now: {de: "Das geht gerade nicht."}
    it_needs: {de: "Das geht gerade nicht; nötig ist $what."}
    blocked: {de: "Der Weg ist versperrt."}
    cannot_move: {de: "Du kannst dich nicht bewegen."}
    no_way: {de: "Dorthin führt kein Weg."}
    moved_away: {de: "Es ist nicht mehr dort."}
    whereabouts_unknown: {de: "Du weißt nicht, wo das ist."}
    journal: {de: Tagebuch}
    you_remember: {de: Du erinnerst dich}
    told_you: {de: $what hat dir erzählt}
    you_remember_nothing: {de: Du erinnerst dich noch an nichts.}
    out_of_reach: {de: "Das ist außer Reichweite."}
    no_compass: {de: "Hier hilft kein Kompass. `schau` nennt die Wege."}
    gone: {de: "Das ist fort."}
    stopped: {de: "Abgebrochen."}
    too_late: {de: "Das Erwartete ist nicht rechtzeitig geschehen."}
    no_answer: {de: "Keine Antwort."}
    not_to_yourself: {de: "Du kannst nicht mit dir selbst sprechen."}
    away: {de: "Zum Reden ist das zu weit weg."}
    busy: {de: "Da spricht schon jemand anderes."}
    not_talking: {de: "Du sprichst gerade mit niemandem."}
    nothing_to_choose: {de: "Es gibt nichts zu wählen."}
    no_such_choice: {de: "Diese Nummer steht nicht zur Wahl."}
    no_such_name: {de: "Das steht nicht zur Wahl."}
    nothing_to_skip: {de: "Es gibt nichts zu überspringen."}
    line_is_shared: {de: "Andere hören zu, darum kannst du das nicht überspringen."}
    too_early: {de: "Für eine Antwort ist es zu früh. Warte auf die Auswahl."}
    timed_out: {de: "Das Gespräch ist vorbei."}
    choice_lapsed: {de: "Das ist nicht mehr möglich."}
    someone: {de: "Jemand"}
    invitation: {de: "$what bittet dich mitzumachen"}
    yes_or_no: {de: "Antworte ja oder nein."}
    engine_failed: {de: "Das Spiel meldet einen Fehlschlag."}
    engine_too_late: {de: "Das Spiel hat sich nicht rechtzeitig gemeldet."}
    not_asked: {de: "Niemand hat dich etwas gefragt."}
    no_partner: {de: "Dafür fehlt ein Gegenüber."}
    declined: {de: "Dein Gegenüber macht nicht mit."}
    broken_off: {de: "Dein Gegenüber hat abgebrochen."}
    unanswered: {de: "Es kam keine Antwort."}
    removed: {de: "Du bist nicht mehr in dieser Welt. Mit `join` beginnst du von vorn."}
    me: {de: "mich"}
    nobody_there: {de: "Da ist niemand zum Reden."}
    type_a_command: {de: "Gib einen Befehl ein, oder `hilfe`."}
    number_range: {de: "Dafür braucht es eine Zahl von $what bis $limit."}
    wait_range: {de: "Du kannst 1 bis $what Sekunden warten, etwa mit `warte 5`."}
    too_many_words: {de: "Das sind mehr als $what Wörter. Nimm weniger."}
    interrupted: {de: "Du wurdest unterbrochen."}
    you_have_left: {de: "Du bist gegangen; tritt erst wieder bei."}
    lines_lost: {de: "Es wurde mehr gesagt, als sich aufheben ließ; der Anfang fehlt."}
    talking_too_fast: {de: "Du redest zu schnell."}
    put_out: {de: "Die Spielleitung hat dich entfernt."}
    only_watching: {de: "Wer zuschaut, kann nicht mitspielen."}

    # Values in a text.
    comma: {de: ","}
    and: {de: "und"}
    decimal_point: {de: ","}
    "true": {de: "ja"}
    "false": {de: "nein"}
    none: {de: "nichts"}

    # Why a connection ends.
    name_taken: {de: "den Namen $what hat hier schon jemand; wähle einen anderen"}
    banned: {de: "die Spielleitung hat dich gesperrt"}
    kicked: {de: "die Spielleitung hat dich entfernt"}
    replaced: {de: "eine andere Verbindung hat übernommen"}
    stopping: {de: "der Server wird beendet"}
    closed: {de: "der Server hat die Verbindung beendet"}

    # Both clients.
    connecting: {de: "verbindet"}
    connected: {de: "verbunden"}
    reconnecting: {de: "verbindet neu"}
    disconnected: {de: "getrennt"}
    spectator: {de: "Publikum"}
    paused: {de: "angehalten"}
    joined: {de: "$what ist jetzt dabei."}
    left: {de: "$what ist gegangen."}
    next_line: {de: "Weiter"}
    unavailable: {de: "gerade nicht möglich"}
    at: {de: "Ort"}
    doing: {de: "Tätigkeit"}
    mood: {de: "Stimmung"}
    memories: {de: "Erinnerungen"}

    # The terminal client.
    here: {de: "hier"}
    carrying: {de: "Gepäck"}
    in_view: {de: "zu sehen"}
    at_work: {de: "beschäftigt"}
    not_shown: {de: "nicht gezeigt"}
    holders: {de: "Behälter"}
    places: {de: "Orte"}
    more: {de: "und $what weitere"}
    queued: {de: "$what in der Schlange"}
    paused_at: {de: "angehalten bei Takt $what"}
    following: {de: "folgt $what"}
    more_below: {de: "unten mehr: Bild↓"}
    connected_again: {de: "Wieder verbunden."}
    connection_lost: {de: "Die Verbindung ist weg: $what. Neuer Versuch …"}
    sound_is_on: {de: "Der Ton ist an."}
    sound_is_off: {de: "Der Ton ist aus."}
    now_following: {de: "Du folgst $what."}
    nobody: {de: "niemandem"}
    not_in_view: {de: "Nichts in Sicht heißt „$what“."}
    name_an_actor: {de: "Nenne eine Figur, oder folge erst einer."}
    no_such_command: {de: "$what gibt es nicht."}
    perhaps: {de: "Meinst du $what?"}
    try_help: {de: "Versuch es mit /help."}
    no_layers: {de: "Diese Welt hat keine Einflusskarten."}
    no_such_layer: {de: "Die Einflusskarte „$what“ gibt es nicht. F2 zeigt die vorhandenen."}
    second_terminal: {de: "Zweites Terminal"}
    browser: {de: "Browser"}
    invite_again: {de: "/invite zeigt dies wieder"}
    others_can_join: {de: "Andere können mit dem Link beitreten, den der Server ausgegeben hat."}
    about_help: {de: "diese Befehle aufzählen"}
    about_status: {de: "alles aus der Seitenleiste vorlesen"}
    about_follow: {de: "jemand anderem folgen, oder damit aufhören"}
    about_why: {de: "eine Figur erklären (nur mit dem Link der Spielleitung)"}
    about_mute: {de: "den Ton aus- oder einschalten"}
    about_quit: {de: "beenden"}
    about_layer: {de: "eine Einflusskarte einblenden"}
    about_zoom: {de: "mehr oder weniger von der Karte zeigen"}
    about_invite: {de: "zeigen, wie andere beitreten"}
    about_keys: {de: "die Tasten erklären"}
    arrows: {de: "Pfeile"}
    about_tab: {de: "vervollständigen und Treffer durchgehen"}
    about_enter: {de: "bei leerer Zeile: zum nächsten Satz"}
    about_history: {de: "frühere Befehle; Bild↑ Bild↓ blättern"}
    about_arrows: {de: "gehen; mit Umschalt die Karte schieben"}
    about_map_keys: {de: "Einflusskarten; Maßstab"}
    where_help_is: {de: "`hilfe` und `/help` nennen die Befehle."}
    where_local_help_is: {de: "`/help` nennt die Befehle."}
    hint_keys: {de: "F1 Tasten"}
    hint_commands: {de: "Tab Befehle"}
    hint_walk: {de: "Pfeile gehen · F2 Einfluss"}
    hint_map: {de: "Pfeile schieben · F2 Einfluss · F3 Maßstab"}

    # The browser viewer.
    your_name: {de: "Dein Name"}
    play: {de: "Spielen"}
    watch: {de: "Zuschauen"}
    leave: {de: "Verlassen"}
    send: {de: "Senden"}
    close: {de: "Schließen"}
    sound_on: {de: "Ton an"}
    sound_off: {de: "Ton aus"}
    command: {de: "Befehl"}
    prompt: {de: "Was tust du?"}
    story: {de: "Verlauf"}
    stage: {de: "Die Welt"}
    inspector: {de: "Einzelheiten"}
    layer: {de: "Einflusskarte"}
    no_layer: {de: "Keine Einflusskarte"}
    recentre: {de: "Zentrieren"}
    find: {de: "Suchen"}
    find_prompt: {de: "Jemanden oder etwas suchen"}
    fields: {de: "Eigenschaften"}
    holds: {de: "Inhalt"}
    lines_left_out: {de: "$what Zeilen fehlen."}
    unseen: {de: "etwas Ungesehenes"}
    position: {de: "Standort"}
    hidden: {de: "verborgen"}
    walk_here: {de: "Hierher gehen"}
    details: {de: "Mehr"}
    name_needed: {de: "Gib einen Namen ein."}
    new_session: {de: "Dies ist eine neue Sitzung, darum wurde das nicht ausgeführt."}
    replay: {de: "Aufzeichnung"}
    replay_ended: {de: "Die Aufzeichnung ist zu Ende."}
    absent: {de: "abwesend"}
