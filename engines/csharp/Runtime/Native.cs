using System;
using System.Runtime.InteropServices;

namespace Troupe
{
    // The functions of <troupe/client.h> and <troupe/host.h>. Nothing here needs marshalling, so no call
    // allocates: a string is a pointer to UTF-8, and a bool is a byte.
    static unsafe class Native
    {
        const string Library = "libtroupe";

        [DllImport(Library)] public static extern IntPtr troupe_connect(NativeOptions* options);
        [DllImport(Library)] public static extern IntPtr troupe_join(IntPtr host, NativeOptions* options);
        [DllImport(Library)] public static extern void troupe_close(IntPtr client);
        [DllImport(Library)] public static extern NativeStatus* troupe_status(IntPtr client);
        [DllImport(Library)] public static extern NativeEvent* troupe_poll(IntPtr client);
        [DllImport(Library)] public static extern IntPtr troupe_event_string(NativeEvent* news, IntPtr path);
        [DllImport(Library)] public static extern long troupe_event_number(NativeEvent* news, IntPtr path);
        [DllImport(Library)] public static extern float troupe_event_real(NativeEvent* news, IntPtr path);
        [DllImport(Library)] public static extern UIntPtr troupe_event_count(NativeEvent* news, IntPtr path);
        [DllImport(Library)] public static extern void* troupe_event_bytes(NativeEvent* news, UIntPtr* size);
        [DllImport(Library)] public static extern IntPtr troupe_event_json(NativeEvent* news, IntPtr path);
        [DllImport(Library)] public static extern byte troupe_event_markup(
            NativeEvent* news, IntPtr path, UIntPtr index, NativeMarkup* markup);
        [DllImport(Library)] public static extern TroupeWait troupe_waiting_for(IntPtr client);
        [DllImport(Library)] public static extern NativeEvent* troupe_wait(IntPtr client, int timeoutMs);
        [DllImport(Library)] public static extern long troupe_command(IntPtr client, IntPtr text);
        [DllImport(Library)] public static extern long troupe_do(
            IntPtr client, IntPtr action, NativeParameter* parameters, UIntPtr count);
        [DllImport(Library)] public static extern long troupe_choose(
            IntPtr client, IntPtr dialogue, IntPtr choice);
        [DllImport(Library)] public static extern long troupe_skip_line(IntPtr client);
        [DllImport(Library)] public static extern long troupe_finish_step(
            IntPtr client, long step, byte done);
        [DllImport(Library)] public static extern long troupe_ask_suggestions(IntPtr client);
        [DllImport(Library)] public static extern long troupe_ask_why(
            IntPtr client, IntPtr actor, IntPtr field, int tick);
        [DllImport(Library)] public static extern long troupe_ask_why_believes(
            IntPtr client, IntPtr actor, IntPtr belief, int tick);
        [DllImport(Library)] public static extern long troupe_ask_why_remembers(
            IntPtr client, IntPtr actor, IntPtr deed, int tick);
        [DllImport(Library)] public static extern long troupe_ask_audio(IntPtr client, IntPtr audio);
        [DllImport(Library)] public static extern TroupeEntity troupe_next(
            IntPtr client, TroupeEntity previous);
        [DllImport(Library)] public static extern TroupeEntity troupe_find(IntPtr client, IntPtr name);
        [DllImport(Library)] public static extern byte troupe_info(
            IntPtr client, TroupeEntity entity, NativeInfo* info);
        [DllImport(Library)] public static extern TroupeEntity troupe_holder(
            IntPtr client, TroupeEntity entity);
        [DllImport(Library)] public static extern byte troupe_position(
            IntPtr client, TroupeEntity entity, int* x, int* y);
        [DllImport(Library)] public static extern byte troupe_is(
            IntPtr client, TroupeEntity entity, IntPtr kind);
        [DllImport(Library)] public static extern byte troupe_field(
            IntPtr client, TroupeEntity entity, UIntPtr index, NativeField* field);
        [DllImport(Library)] public static extern NativeValue troupe_get(
            IntPtr client, TroupeEntity entity, IntPtr field);
        [DllImport(Library)] public static extern byte troupe_member(
            IntPtr client, TroupeEntity entity, IntPtr field, UIntPtr index, NativeValue* key,
            NativeValue* value);
        [DllImport(Library)] public static extern byte troupe_change(
            IntPtr client, UIntPtr index, NativeChange* change);
        [DllImport(Library)] public static extern int troupe_advance(IntPtr host, double seconds);
        [DllImport(Library)] public static extern TroupeFieldId troupe_field_id(IntPtr client, IntPtr name);
        [DllImport(Library)] public static extern void troupe_set(
            IntPtr host, TroupeEntity entity, TroupeFieldId field, NativeInput* value);
        [DllImport(Library)] public static extern void troupe_set_member(
            IntPtr host, TroupeEntity entity, TroupeFieldId field, NativeInput* key, NativeInput* value);
        [DllImport(Library)] public static extern void troupe_set_ints(
            IntPtr host, TroupeFieldId field, TroupeEntity* entities, int* values, UIntPtr count);
        [DllImport(Library)] public static extern void troupe_set_numbers(
            IntPtr host, TroupeFieldId field, TroupeEntity* entities, float* values, UIntPtr count);
        [DllImport(Library)] public static extern void troupe_set_positions(
            IntPtr host, TroupeFieldId field, TroupeEntity* entities, TroupeVector* values, UIntPtr count);
        [DllImport(Library)] public static extern UIntPtr troupe_get_positions(
            IntPtr client, TroupeFieldId field, TroupeEntity* entities, TroupeVector* values, UIntPtr count);
        [DllImport(Library)] public static extern long troupe_spawn(
            IntPtr host, IntPtr kind, NativeSetting* settings, UIntPtr count);
        [DllImport(Library)] public static extern long troupe_remove(IntPtr host, TroupeEntity entity);
        [DllImport(Library)] public static extern long troupe_fail_step(
            IntPtr host, long step, IntPtr reason);
        [DllImport(Library)] public static extern long troupe_command_as(
            IntPtr host, IntPtr player, IntPtr text);
        [DllImport(Library)] public static extern long troupe_do_as(
            IntPtr host, IntPtr player, IntPtr action, NativeParameter* parameters, UIntPtr count);
        [DllImport(Library)] public static extern long troupe_choose_as(
            IntPtr host, IntPtr player, IntPtr dialogue, IntPtr choice);
        [DllImport(Library)] public static extern long troupe_skip_line_as(IntPtr host, IntPtr player);
        [DllImport(Library)] public static extern long troupe_save(IntPtr host);
        [DllImport(Library)] public static extern long troupe_load(
            IntPtr host, void* bytes, UIntPtr size, byte acceptLosses);
        [DllImport(Library)] public static extern byte troupe_event_walk(NativeEvent* news, TroupeWalk* walk);
        [DllImport(Library)] public static extern void troupe_set_sight(
            IntPtr host, TroupeEntity viewer, TroupeEntity target, byte sees);
        [DllImport(Library)] public static extern void troupe_set_way_cost(
            IntPtr host, TroupeEntity walker, TroupeEntity target, float cost);
        [DllImport(Library)] public static extern void troupe_set_hooks(NativeHooks* hooks);
        [DllImport(Library)] public static extern IntPtr troupe_kind_label(
            IntPtr client, TroupeEntity entity);
        [DllImport(Library)] public static extern IntPtr troupe_field_label(
            IntPtr client, TroupeEntity entity, IntPtr field);
        [DllImport(Library)] public static extern IntPtr troupe_word_label(
            IntPtr client, TroupeEntity entity, IntPtr field, IntPtr word);
        [DllImport(Library)] public static extern IntPtr troupe_phrase(IntPtr client, IntPtr english);
        [DllImport(Library)] public static extern IntPtr troupe_list_separator(
            IntPtr client, UIntPtr index, UIntPtr count);
        [DllImport(Library)] public static extern byte troupe_map_size(
            IntPtr client, int* width, int* height);
        [DllImport(Library)] public static extern byte troupe_is_wall(IntPtr client, int x, int y);
        [DllImport(Library)] public static extern IntPtr troupe_layer_name(IntPtr client, UIntPtr index);
        [DllImport(Library)] public static extern void troupe_watch_layer(
            IntPtr client, IntPtr layer, TroupeArea area);
        [DllImport(Library)] public static extern int troupe_layer_value(IntPtr client, int x, int y);
        [DllImport(Library)] public static extern IntPtr troupe_host(NativeHostOptions* options);
        [DllImport(Library)] public static extern IntPtr troupe_link(
            IntPtr host, TroupeRole role, byte forBrowser);
    }
}
