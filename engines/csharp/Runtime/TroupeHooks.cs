using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Troupe
{
    /// <summary>For the whole process.</summary>
    public static unsafe class TroupeHooks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void LogHook(IntPtr context, IntPtr line);

        // Unity's IL2CPP knows a callback by an attribute of this name.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }

        static readonly LogHook hook = Forward; // kept, as the library holds only a pointer to it
        static Action<string> log;
        static int openClients;

        /// <summary>
        /// Gets each line that would go to standard error: warnings, and the errors of a world. Any thread may
        /// call it, and it must not call Troupe. Set it only while there is no client. Null brings the default back.
        /// </summary>
        public static void SetLog(Action<string> log)
        {
            if (Volatile.Read(ref openClients) != 0)
                throw new InvalidOperationException("Set Troupe's log only while there is no client.");
            TroupeHooks.log = log;
            var hooks = new NativeHooks { log = Marshal.GetFunctionPointerForDelegate(hook) };
            Native.troupe_set_hooks(log == null ? null : &hooks);
            AppDomain.CurrentDomain.DomainUnload -= Unhook;
            AppDomain.CurrentDomain.DomainUnload += Unhook;
        }

        internal static void CountClients(int change) => Interlocked.Add(ref openClients, change);

        // Unity's editor unloads the scripts, and keeps the library.
        static void Unhook(object sender, EventArgs arguments) => Native.troupe_set_hooks(null);

        [MonoPInvokeCallback(typeof(LogHook))]
        static void Forward(IntPtr context, IntPtr line)
        {
            try
            {
                log(Encoding.UTF8.GetString((byte*)line, TroupeText.LengthAt(line)));
            }
            catch (Exception exception) // it cannot pass through C
            {
                Console.Error.WriteLine(exception);
            }
        }
    }
}
