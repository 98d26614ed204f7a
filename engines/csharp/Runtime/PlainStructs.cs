// Structs that are laid out as in C, so that a span of them goes to the library without a copy.
using System;

namespace Troupe
{
    /// <summary>Never used for another entity within a session, so it makes a good key.</summary>
    public readonly struct TroupeEntity : IEquatable<TroupeEntity>
    {
        public static readonly TroupeEntity None = new TroupeEntity(0);
        public static readonly TroupeEntity World = new TroupeEntity(1);

        public readonly int Id;

        public TroupeEntity(int id) { Id = id; }

        public bool Equals(TroupeEntity other) => Id == other.Id;
        public override bool Equals(object other) => other is TroupeEntity && Equals((TroupeEntity)other);
        public override int GetHashCode() => Id;
        /// <summary>As a host's command names it, such as <c>@17</c>.</summary>
        public override string ToString() => "@" + Id;
        public static bool operator ==(TroupeEntity a, TroupeEntity b) => a.Id == b.Id;
        public static bool operator !=(TroupeEntity a, TroupeEntity b) => a.Id != b.Id;
    }

    /// <summary>Stands for a field's name, for the client that gave it.</summary>
    public readonly struct TroupeFieldId
    {
        public readonly uint Id;

        public TroupeFieldId(uint id) { Id = id; }
    }

    /// <summary>Three floats, as an engine's Vector3 is.</summary>
    public struct TroupeVector
    {
        public float X, Y, Z;

        public TroupeVector(float x, float y, float z = 0) { X = x; Y = y; Z = z; }

        public override string ToString() => FormattableString.Invariant($"[{X}, {Y}, {Z}]");
    }

    public struct TroupeArea
    {
        public int X, Y, Width, Height;

        public TroupeArea(int x, int y, int width, int height) { X = x; Y = y; Width = width; Height = height; }
    }

    public struct TroupeWalk
    {
        /// <summary>Where the actor believes its target to be.</summary>
        public TroupeVector To;
        /// <summary>How near to there it has to come.</summary>
        public float Reach;
    }

    /// <summary>Poll again when the descriptor is ready, or the time is up. Either may be -1, for none.</summary>
    public struct TroupeWait
    {
        public int Descriptor;
        public short Events;
        public int TimeoutMs;
    }
}
