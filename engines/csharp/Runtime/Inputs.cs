namespace Troupe
{
    /// <summary>A value to write. A bool, int, float, entity, vector or string turns into one.</summary>
    public readonly struct TroupeInput
    {
        /// <summary>Unsets a field.</summary>
        public static readonly TroupeInput None = new TroupeInput();

        readonly NativeInput plain;
        readonly string text;

        TroupeInput(NativeInput plain, string text = null) { this.plain = plain; this.text = text; }

        public static implicit operator TroupeInput(bool value) =>
            new TroupeInput(new NativeInput { type = TroupeType.Bool, number = Scratch.Flag(value) });
        public static implicit operator TroupeInput(int value) =>
            new TroupeInput(new NativeInput { type = TroupeType.Int, number = value });
        public static implicit operator TroupeInput(float value) =>
            new TroupeInput(new NativeInput { type = TroupeType.Number, real = value });
        public static implicit operator TroupeInput(TroupeEntity value) =>
            new TroupeInput(new NativeInput { type = TroupeType.Entity, number = value.Id });
        public static implicit operator TroupeInput(TroupeVector value) =>
            new TroupeInput(new NativeInput { type = TroupeType.Position, position = value });
        /// <summary>A word or a text.</summary>
        public static implicit operator TroupeInput(string value) =>
            new TroupeInput(new NativeInput { type = TroupeType.Text }, value);

        internal NativeInput ToNative(Scratch scratch)
        {
            NativeInput native = plain;
            native.text = scratch.Optional(text);
            return native;
        }
    }

    /// <summary>A first value of an entity that is spawned.</summary>
    public readonly struct TroupeSetting
    {
        readonly TroupeFieldId field;
        readonly TroupeInput key, value;

        public TroupeSetting(TroupeFieldId field, TroupeInput value) : this(field, TroupeInput.None, value) { }

        /// <summary>For a set or table.</summary>
        public TroupeSetting(TroupeFieldId field, TroupeInput key, TroupeInput value)
        {
            this.field = field;
            this.key = key;
            this.value = value;
        }

        internal NativeSetting ToNative(Scratch scratch) =>
            new NativeSetting { field = field, value = value.ToNative(scratch), key = key.ToNative(scratch) };
    }

    /// <summary>An action's parameter.</summary>
    public readonly struct TroupeParameter
    {
        readonly string name, text;
        readonly int number;

        /// <summary>An entity's name, a word, or a position such as "3, 4".</summary>
        public TroupeParameter(string name, string text) { this.name = name; this.text = text; number = 0; }

        public TroupeParameter(string name, int number) { this.name = name; text = null; this.number = number; }

        internal NativeParameter ToNative(Scratch scratch) => new NativeParameter
        {
            name = scratch.Required(name, nameof(name)),
            text = scratch.Optional(text),
            number = number,
        };
    }
}
