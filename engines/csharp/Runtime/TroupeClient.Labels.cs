namespace Troupe
{
    // What players read, in this client's language. These give strings, as the library may answer with the very
    // text that it was given, whose memory the next call uses again.
    public sealed partial class TroupeClient
    {
        public string KindLabel(TroupeEntity entity) => Text(Native.troupe_kind_label(Handle, entity));

        /// <summary>Null for a field that is not meant for players.</summary>
        public string FieldLabel(TroupeEntity entity, string field) =>
            Text(Native.troupe_field_label(Handle, entity, NewCall().Required(field, nameof(field))));

        /// <summary>For a word that the field holds. An action is a word of the field "doing".</summary>
        public string WordLabel(TroupeEntity entity, string field, string word) => Text(Native.troupe_word_label(
            Handle, entity, NewCall().Required(field, nameof(field)), scratch.Required(word, nameof(word))));

        /// <summary>The world's wording of one of the phrases in the manual, or else the English.</summary>
        public string Phrase(string english) =>
            Text(Native.troupe_phrase(Handle, NewCall().Required(english, nameof(english))));

        /// <summary>What goes before the item at that index in a list of so many.</summary>
        public string ListSeparator(int index, int count) =>
            Text(Native.troupe_list_separator(Handle, Index(index), Index(count)));
    }
}
