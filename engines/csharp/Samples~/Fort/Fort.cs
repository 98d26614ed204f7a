// Runs examples/embedded/fort.yaml inside the game's own process: Troupe says where the guard marches, the game
// moves her frame by frame and feeds her position back, and a player hears what she says. On the way it saves
// and loads.
using System;
using Troupe;

sealed class Fort
{
    const float FrameSeconds = 1f / 60;
    const float TilesPerSecond = 3;

    readonly TroupeClient host;
    readonly TroupeFieldId pos;
    TroupeEntity guard;
    TroupeVector position;
    TroupeVector target;
    long step; // 0 while she stands
    bool bridgeIsUp = true;

    Fort(TroupeClient host)
    {
        this.host = host;
        pos = host.FieldId("pos");
    }

    static int Main(string[] arguments)
    {
        if (arguments.Length != 1)
        {
            Console.Error.WriteLine("Usage: Fort WORLD");
            return 2;
        }
        using (var host = TroupeClient.Host(new TroupeHostOptions { World = arguments[0] }))
        using (var player = host.Join(new TroupeOptions { Name = "ann" }))
        {
            var fort = new Fort(host);
            do
            {
                fort.Update();
                if (HearsTheGuard(player))
                    return 0;
            } while (host.Status.Connection != TroupeConnection.Offline);
            return 1;
        }
    }

    static bool HearsTheGuard(TroupeClient player)
    {
        while (player.Poll(out TroupeEvent news))
        {
            if (news.Type == TroupeEventType.Say)
            {
                Console.WriteLine($"{news.ActorTitle} says: {news.Text}");
                return true;
            }
        }
        return false;
    }

    void Update()
    {
        if (step != 0)
            MoveGuard();
        host.Advance(FrameSeconds);
        while (host.Poll(out TroupeEvent news))
            Handle(news);
    }

    void MoveGuard()
    {
        float dx = target.X - position.X;
        float dy = target.Y - position.Y;
        float share = Math.Min(1, TilesPerSecond * FrameSeconds / (float)Math.Sqrt(dx * dx + dy * dy));
        position = new TroupeVector(position.X + dx * share, position.Y + dy * share);
        host.Set(guard, pos, position);
        if (share == 1)
        {
            host.FinishStep(step);
            step = 0;
        }
    }

    void Handle(TroupeEvent news)
    {
        if (news.Type == TroupeEventType.Joined || news.Type == TroupeEventType.Loaded)
        {
            guard = host.Find("hild");
            host.TryGetPosition(guard, pos, out position);
            step = 0;
        }
        else if (news.Type == TroupeEventType.Start && news.Id != 0)
        {
            BeginMarch(news);
        }
        else if (news.Name == "stuck")
        {
            Console.WriteLine($"{news.ActorTitle} is stuck: {news.String("reason")}");
            bridgeIsUp = false;
            host.Save();
        }
        else if (news.Type == TroupeEventType.Saved)
        {
            host.Load(news.CopyBytes()); // a real game puts these in its save slot
            Console.WriteLine("Saved and loaded.");
        }
        else if (!news.Ok || news.Name == "warning")
        {
            Console.Error.WriteLine(news.Text.ToString());
        }
    }

    void BeginMarch(TroupeEvent start)
    {
        string to = start.String("with.to");
        if (bridgeIsUp && to == "tower")
        {
            host.FailStep(start.Id, "the bridge is up");
            return;
        }
        Console.WriteLine($"{start.ActorTitle} marches to the {to}");
        host.TryGetPosition(host.Find(to), pos, out target);
        step = start.Id;
    }
}
