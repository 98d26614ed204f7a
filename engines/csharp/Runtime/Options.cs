using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Troupe
{
    public sealed class TroupeOptions
    {
        /// <summary>As the server printed it.</summary>
        public string Link { get; set; }
        /// <summary>The player to join as; null for a spectator or, with the host link, the host.</summary>
        public string Name { get; set; }
        /// <summary>A tag such as "pt-BR"; null for the world's first.</summary>
        public string Language { get; set; }
        /// <summary>Proves that the name is ours. If null, it is made from a secret in the user's folder.</summary>
        public string Token { get; set; }
        /// <summary>Without a name, be a spectator even with the host link.</summary>
        public bool Spectate { get; set; }
        /// <summary>Keep no mirror, which makes a client much lighter.</summary>
        public bool EventsOnly { get; set; }
        /// <summary>Get <see cref="TroupeEventType.AckDue"/>.</summary>
        public bool MarkAcks { get; set; }
        /// <summary>How long to go on trying to reconnect; 0 for ever.</summary>
        public int GiveUpMs { get; set; }

        internal NativeOptions ToNative(Scratch scratch) => new NativeOptions
        {
            link = scratch.Optional(Link),
            name = scratch.Optional(Name),
            language = scratch.Optional(Language),
            token = scratch.Optional(Token),
            spectate = Scratch.Flag(Spectate),
            events_only = Scratch.Flag(EventsOnly),
            mark_acks = Scratch.Flag(MarkAcks),
            give_up_ms = GiveUpMs,
        };
    }

    /// <summary>All that is null or 0 has its default.</summary>
    public sealed class TroupeHostOptions
    {
        /// <summary>A folder or a file.</summary>
        public string World { get; set; }
        /// <summary>Or else the files of such a folder, by paths such as "town/inn.yaml".</summary>
        public IReadOnlyDictionary<string, byte[]> Files { get; set; }
        /// <summary>0 for a random one.</summary>
        public ulong Seed { get; set; }
        /// <summary>That share a tick's work, counting the caller's.</summary>
        public uint Threads { get; set; }
        public bool Paused { get; set; }
        public string Language { get; set; }
        public bool EventsOnly { get; set; }
        /// <summary>The SQLite file to add the session to; null records nothing.</summary>
        public string Recording { get; set; }
        /// <summary>Of history; 0 keeps all.</summary>
        public uint KeepSeconds { get; set; }
        /// <summary>Go on with the recording's latest session.</summary>
        public bool Resume { get; set; }
        /// <summary>Even if that drops played data.</summary>
        public bool AcceptLosses { get; set; }
        /// <summary>HOST:PORT, for friends and the browser viewer; null opens no socket.</summary>
        public string Listen { get; set; }
        /// <summary>This and the rest are as the options of <c>troupe serve</c>.</summary>
        public string PublicName { get; set; }
        public string Certificate { get; set; }
        public string PrivateKey { get; set; }
        public uint MaxClients { get; set; }

        internal NativeHostOptions ToNative(Scratch scratch) => new NativeHostOptions
        {
            world = scratch.Optional(World),
            files = Files == null ? IntPtr.Zero : CopyFiles(scratch),
            file_count = (UIntPtr)(Files?.Count ?? 0),
            seed = Seed,
            threads = Threads,
            paused = Scratch.Flag(Paused),
            language = scratch.Optional(Language),
            events_only = Scratch.Flag(EventsOnly),
            recording = scratch.Optional(Recording),
            keep_seconds = KeepSeconds,
            resume = Scratch.Flag(Resume),
            accept_losses = Scratch.Flag(AcceptLosses),
            listen = scratch.Optional(Listen),
            public_name = scratch.Optional(PublicName),
            certificate = scratch.Optional(Certificate),
            private_key = scratch.Optional(PrivateKey),
            max_clients = MaxClients,
        };

        unsafe IntPtr CopyFiles(Scratch scratch)
        {
            var files = (NativeFile*)scratch.Take((long)Files.Count * sizeof(NativeFile));
            NativeFile* next = files;
            foreach (KeyValuePair<string, byte[]> file in Files)
            {
                byte[] bytes = file.Value ?? throw new ArgumentException($"The file {file.Key} is null.");
                var data = (IntPtr)scratch.Take(bytes.Length);
                Marshal.Copy(bytes, 0, data, bytes.Length);
                *next = new NativeFile { path = scratch.Optional(file.Key), data = data, size = (UIntPtr)bytes.Length };
                next++;
            }
            return (IntPtr)files;
        }
    }
}
