using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Troupe
{
    /// <summary>
    /// Its texts and details last until the next poll. A path leads into the details, as in "with.to" or
    /// "choices.0.text"; what is missing gives "" or 0.
    /// </summary>
    public readonly unsafe struct TroupeEvent
    {
        readonly Lease lease;
        readonly NativeEvent* held;
        readonly NativeEvent copy;

        internal TroupeEvent(Lease lease, NativeEvent* held)
        {
            this.lease = lease;
            this.held = held;
            copy = *held;
        }

        public TroupeEventType Type => copy.type;
        /// <summary>Of an event of the world, such as "say" or "goal"; else "".</summary>
        public TroupeText Name => new TroupeText(lease, copy.name);
        public int Tick => copy.tick;
        public TroupeText Actor => new TroupeText(lease, copy.actor);
        public TroupeText ActorTitle => new TroupeText(lease, copy.actor_title);
        public TroupeEntity ActorId => copy.actor_id;
        public TroupeText Text => new TroupeText(lease, copy.text);
        /// <summary>Of the command, request or step that it is about, or 0.</summary>
        public long Id => copy.id;
        /// <summary>False if a command or request was refused; <see cref="Text"/> then says why.</summary>
        public bool Ok => copy.ok != 0;

        IntPtr Path(string path) => lease.Check().NewCall().Required(path, nameof(path));

        public TroupeText String(string path) => new TroupeText(lease, Native.troupe_event_string(held, Path(path)));
        public long Number(string path) => Native.troupe_event_number(held, Path(path));
        public float Real(string path) => Native.troupe_event_real(held, Path(path));
        /// <summary>The length of a list or map.</summary>
        public int Count(string path) => (int)Native.troupe_event_count(held, Path(path));
        public TroupeText Json(string path = "") => new TroupeText(lease, Native.troupe_event_json(held, Path(path)));

        /// <summary>The save of a <see cref="TroupeEventType.Saved"/>; else null.</summary>
        public byte[] CopyBytes()
        {
            lease.Check();
            UIntPtr size;
            var bytes = (IntPtr)Native.troupe_event_bytes(held, &size);
            if (bytes == IntPtr.Zero)
                return null;
            var save = new byte[(int)size];
            Marshal.Copy(bytes, save, 0, save.Length);
            return save;
        }

        /// <summary>Whether it is the start or the finish of a walk to a <c>goto</c>.</summary>
        public bool TryGetWalk(out TroupeWalk walk)
        {
            lease.Check();
            var found = new TroupeWalk();
            bool isWalk = Native.troupe_event_walk(held, &found) != 0;
            walk = found;
            return isWalk;
        }

        /// <summary>For the text under a path: "" for a line, or one such as "choices.0". False past the last.</summary>
        public bool TryGetMarkup(string path, int index, out TroupeMarkup markup)
        {
            var found = new NativeMarkup();
            markup = new TroupeMarkup();
            if (Native.troupe_event_markup(held, Path(path), TroupeClient.Index(index), &found) == 0)
                return false;
            IntPtr text = path == "" ? copy.text : Native.troupe_event_string(held, Path(path + ".text"));
            markup = new TroupeMarkup(
                new TroupeText(lease, found.name), CharsBefore(text, found.start), CharsBefore(text, found.end));
            return true;
        }

        static int CharsBefore(IntPtr text, UIntPtr offset) =>
            Encoding.UTF8.GetCharCount((byte*)text, (int)Math.Min((ulong)offset, (ulong)TroupeText.LengthAt(text)));
    }

    /// <summary>A part of a text that has markup. Its ends are indexes into the text as a C# string.</summary>
    public readonly struct TroupeMarkup
    {
        public readonly TroupeText Name;
        public readonly int Start, End;

        internal TroupeMarkup(TroupeText name, int start, int end) { Name = name; Start = start; End = end; }
    }
}
