using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using Troupe;

static partial class Cases
{
    struct Vector3 // as an engine has it
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    const string Inn = @"
world: {languages: [en, de], player: {kind: guest, pos: [1, 1]}, phrases: {and: {de: und}}}
map: {rows: ['....#', '.....', '.....'], legend: {'.': floor, '#': wall}}
kinds:
  mug: {}
  guest: {fields: {drunk: int}}
  keeper:
    label: {en: keeper, de: Wirtin}
    fields:
      age: {type: int, min: 0, max: 120}
      heat: {type: number, min: -0.5, max: 9.5}
      busy: bool
      motto: text
      friend: guest
      posture: {type: [{standing: {label: {en: up, de: stehend}}}, seated], label: {en: posture, de: Haltung}}
      skills: set of [cook, ride]
      debts: int per guest
entities:
  mo: {kind: keeper, title: Mö 世界, glyph: M, pos: [2, 1]}
  cup: {kind: mug, at: mo}
actions:
  drink: {by: guest, with: {from: keeper, mugs: 1..9}, effects: drunk += mugs, playable: true}
";

    const string Talk = @"title: Greeting
for: mo
on: talk
---
Grüße 😀 [b]you[/b].
-> Ä [i]beer[/i]
    Coming up.
-> Nothing
===
";

    const string Yard = @"
world: {space: host, bounds: {from: [-40, -2, -40], to: [40, 10, 40]}}
kinds:
  thief: {fields: {caught: bool}}
  guard: {sight: host, learns: [thief.pos]}
entities:
  tom: {kind: thief, pos: [12.5, 3, -4.25]}
  gus: {kind: guard, pos: [-3, 0, 2]}
actions:
  arrest: {by: guard, goto: tom, reach: 1.5, effects: tom.caught = true}
goals:
  justice: {for: guard, when: tom.pos != none, want: tom.caught}
";

    const string Crowd = @"
map: {size: [50, 50]}
kinds: {guard: {fields: {rounds: int, heat: number, motto: text}}}
entities: {guard: {kind: guard, count: 50}}
actions: {patrol: {by: guard, effects: rounds += 1, takes: host}}
goals: {watch: {for: guard, do: patrol, cooldown: 0s}}
";

    public static void EachTypeIsWrittenAndReadBack()
    {
        using (TroupeClient host = Host(Inn))
        {
            Answer(host, host.CommandAs("O'Neil", "join"));
            TroupeEntity mo = host.Find("mo"), guest = host.Find("O'Neil");
            string motto = new string('é', 900) + "😀";
            host.Set(mo, host.FieldId("age"), 41);
            host.Set(mo, host.FieldId("heat"), 2.25f);
            host.Set(mo, host.FieldId("busy"), true);
            host.Set(mo, host.FieldId("motto"), motto);
            host.Set(mo, host.FieldId("friend"), guest);
            host.Set(mo, host.FieldId("posture"), "seated");
            host.Set(mo, host.FieldId("pos"), new TroupeVector(3, 2));
            host.SetMember(mo, host.FieldId("skills"), "ride", true);
            host.SetMember(mo, host.FieldId("debts"), guest, 7);
            Step(host);
            Equal(41, host.Get(mo, "age").Int);
            Equal(2.25f, host.Get(mo, "heat").Number);
            True(host.Get(mo, "busy").Bool);
            Equal(motto, host.Get(mo, "motto").Text);
            Equal(guest, host.Get(mo, "friend").Entity);
            Equal(TroupeType.Word, host.Get(mo, "posture").Type);
            True(host.Get(mo, "posture").Text == "seated" && host.Get(mo, "posture").Text != "seat");
            True(host.TryGetTile(mo, out int x, out int y) && x == 3 && y == 2);
            True(host.TryGetMember(mo, "skills", 0, out TroupeValue key, out TroupeValue value) && key.Text == "ride");
            True(host.TryGetMember(mo, "debts", 0, out key, out value) && key.Entity == guest && value.Int == 7);
            True(!host.TryGetMember(mo, "debts", 1, out key, out value));
            host.Set(mo, host.FieldId("friend"), TroupeInput.None);
            Step(host);
            Equal(TroupeType.None, host.Get(mo, "friend").Type);
        }
    }

    public static void ManyAreWrittenAtOnce()
    {
        using (TroupeClient host = Host(Crowd))
        {
            TroupeEntity first = host.Next(TroupeEntity.World);
            var guards = new[] { first, host.Next(first) };
            var fromEngine = new[] { new Vector3(4, 5, 0), new Vector3(6, 7, 0) };
            host.SetPositions(host.FieldId("pos"), guards, MemoryMarshal.Cast<Vector3, TroupeVector>(fromEngine.AsSpan()));
            host.SetInts(host.FieldId("rounds"), guards, new[] { 10, 20 });
            host.SetNumbers(host.FieldId("heat"), guards, new[] { 0.5f, -1.5f });
            host.SetInts(host.FieldId("rounds"), new TroupeEntity[0], new int[0]);
            Step(host);
            var read = new TroupeVector[2];
            Equal(2, host.GetPositions(host.FieldId("pos"), guards, read));
            Equal("[4, 5, 0] [6, 7, 0]", $"{read[0]} {read[1]}");
            Equal(20, host.Get(guards[1], "rounds").Int);
            Equal(-1.5f, host.Get(guards[1], "heat").Number);
        }
    }

    public static void TheMirrorDescribesTheWorld()
    {
        using (TroupeClient host = Host(Inn))
        {
            TroupeEntity mo = host.Find("mo");
            True(host.TryGetInfo(mo, out TroupeInfo info) && info.OnMap && info.InSight && !info.Away);
            Equal("mo keeper Mö 世界 M 2 1", $"{info.Name} {info.Kind} {info.Title} {info.Glyph} {info.X} {info.Y}");
            Equal(mo, host.Holder(host.Find("cup")));
            True(host.Is(mo, "keeper") && !host.Is(mo, "mug"));
            True(host.TryGetMapSize(out int width, out int height) && width == 5 && height == 3);
            True(host.IsWall(4, 0) && !host.IsWall(3, 0));
            var fields = new Dictionary<string, TroupeField>();
            for (int i = 0; host.TryGetField(mo, i, out TroupeField field); i++)
                fields[field.Name] = field;
            True(fields["age"].Max == 120 && fields["heat"].Min == -0.5 && fields["debts"].Shape == TroupeShape.Table);
            host.Set(mo, host.FieldId("age"), 3);
            Await(host, host, news => news.Type == TroupeEventType.Delta && host.Get(mo, "age").Int == 3);
            var changes = new List<string>();
            for (int i = 0; host.TryGetChange(i, out TroupeChange change); i++)
                changes.Add($"{change.Type} {change.Entity} {change.Field} {change.Before.Int} {change.After.Int}");
            True(changes.Contains($"Changed {mo} age 0 3"));
        }
    }

    public static void EntitiesAreSpawnedAndRemoved()
    {
        using (TroupeClient host = Host(Inn))
        {
            TroupeEvent ack = Answer(host, host.Spawn("keeper",
                new TroupeSetting(host.FieldId("motto"), "Prosit"), new TroupeSetting(host.FieldId("skills"), "cook", true)));
            var made = new TroupeEntity((int)ack.Number("entity_id"));
            Equal(made, host.Find(ack.String("entity")));
            Equal("Prosit", host.Get(made, "motto").Text);
            True(host.TryGetMember(made, "skills", 0, out TroupeValue key, out TroupeValue value) && key.Text == "cook");
            Answer(host, host.Remove(made));
            Step(host);
            Equal(TroupeEntity.None, host.Find("keeper_1"));
        }
    }

    public static void APlayerActsAndTalks()
    {
        using (TroupeClient host = Host(Inn, yarn: Talk))
        using (TroupeClient ann = host.Join(new TroupeOptions { Name = "Änn" }))
        {
            ann.Do("drink", new TroupeParameter("from", "mo"), new TroupeParameter("mugs", 3));
            Await(host, ann, news => ann.Get(ann.Status.Self, "drunk").Int == 3);
            Contains("talk to", Answer(host, ann, ann.AskSuggestions()).Json());
            ann.Command("talk to mo");
            TroupeEvent line = Await(host, ann, TroupeEventType.Say);
            True(line.TryGetMarkup("", 0, out TroupeMarkup bold) && bold.Name == "b");
            Equal("you", line.Text.ToString().Substring(bold.Start, bold.End - bold.Start));
            ann.SkipLine();
            TroupeEvent offer = Await(host, ann, TroupeEventType.Choices);
            Equal(2, offer.Count("choices"));
            True(offer.TryGetMarkup("choices.0", 0, out TroupeMarkup italic) && italic.Start == 2 && italic.End == 6);
            ann.Choose(offer.String("dialogue"), offer.String("choices.0.name"));
            Equal("Coming up.", Await(host, ann, TroupeEventType.Say).Text);
        }
    }

    public static void TheHostActsForAPlayer()
    {
        using (TroupeClient host = Host(Inn, yarn: Talk))
        {
            Answer(host, host.CommandAs("Ann Lee", "join"));
            host.DoAs("Ann Lee", "drink", new TroupeParameter("from", "mo"), new TroupeParameter("mugs", 2));
            Await(host, host, news => host.Get(host.Find("Ann Lee"), "drunk").Int == 2);
            host.CommandAs("Ann Lee", "talk to mo");
            Await(host, host, TroupeEventType.Say);
            host.SkipLineAs("Ann Lee");
            TroupeEvent offer = Await(host, host, TroupeEventType.Choices);
            host.ChooseAs("Ann Lee", offer.String("dialogue"), offer.String("choices.0.name"));
            Equal("Coming up.", Await(host, host, TroupeEventType.Say).Text);
        }
    }

    public static void LabelsAreInThePlayersLanguage()
    {
        using (TroupeClient host = Host(Inn))
        using (TroupeClient ann = host.Join(new TroupeOptions { Name = "ann", Language = "de" }))
        {
            Await(host, ann, news => ann.Find("mo") != TroupeEntity.None);
            TroupeEntity mo = ann.Find("mo");
            Equal("Wirtin", ann.KindLabel(mo));
            Equal("Haltung", ann.FieldLabel(mo, "posture"));
            Equal<string>(null, ann.FieldLabel(mo, "age"));
            Equal("stehend", ann.WordLabel(mo, "posture", "standing"));
            Equal("und|no such phrase", ann.Phrase("and") + "|" + ann.Phrase("no such phrase"));
            Equal(" und ", ann.ListSeparator(1, 2));
        }
    }

    public static void TheHostOwnsTheSpace()
    {
        using (TroupeClient host = Host(Yard, new TroupeHostOptions { Recording = "yard.db" }))
        {
            TroupeEntity gus = host.Find("gus"), tom = host.Find("tom");
            host.SetSight(gus, tom, true);
            TroupeEvent start = Await(host, host, TroupeEventType.Start);
            True(start.TryGetWalk(out TroupeWalk walk) && walk.Reach == 1.5f);
            Equal("[12.5, 3, -4.25]", walk.To.ToString());
            Equal(-4.25f, start.Real("with.to.2"));
            Contains("justice", Answer(host, host.AskWhy("gus")).Text);
            Contains("tom", Answer(host, host.AskWhyBelieves("gus", "tom.pos")).Text);
            long remembers = host.AskWhyRemembers("gus", "nothing");
            True(!Await(host, host, news => news.Type == TroupeEventType.Why && news.Id == remembers).Ok);
            host.SetWayCost(gus, tom, -1);
            host.FailStep(start.Id, "the gate is shut");
            Await(host, host, news => news.Name == "stuck");
            host.SetWayCost(gus, tom, 0);
            long step = Await(host, host, TroupeEventType.Start).Id;
            host.Set(gus, host.FieldId("pos"), walk.To);
            host.FinishStep(step);
            Await(host, host, news => host.Get(tom, "caught").Bool);
        }
    }

    public static void ALayerIsWatched()
    {
        using (TroupeClient host = TroupeClient.Host(new TroupeHostOptions { World = Root + "/worlds/village" }))
        {
            True(host.TryGetMapSize(out int width, out int height) && host.LayerName(99).IsNull);
            host.WatchLayer(host.LayerName(0), new TroupeArea(0, 0, width, height));
            Await(host, host, TroupeEventType.Layer);
            int touched = 0;
            for (int tile = 0; tile < width * height; tile++)
                touched += host.LayerValue(tile % width, tile / width) != 0 ? 1 : 0;
            True(touched > 0);
        }
    }

    public static void ASoundIsFetched()
    {
        using (TroupeClient host = TroupeClient.Host(new TroupeHostOptions { World = Root + "/worlds/factory" }))
        {
            byte[] sound = File.ReadAllBytes(Root + "/worlds/factory/audio/en/storm.ogg");
            string hash = BitConverter.ToString(System.Security.Cryptography.SHA256.Create().ComputeHash(sound));
            string path = Answer(host, host.AskAudio(hash.Replace("-", "").ToLowerInvariant())).Text;
            Equal(sound.Length, File.ReadAllBytes(path).Length);
        }
    }

    public static void ASaveIsLoadedAndARecordingResumed()
    {
        byte[] save;
        using (TroupeClient host = Host(Inn, new TroupeHostOptions { Recording = "spiel ü.db", Threads = 2 }))
        {
            host.Set(host.Find("mo"), host.FieldId("age"), 9);
            Step(host);
            save = Answer(host, host.Save()).CopyBytes();
        }
        using (TroupeClient host = Host(Inn))
        {
            True(Answer(host, host.Load(save)).CopyBytes() == null);
            Equal(9, host.Get(host.Find("mo"), "age").Int);
        }
        var options = new TroupeHostOptions { Recording = "spiel ü.db", Resume = true, Paused = true };
        using (TroupeClient host = TroupeClient.Host(options))
            True(host.Status.Paused && host.Get(host.Find("mo"), "age").Int == 9);
    }

    public static void AFriendJoinsOverTheNetwork()
    {
        using (TroupeClient host = Host(Inn, new TroupeHostOptions { Listen = "127.0.0.1:0" }))
        using (var bob = TroupeClient.Connect(new TroupeOptions { Link = host.Link(TroupeRole.Player), Name = "bob" }))
        {
            Await(host, bob, TroupeEventType.Joined);
            True(bob.Status.Role == TroupeRole.Player && bob.Status.BytesReceived > 0 && bob.Status.Speed == 1);
            True(bob.WaitingFor.Descriptor >= 0 && bob.WaitingFor.Events != 0);
            Contains("http://127.0.0.1:", host.Link(TroupeRole.Host, forBrowser: true));
            host.Dispose();
            while (bob.Wait(out TroupeEvent news, 30000) && bob.Status.Connection == TroupeConnection.Online) { }
            True(bob.Status.Connection != TroupeConnection.Online);
        }
    }

    public static void ABadWorldIsReportedAndLogged()
    {
        var lines = new List<string>();
        TroupeHooks.SetLog(lines.Add);
        GC.Collect();
        var files = new Dictionary<string, byte[]> { ["ö.yaml"] = Encoding.UTF8.GetBytes("entities: {a: {kind: nope}}") };
        using (TroupeClient host = TroupeClient.Host(new TroupeHostOptions { Files = files }))
        {
            True(host.Poll(out TroupeEvent news) && news.Type == TroupeEventType.Ended && host.Status.Refused);
            Contains("nope", news.Text);
            Contains("ö.yaml:1", lines[0]);
            Throws<InvalidOperationException>(() => TroupeHooks.SetLog(null));
        }
        TroupeHooks.SetLog(null);
    }

    public static void MisuseThrowsAndDoesNotCrash()
    {
        TroupeClient host = Host(Inn);
        True(host.Poll(out TroupeEvent joined));
        TroupeText word = host.Get(host.Find("mo"), "posture").Text;
        Step(host);
        Equal(TroupeEventType.Joined, joined.Type);
        Throws<InvalidOperationException>(() => joined.Json());
        Throws<InvalidOperationException>(() => word.ToString());
        Throws<InvalidOperationException>(() => new TroupeEvent().Number("id"));
        Throws<ArgumentNullException>(() => host.Command(null));
        Throws<ArgumentException>(() => host.Command("pause\0ignored"));
        Throws<ArgumentException>(() => host.SetInts(host.FieldId("age"), new TroupeEntity[2], new int[1]));
        Throws<ArgumentOutOfRangeException>(() => host.LayerName(-1));
        TroupeText problem = host.Status.Problem;
        host.Dispose();
        host.Dispose();
        Throws<InvalidOperationException>(() => problem.ToString());
        Throws<ObjectDisposedException>(() => host.Advance(Tick));
        Throws<ObjectDisposedException>(() => host.Find("mo"));
    }

    public static void AFrameAllocatesNothing()
    {
        using (TroupeClient host = Host(Crowd))
        {
            var guards = new TroupeEntity[50];
            for (int i = 0; i < guards.Length; i++)
                guards[i] = host.Next(i == 0 ? TroupeEntity.World : guards[i - 1]);
            var positions = new TroupeVector[guards.Length];
            PlayFrames(host, guards, positions);
            long before = GC.GetAllocatedBytesForCurrentThread();
            int steps = PlayFrames(host, guards, positions);
            long after = GC.GetAllocatedBytesForCurrentThread();
            Equal(before, after);
            True(steps > 1000);
            GC.KeepAlive(host.Get(guards[0], "motto").Text.ToString());
            True(GC.GetAllocatedBytesForCurrentThread() > after); // so the counter does see a single string
        }
    }

    // Returns how many steps it ended.
    static int PlayFrames(TroupeClient host, TroupeEntity[] guards, TroupeVector[] positions)
    {
        int steps = 0;
        for (int frame = 0; frame < 300; frame++)
        {
            for (int i = 0; i < guards.Length; i++)
                positions[i] = new TroupeVector(i, frame % 50);
            host.SetPositions(host.FieldId("pos"), guards, positions);
            host.Set(guards[0], host.FieldId("motto"), frame % 2 == 0 ? "Halt!" : "Wer da? 世界");
            host.Set(guards[1], host.FieldId("heat"), frame * 0.5f);
            host.Advance(1.0 / 60);
            while (host.Poll(out TroupeEvent news))
            {
                for (int i = 0; news.Type == TroupeEventType.Delta && host.TryGetChange(i, out TroupeChange change); i++)
                    True(!change.Field.IsEmpty);
                if (news.Type != TroupeEventType.Start || news.String("action") != "patrol" || news.TryGetWalk(out TroupeWalk walk))
                    continue;
                True(host.TryGetInfo(news.ActorId, out TroupeInfo info) && info.Kind == "guard");
                True(host.Get(news.ActorId, "rounds").Int >= 0 && host.Status.Tick >= news.Tick);
                host.FinishStep(news.Id);
                steps++;
            }
            host.GetPositions(host.FieldId("pos"), guards, positions);
        }
        return steps;
    }
}
