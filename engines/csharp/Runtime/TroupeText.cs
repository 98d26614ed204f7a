using System;
using System.Text;

namespace Troupe
{
    /// <summary>
    /// A string that the library holds until the next poll. Comparing it allocates nothing, and turning it into
    /// a string makes a copy to keep. It is other people's text: escape it for wherever it is shown.
    /// </summary>
    public readonly unsafe struct TroupeText
    {
        readonly Lease lease;
        readonly IntPtr start;

        internal TroupeText(Lease lease, IntPtr start)
        {
            this.lease = lease;
            this.start = start;
        }

        /// <summary>Where C gives NULL. It then turns into a null string.</summary>
        public bool IsNull => start == IntPtr.Zero;
        public bool IsEmpty => Utf8.IsEmpty;

        /// <summary>The bytes themselves, which must not be read after the next poll.</summary>
        public ReadOnlySpan<byte> Utf8
        {
            get
            {
                if (IsNull)
                    return ReadOnlySpan<byte>.Empty;
                lease.Check();
                return new ReadOnlySpan<byte>((byte*)start, LengthAt(start));
            }
        }

        internal static int LengthAt(IntPtr start)
        {
            int length = 0;
            while (((byte*)start)[length] != 0)
                length++;
            return length;
        }

        public bool Equals(string other)
        {
            if (IsNull || other == null)
                return IsNull && other == null;
            if (other.IndexOf('\0') >= 0)
                return false;
            var theirs = (byte*)lease.Check().NewCall().Optional(other);
            var ours = (byte*)start;
            for (; *ours != 0 && *ours == *theirs; theirs++)
                ours++;
            return *ours == *theirs;
        }

        public override bool Equals(object other) =>
            other is TroupeText ? Equals((string)(TroupeText)other) : other is string && Equals((string)other);
        public override int GetHashCode() => ToString().GetHashCode();

        public override string ToString()
        {
            int length = Utf8.Length;
            return length == 0 ? "" : Encoding.UTF8.GetString((byte*)start, length);
        }

        public static implicit operator string(TroupeText text) => text.IsNull ? null : text.ToString();
        public static bool operator ==(TroupeText text, string other) => text.Equals(other);
        public static bool operator !=(TroupeText text, string other) => !text.Equals(other);
    }
}
