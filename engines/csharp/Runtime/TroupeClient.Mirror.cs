using System;
using System.Runtime.InteropServices;

namespace Troupe
{
    // Reading the mirror: what this client perceives of the world.
    public sealed unsafe partial class TroupeClient
    {
        /// <summary>The entity after that one, in order of creation. None starts and ends the walk.</summary>
        public TroupeEntity Next(TroupeEntity previous) => Native.troupe_next(Handle, previous);

        /// <summary>None if none of that name is in view.</summary>
        public TroupeEntity Find(string name) => Native.troupe_find(Handle, NewCall().Required(name, nameof(name)));

        public bool TryGetInfo(TroupeEntity entity, out TroupeInfo info)
        {
            var native = new NativeInfo();
            bool found = Native.troupe_info(Handle, entity, &native) != 0;
            info = new TroupeInfo(new Lease(this), native);
            return found;
        }

        /// <summary>Its room, container or carrier.</summary>
        public TroupeEntity Holder(TroupeEntity entity) => Native.troupe_holder(Handle, entity);

        public bool TryGetTile(TroupeEntity entity, out int x, out int y)
        {
            x = y = 0;
            fixed (int* nativeX = &x, nativeY = &y)
                return Native.troupe_position(Handle, entity, nativeX, nativeY) != 0;
        }

        public bool TryGetPosition(TroupeEntity entity, TroupeFieldId field, out TroupeVector position)
        {
            position = new TroupeVector();
            fixed (TroupeVector* native = &position)
                return Native.troupe_get_positions(Handle, field, &entity, native, (UIntPtr)1) != UIntPtr.Zero;
        }

        /// <summary>Returns how many had one. The others are left as they are.</summary>
        public int GetPositions(TroupeFieldId field, ReadOnlySpan<TroupeEntity> entities, Span<TroupeVector> values)
        {
            UIntPtr count = Count(entities, values.Length);
            fixed (TroupeEntity* firstEntity = &MemoryMarshal.GetReference(entities))
            fixed (TroupeVector* firstValue = &MemoryMarshal.GetReference(values))
                return (int)Native.troupe_get_positions(Handle, field, firstEntity, firstValue, count);
        }

        /// <summary>Whether it is of this kind or one that descends from it.</summary>
        public bool Is(TroupeEntity entity, string kind) =>
            Native.troupe_is(Handle, entity, NewCall().Required(kind, nameof(kind))) != 0;

        /// <summary>The fields that the world gives an entity. False past the last.</summary>
        public bool TryGetField(TroupeEntity entity, int index, out TroupeField field)
        {
            var native = new NativeField();
            bool found = Native.troupe_field(Handle, entity, Index(index), &native) != 0;
            field = new TroupeField(new Lease(this), native);
            return found;
        }

        public TroupeValue Get(TroupeEntity entity, string field) =>
            new TroupeValue(new Lease(this), Native.troupe_get(Handle, entity, NewCall().Required(field, nameof(field))));

        /// <summary>A set's members, or a table's keys and values. False past the last.</summary>
        public bool TryGetMember(TroupeEntity entity, string field, int index, out TroupeValue key, out TroupeValue value)
        {
            var nativeKey = new NativeValue();
            var nativeValue = new NativeValue();
            IntPtr name = NewCall().Required(field, nameof(field));
            bool found = Native.troupe_member(Handle, entity, name, Index(index), &nativeKey, &nativeValue) != 0;
            key = new TroupeValue(new Lease(this), nativeKey);
            value = new TroupeValue(new Lease(this), nativeValue);
            return found;
        }

        /// <summary>What the latest Delta changed. False past the last.</summary>
        public bool TryGetChange(int index, out TroupeChange change)
        {
            var native = new NativeChange();
            bool found = Native.troupe_change(Handle, Index(index), &native) != 0;
            change = new TroupeChange(new Lease(this), native);
            return found;
        }

        /// <summary>False in a world without a map.</summary>
        public bool TryGetMapSize(out int width, out int height)
        {
            width = height = 0;
            fixed (int* nativeWidth = &width, nativeHeight = &height)
                return Native.troupe_map_size(Handle, nativeWidth, nativeHeight) != 0;
        }

        public bool IsWall(int x, int y) => Native.troupe_is_wall(Handle, x, y) != 0;

        /// <summary>The influence layers. Null past the last.</summary>
        public TroupeText LayerName(int index) => Text(Native.troupe_layer_name(Handle, Index(index)));

        /// <summary>Keeps one layer's values within an area up to date. Null stops it.</summary>
        public void WatchLayer(string layer, TroupeArea area) =>
            Native.troupe_watch_layer(Handle, NewCall().Optional(layer), area);

        public int LayerValue(int x, int y) => Native.troupe_layer_value(Handle, x, y);
    }
}
