using System;

namespace Troupe
{
    // Commands and requests. Each returns the id of the one event that answers it.
    public sealed unsafe partial class TroupeClient
    {
        /// <summary>Is carried out once and in order, across lost connections too, and answered by an Ack.</summary>
        public long Command(string text) => Native.troupe_command(Handle, NewCall().Required(text, nameof(text)));

        /// <summary>A command as data.</summary>
        public long Do(string action, params TroupeParameter[] parameters) =>
            Do(action, new ReadOnlySpan<TroupeParameter>(parameters));

        public long Do(string action, ReadOnlySpan<TroupeParameter> parameters) => Native.troupe_do(
            Handle, NewCall().Required(action, nameof(action)), Copy(parameters), (UIntPtr)parameters.Length);

        /// <summary>Answers Choices by its "dialogue" and a choice's "name".</summary>
        public long Choose(string dialogue, string choice) => Native.troupe_choose(
            Handle, NewCall().Required(dialogue, nameof(dialogue)), scratch.Required(choice, nameof(choice)));

        /// <summary>Ends the line that is being said to this player.</summary>
        public long SkipLine() => Native.troupe_skip_line(Handle);

        /// <summary>For the host: a command of the player of that name, who needs no client.</summary>
        public long CommandAs(string player, string text) => Native.troupe_command_as(
            Handle, NewCall().Required(player, nameof(player)), scratch.Required(text, nameof(text)));

        public long DoAs(string player, string action, params TroupeParameter[] parameters) =>
            DoAs(player, action, new ReadOnlySpan<TroupeParameter>(parameters));

        public long DoAs(string player, string action, ReadOnlySpan<TroupeParameter> parameters) =>
            Native.troupe_do_as(Handle, NewCall().Required(player, nameof(player)),
                scratch.Required(action, nameof(action)), Copy(parameters), (UIntPtr)parameters.Length);

        public long ChooseAs(string player, string dialogue, string choice) =>
            Native.troupe_choose_as(Handle, NewCall().Required(player, nameof(player)),
                scratch.Required(dialogue, nameof(dialogue)), scratch.Required(choice, nameof(choice)));

        public long SkipLineAs(string player) =>
            Native.troupe_skip_line_as(Handle, NewCall().Required(player, nameof(player)));

        public long AskSuggestions() => Native.troupe_ask_suggestions(Handle);

        /// <summary>Needs the host link. A negative tick is the present.</summary>
        public long AskWhy(string actor, string field = null, int tick = -1) =>
            Native.troupe_ask_why(Handle, NewCall().Required(actor, nameof(actor)), scratch.Optional(field), tick);

        public long AskWhyBelieves(string actor, string belief, int tick = -1) => Native.troupe_ask_why_believes(
            Handle, NewCall().Required(actor, nameof(actor)), scratch.Required(belief, nameof(belief)), tick);

        public long AskWhyRemembers(string actor, string deed, int tick = -1) => Native.troupe_ask_why_remembers(
            Handle, NewCall().Required(actor, nameof(actor)), scratch.Required(deed, nameof(deed)), tick);

        /// <summary>Takes the "audio" of a Say, and is answered with the path of the file.</summary>
        public long AskAudio(string audio) =>
            Native.troupe_ask_audio(Handle, NewCall().Required(audio, nameof(audio)));

        NativeParameter* Copy(ReadOnlySpan<TroupeParameter> parameters)
        {
            var copies = (NativeParameter*)scratch.Take((long)parameters.Length * sizeof(NativeParameter));
            for (int i = 0; i < parameters.Length; i++)
                copies[i] = parameters[i].ToNative(scratch);
            return copies;
        }
    }
}
