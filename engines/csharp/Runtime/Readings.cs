// What is read from a client. The numbers are copies, and the texts last until the next poll.
using System;

namespace Troupe
{
    public readonly struct TroupeStatus
    {
        readonly Lease lease;
        readonly NativeStatus copy;

        internal TroupeStatus(Lease lease, NativeStatus copy) { this.lease = lease; this.copy = copy; }

        public TroupeConnection Connection => copy.connection;
        /// <summary>Why the last connection ended, or "".</summary>
        public TroupeText Problem => new TroupeText(lease, copy.problem);
        /// <summary>The problem lies with the link or the name, not with the network.</summary>
        public bool Refused => copy.refused != 0;
        public TroupeRole Role => copy.role;
        /// <summary>The player whose view this is, or none.</summary>
        public TroupeEntity Self => copy.self;
        public int Tick => copy.tick;
        public bool Paused => copy.paused != 0;
        public double Speed => copy.speed;
        public bool Replay => copy.replay != 0;
        public int FirstTick => copy.first_tick;
        public int LastTick => copy.last_tick;
        public uint Unacknowledged => copy.unacknowledged;
        public ulong BytesReceived => copy.bytes_received;
        public ulong BytesSent => copy.bytes_sent;
    }

    public readonly struct TroupeInfo
    {
        readonly Lease lease;
        readonly NativeInfo copy;

        internal TroupeInfo(Lease lease, NativeInfo copy) { this.lease = lease; this.copy = copy; }

        public TroupeEntity Id => copy.id;
        public TroupeText Name => new TroupeText(lease, copy.name);
        public TroupeText Kind => new TroupeText(lease, copy.kind);
        /// <summary>What players call it.</summary>
        public TroupeText Title => new TroupeText(lease, copy.title);
        public TroupeText Description => new TroupeText(lease, copy.description);
        public TroupeText Glyph => new TroupeText(lease, copy.glyph);
        public TroupeText Color => new TroupeText(lease, copy.color);
        public TroupeText Doing => new TroupeText(lease, copy.doing);
        /// <summary>Its room, container or carrier.</summary>
        public TroupeEntity At => copy.at;
        public bool OnMap => copy.on_map != 0;
        public int X => copy.x;
        public int Y => copy.y;
        /// <summary>A player who is not connected.</summary>
        public bool Away => copy.away != 0;
        /// <summary>If not, it is only known by its name and title.</summary>
        public bool InSight => copy.in_sight != 0;
    }

    /// <summary>Its <see cref="Type"/> says which of the others to read.</summary>
    public readonly struct TroupeValue
    {
        readonly Lease lease;
        readonly NativeValue copy;

        internal TroupeValue(Lease lease, NativeValue copy) { this.lease = lease; this.copy = copy; }

        /// <summary>None also for a field that is unknown to this client.</summary>
        public TroupeType Type => copy.type;
        public bool Bool => copy.number != 0;
        public int Int => copy.number;
        public float Number => BitConverter.Int32BitsToSingle(copy.number);
        public TroupeEntity Entity => new TroupeEntity(copy.number);
        /// <summary>A word, a text, or an entity's name if it is in view; else "".</summary>
        public TroupeText Text => new TroupeText(lease, copy.text);
        public int X => copy.x;
        public int Y => copy.y;
    }

    public readonly struct TroupeField
    {
        readonly Lease lease;
        readonly NativeField copy;

        internal TroupeField(Lease lease, NativeField copy) { this.lease = lease; this.copy = copy; }

        /// <summary>With its groups, as in "mood.fear".</summary>
        public TroupeText Name => new TroupeText(lease, copy.name);
        public TroupeShape Shape => copy.shape;
        /// <summary>Of its value, a set's members or a table's values.</summary>
        public TroupeType Type => copy.type;
        /// <summary>Without a bound, the least int or float.</summary>
        public double Min => Bound(copy.min);
        public double Max => Bound(copy.max);

        double Bound(int bits) => Type == TroupeType.Number ? BitConverter.Int32BitsToSingle(bits) : (double)bits;
    }

    public readonly struct TroupeChange
    {
        readonly Lease lease;
        readonly NativeChange copy;

        internal TroupeChange(Lease lease, NativeChange copy) { this.lease = lease; this.copy = copy; }

        public TroupeChangeType Type => copy.type;
        public TroupeEntity Entity => copy.entity;
        /// <summary>This and the rest are for <see cref="TroupeChangeType.Changed"/>.</summary>
        public TroupeText Field => new TroupeText(lease, copy.field);
        /// <summary>In a set or table.</summary>
        public TroupeValue Key => new TroupeValue(lease, copy.key);
        public TroupeValue Before => new TroupeValue(lease, copy.before);
        public TroupeValue After => new TroupeValue(lease, copy.after);
    }
}
