// embed_bench.c's crowd in the host's own space, from C#: 1,000 NPCs walk, and their positions are fed 60 times a
// second.
//   Crowd SECONDS [RECORDING]
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Troupe;

sealed class Crowd
{
    const int Count = 1000, Side = 200, FramesPerSecond = 60, ThreadCpuClock = 3;
    const int WarmUpFrames = 3 * FramesPerSecond; // in which the runtime compiles each method
    const string World = @"
world: {space: host, bounds: {from: [0, 0, 0], to: [200, 200, 20]}}
kinds: {guard: {fields: {rounds: int}}}
entities: {guard: {kind: guard, count: 1000}}
actions: {patrol: {by: guard, effects: rounds += 1, goto: '[random(200), random(200), 0.5]'}}
goals: {watch: {for: guard, do: patrol, cooldown: 0s}}
";

    readonly TroupeClient host;
    readonly TroupeFieldId pos;
    readonly TroupeEntity[] guards = new TroupeEntity[Count];
    readonly TroupeVector[] positions = new TroupeVector[Count];
    readonly double[] headings = new double[Count];
    readonly long[] steps = new long[Count];
    readonly int[] framesLeft = new int[Count];

    Crowd(TroupeClient host)
    {
        this.host = host;
        pos = host.FieldId("pos");
        for (int i = 0; i < Count; i++)
        {
            guards[i] = host.Next(i == 0 ? TroupeEntity.World : guards[i - 1]);
            positions[i] = new TroupeVector(10 + i * 37 % 180, 10 + i * 91 % 180);
            headings[i] = i;
        }
    }

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] secondsAndNanoseconds);

    readonly long[] now = new long[2];

    double CpuMs()
    {
        clock_gettime(ThreadCpuClock, now);
        return now[0] * 1e3 + now[1] / 1e6;
    }

    // Each walks a curve over hilly ground, and turns at the edge.
    void Move(double seconds)
    {
        for (int i = 0; i < Count; i++)
        {
            double x = positions[i].X, y = positions[i].Y;
            bool isNearEdge = Math.Min(x, y) < 5 || Math.Max(x, y) > Side - 5;
            headings[i] = isNearEdge ? Math.Atan2(Side / 2 - y, Side / 2 - x) : headings[i] + seconds * 0.05 * (i % 7);
            x += 2 * seconds * Math.Cos(headings[i]);
            y += 2 * seconds * Math.Sin(headings[i]);
            positions[i] = new TroupeVector((float)x, (float)y, (float)(10 + 3 * Math.Sin(x / 20) * Math.Cos(y / 20)));
        }
    }

    // A step lasts from 2 to 12 seconds.
    void Frame(double seconds)
    {
        host.SetPositions(pos, guards, positions);
        for (int i = 0; i < Count; i++)
            if (steps[i] != 0 && --framesLeft[i] == 0)
                host.FinishStep(steps[i]);
        host.Advance(seconds);
        while (host.Poll(out TroupeEvent news))
        {
            if (news.Type == TroupeEventType.Ended)
                throw new Exception(news.Text);
            if (news.Type != TroupeEventType.Start || !news.TryGetWalk(out TroupeWalk walk))
                continue;
            int walker = news.ActorId.Id - guards[0].Id;
            steps[walker] = news.Id;
            framesLeft[walker] = 2 * FramesPerSecond + (int)(news.Id * 7919 % (10 * FramesPerSecond));
        }
    }

    void Play(double[] times)
    {
        for (int frame = 0; frame < times.Length; frame++)
        {
            double length = (1 + 0.1 * Math.Sin(frame * 12.9898)) / FramesPerSecond; // frames are uneven
            Move(length);
            double start = CpuMs();
            Frame(length);
            times[frame] = CpuMs() - start;
        }
    }

    static void Main(string[] arguments)
    {
        var options = new TroupeHostOptions
        {
            Files = new Dictionary<string, byte[]> { ["world.yaml"] = Encoding.UTF8.GetBytes(World) },
            Seed = 1,
            Recording = arguments.ElementAtOrDefault(1),
        };
        using (var host = TroupeClient.Host(options))
        {
            var crowd = new Crowd(host);
            var times = new double[int.Parse(arguments[0]) * FramesPerSecond];
            crowd.Play(new double[WarmUpFrames]);
            long allocated = -GC.GetAllocatedBytesForCurrentThread();
            crowd.Play(times);
            allocated += GC.GetAllocatedBytesForCurrentThread();
            Array.Sort(times);
            Console.WriteLine(FormattableString.Invariant(
                $"{times.Average():F3} | {times[times.Length * 99 / 100]:F2} | {times.Last():F2} | {allocated}"));
        }
    }
}
