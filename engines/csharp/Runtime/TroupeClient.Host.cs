using System;
using System.Runtime.InteropServices;

namespace Troupe
{
    // For the host, whether the session is in this process or far away.
    public sealed unsafe partial class TroupeClient
    {
        /// <summary>Call once a frame. A session in this process runs the ticks that are due, and counts them.</summary>
        public int Advance(double seconds) => Native.troupe_advance(Handle, seconds);

        /// <summary>The answer to a Start with an id.</summary>
        public long FinishStep(long step, bool done = true) =>
            Native.troupe_finish_step(Handle, step, Scratch.Flag(done));

        public long FailStep(long step, string reason) =>
            Native.troupe_fail_step(Handle, step, NewCall().Required(reason, nameof(reason)));

        /// <summary>For a name such as "mood.fear", in any kind that has it. It outlasts reloads.</summary>
        public TroupeFieldId FieldId(string name) =>
            Native.troupe_field_id(Handle, NewCall().Required(name, nameof(name)));

        /// <summary>Writes take effect at the start of the next tick, and get no Ack.</summary>
        public void Set(TroupeEntity entity, TroupeFieldId field, TroupeInput value)
        {
            NativeInput native = value.ToNative(NewCall());
            Native.troupe_set(Handle, entity, field, &native);
        }

        /// <summary>One cell of a table, or with a bool, one member of a set.</summary>
        public void SetMember(TroupeEntity entity, TroupeFieldId field, TroupeInput key, TroupeInput value)
        {
            NativeInput nativeKey = key.ToNative(NewCall());
            NativeInput nativeValue = value.ToNative(scratch);
            Native.troupe_set_member(Handle, entity, field, &nativeKey, &nativeValue);
        }

        /// <summary>A value for each entity. Ints also serve for bools and entities.</summary>
        public void SetInts(TroupeFieldId field, ReadOnlySpan<TroupeEntity> entities, ReadOnlySpan<int> values)
        {
            fixed (TroupeEntity* firstEntity = &MemoryMarshal.GetReference(entities))
            fixed (int* firstValue = &MemoryMarshal.GetReference(values))
                Native.troupe_set_ints(Handle, field, firstEntity, firstValue, Count(entities, values.Length));
        }

        public void SetNumbers(TroupeFieldId field, ReadOnlySpan<TroupeEntity> entities, ReadOnlySpan<float> values)
        {
            fixed (TroupeEntity* firstEntity = &MemoryMarshal.GetReference(entities))
            fixed (float* firstValue = &MemoryMarshal.GetReference(values))
                Native.troupe_set_numbers(Handle, field, firstEntity, firstValue, Count(entities, values.Length));
        }

        public void SetPositions(
            TroupeFieldId field, ReadOnlySpan<TroupeEntity> entities, ReadOnlySpan<TroupeVector> values)
        {
            fixed (TroupeEntity* firstEntity = &MemoryMarshal.GetReference(entities))
            fixed (TroupeVector* firstValue = &MemoryMarshal.GetReference(values))
                Native.troupe_set_positions(Handle, field, firstEntity, firstValue, Count(entities, values.Length));
        }

        /// <summary>For a viewer whose kind has <c>sight: host</c>. It holds until the next for that pair.</summary>
        public void SetSight(TroupeEntity viewer, TroupeEntity target, bool sees) =>
            Native.troupe_set_sight(Handle, viewer, target, Scratch.Flag(sees));

        /// <summary>A negative cost says that there is no way, and 0 brings the straight line back.</summary>
        public void SetWayCost(TroupeEntity walker, TroupeEntity target, float cost) =>
            Native.troupe_set_way_cost(Handle, walker, target, cost);

        /// <summary>Its Ack has the new entity's "entity_id", and its name as "entity".</summary>
        public long Spawn(string kind, params TroupeSetting[] settings) =>
            Spawn(kind, new ReadOnlySpan<TroupeSetting>(settings));

        public long Spawn(string kind, ReadOnlySpan<TroupeSetting> settings)
        {
            var copies = (NativeSetting*)NewCall().Take((long)settings.Length * sizeof(NativeSetting));
            for (int i = 0; i < settings.Length; i++)
                copies[i] = settings[i].ToNative(scratch);
            return Native.troupe_spawn(Handle, scratch.Required(kind, nameof(kind)), copies, (UIntPtr)settings.Length);
        }

        public long Remove(TroupeEntity entity) => Native.troupe_remove(Handle, entity);

        /// <summary>Answered by Saved, at the next poll if the session is in this process.</summary>
        public long Save() => Native.troupe_save(Handle);

        /// <summary>Replaces the session with a saved one. Every client then gets Loaded.</summary>
        public long Load(ReadOnlySpan<byte> save, bool acceptLosses = false)
        {
            fixed (byte* bytes = &MemoryMarshal.GetReference(save))
                return Native.troupe_load(Handle, bytes, (UIntPtr)save.Length, Scratch.Flag(acceptLosses));
        }

        static UIntPtr Count(ReadOnlySpan<TroupeEntity> entities, int values)
        {
            if (entities.Length != values)
                throw new ArgumentException($"There are {entities.Length} entities, but {values} values.");
            return (UIntPtr)values;
        }
    }
}
