// The headers' structs that hold a pointer or a bool, with their members' own names. The others are public as
// they are. Of a union, only the first member is declared.
using System;

#pragma warning disable 649 // the library sets them

namespace Troupe
{
    struct NativeOptions
    {
        public IntPtr link, name, language, token;
        public byte spectate, events_only, mark_acks;
        public int give_up_ms;
    }

    struct NativeFile
    {
        public IntPtr path, data;
        public UIntPtr size;
    }

    struct NativeHostOptions
    {
        public IntPtr world, files;
        public UIntPtr file_count;
        public ulong seed;
        public uint threads;
        public byte paused;
        public IntPtr language;
        public byte events_only;
        public IntPtr recording;
        public uint keep_seconds;
        public byte resume, accept_losses;
        public IntPtr listen, public_name, certificate, private_key;
        public uint max_clients;
    }

    struct NativeStatus
    {
        public TroupeConnection connection;
        public IntPtr problem;
        public byte refused;
        public TroupeRole role;
        public TroupeEntity self;
        public int tick;
        public byte paused;
        public double speed;
        public byte replay;
        public int first_tick, last_tick;
        public uint unacknowledged;
        public ulong bytes_received, bytes_sent;
    }

    struct NativeEvent
    {
        public TroupeEventType type;
        public IntPtr name;
        public int tick;
        public IntPtr actor, actor_title;
        public TroupeEntity actor_id;
        public IntPtr text;
        public long id;
        public byte ok;
    }

    struct NativeMarkup
    {
        public IntPtr name;
        public UIntPtr start, end;
    }

    struct NativeParameter
    {
        public IntPtr name, text;
        public int number;
    }

    struct NativeInfo
    {
        public TroupeEntity id;
        public IntPtr name, kind, title, description, glyph, color, doing;
        public TroupeEntity at;
        public byte on_map;
        public int x, y;
        public byte away, in_sight;
    }

    struct NativeValue
    {
        public TroupeType type;
        public int number;
        public IntPtr text;
        public int x, y;
    }

    struct NativeField
    {
        public IntPtr name;
        public TroupeShape shape;
        public TroupeType type;
        public int min, max;
    }

    struct NativeChange
    {
        public TroupeChangeType type;
        public TroupeEntity entity;
        public IntPtr field;
        public NativeValue key, before, after;
    }

    struct NativeInput
    {
        public TroupeType type;
        public int number;
        public float real;
        public TroupeVector position;
        public IntPtr text;
    }

    struct NativeSetting
    {
        public TroupeFieldId field;
        public NativeInput value, key;
    }

    struct NativeHooks
    {
        public IntPtr context, reallocate, out_of_memory, log, start_thread, join_thread;
    }
}
