using System;
using System.Collections.Generic;
using System.Text;
using Troupe;

static partial class Cases
{
    public static string Root;

    const double Tick = 1.0 / TroupeClient.TicksPerSecond;

    static void Equal<T>(T expected, T actual)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
            throw new Exception($"expected {expected}, but got {actual}");
    }

    static void Equal(string expected, TroupeText actual) => Equal<string>(expected, actual);

    static void True(bool condition) => Equal(true, condition);

    static void Contains(string part, string text)
    {
        if (!text.Contains(part))
            throw new Exception($"expected `{part}` in `{text}`");
    }

    static void Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T)
        {
            return;
        }
        throw new Exception($"expected {typeof(T).Name}");
    }

    static TroupeClient Host(string yaml, TroupeHostOptions options = null, string yarn = null)
    {
        var files = new Dictionary<string, byte[]> { ["world.yaml"] = Encoding.UTF8.GetBytes(yaml) };
        if (yarn != null)
            files["talk.yarn"] = Encoding.UTF8.GetBytes(yarn);
        options = options ?? new TroupeHostOptions();
        options.Files = files;
        TroupeClient host = TroupeClient.Host(options);
        Equal("", host.Status.Problem);
        return host;
    }

    // Lets time pass until the client gets such an event.
    static TroupeEvent Await(TroupeClient host, TroupeClient client, Func<TroupeEvent, bool> isWanted)
    {
        for (DateTime deadline = DateTime.UtcNow.AddSeconds(30); DateTime.UtcNow < deadline; host.Advance(Tick))
        {
            while (client.Wait(out TroupeEvent news, 1))
                if (isWanted(news))
                    return news;
        }
        throw new Exception($"the event did not come; {client.Status.Problem}");
    }

    static TroupeEvent Await(TroupeClient host, TroupeClient client, TroupeEventType type) =>
        Await(host, client, news => news.Type == type);

    static TroupeEvent Answer(TroupeClient host, TroupeClient client, long id)
    {
        TroupeEvent answer = Await(host, client, news =>
            news.Id == id && news.Type != TroupeEventType.Start && news.Type != TroupeEventType.Finish);
        if (!answer.Ok)
            throw new Exception($"refused: {answer.Text}");
        return answer;
    }

    static TroupeEvent Answer(TroupeClient host, long id) => Answer(host, host, id);

    // Runs a tick, and fails at a warning.
    static void Step(TroupeClient host)
    {
        Equal(1, host.Advance(Tick));
        while (host.Poll(out TroupeEvent news))
            if (news.Name == "warning" || !news.Ok)
                throw new Exception(news.Text);
    }
}
