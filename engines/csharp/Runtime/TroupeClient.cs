using System;

namespace Troupe
{
    /// <summary>
    /// A host, player or spectator of a session, in this process or on a server. It has no thread of its own: all
    /// of its work is done in <see cref="Poll"/>. Use all clients of one session from one thread at a time, and
    /// dispose of each. Failures arrive as events; only a misuse of this class throws.
    /// </summary>
    public sealed unsafe partial class TroupeClient : IDisposable
    {
        public const int TicksPerSecond = 20;

        readonly Scratch scratch = new Scratch();
        IntPtr handle;

        TroupeClient(IntPtr handle)
        {
            this.handle = handle;
            TroupeHooks.CountClients(1);
        }

        /// <summary>Starts a session in this process, and returns its host. A failure arrives as Ended.</summary>
        public static TroupeClient Host(TroupeHostOptions options)
        {
            using (var scratch = new Scratch())
            {
                NativeHostOptions native = options.ToNative(scratch);
                return new TroupeClient(Native.troupe_host(&native));
            }
        }

        /// <summary>Starts to connect to a server. A failure arrives as Ended.</summary>
        public static TroupeClient Connect(TroupeOptions options)
        {
            using (var scratch = new Scratch())
            {
                NativeOptions native = options.ToNative(scratch);
                return new TroupeClient(Native.troupe_connect(&native));
            }
        }

        /// <summary>A player's or spectator's client for this one's session. The link is not used.</summary>
        public TroupeClient Join(TroupeOptions options)
        {
            NativeOptions native = options.ToNative(NewCall());
            return new TroupeClient(Native.troupe_join(Handle, &native));
        }

        /// <summary>Leaves the session. For a host in this process, that ends it.</summary>
        public void Dispose()
        {
            if (handle == IntPtr.Zero)
                return;
            Polls++;
            Native.troupe_close(handle);
            handle = IntPtr.Zero;
            scratch.Dispose();
            TroupeHooks.CountClients(-1);
        }

        public TroupeStatus Status => new TroupeStatus(new Lease(this), *Native.troupe_status(Handle));

        /// <summary>The link with which others join in that role, or "" without Listen.</summary>
        public string Link(TroupeRole role, bool forBrowser = false) =>
            Text(Native.troupe_link(Handle, role, Scratch.Flag(forBrowser)));

        /// <summary>Gives the next event without waiting. Call it until it returns false.</summary>
        public bool Poll(out TroupeEvent news) => Take(Native.troupe_poll(Handle), out news);

        /// <summary>Sleeps until there is an event. False if the time is up first, or after Ended.</summary>
        public bool Wait(out TroupeEvent news, int timeoutMs = -1) =>
            Take(Native.troupe_wait(Handle, timeoutMs), out news);

        public TroupeWait WaitingFor => Native.troupe_waiting_for(Handle);

        bool Take(NativeEvent* held, out TroupeEvent news)
        {
            Polls++;
            news = held == null ? new TroupeEvent() : new TroupeEvent(new Lease(this), held);
            return held != null;
        }

        internal long Polls { get; private set; }

        IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(TroupeClient));

        // The memory for a call's arguments.
        internal Scratch NewCall()
        {
            if (handle == IntPtr.Zero)
                throw new ObjectDisposedException(nameof(TroupeClient));
            scratch.Reset();
            return scratch;
        }

        TroupeText Text(IntPtr start) => new TroupeText(new Lease(this), start);

        internal static UIntPtr Index(int index) =>
            index >= 0 ? (UIntPtr)index : throw new ArgumentOutOfRangeException(nameof(index));
    }
}
