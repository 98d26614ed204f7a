using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Troupe
{
    // Unmanaged memory for one call's arguments. It is used again for the next, so calls make no garbage.
    sealed unsafe class Scratch : IDisposable
    {
        const int SmallestBlock = 1024;
        const int Alignment = 8;

        readonly List<IntPtr> fullBlocks = new List<IntPtr>();
        IntPtr block;
        long capacity;
        long used;

        public void Reset()
        {
            foreach (IntPtr full in fullBlocks)
                Marshal.FreeHGlobal(full);
            fullBlocks.Clear();
            used = 0;
        }

        public void Dispose()
        {
            Reset();
            Marshal.FreeHGlobal(block);
            block = IntPtr.Zero;
            capacity = 0;
        }

        public void* Take(long size)
        {
            long rounded = (size / Alignment + 1) * Alignment;
            if (rounded > capacity - used)
                Grow(Math.Max(rounded, Math.Max(2 * capacity, SmallestBlock)));
            void* memory = (byte*)block + used;
            used += rounded;
            return memory;
        }

        void Grow(long size)
        {
            IntPtr larger = Marshal.AllocHGlobal((IntPtr)size);
            fullBlocks.Add(block);
            block = larger;
            capacity = size;
            used = 0;
        }

        public IntPtr Optional(string text)
        {
            if (text == null)
                return IntPtr.Zero;
            if (text.IndexOf('\0') >= 0)
                throw new ArgumentException("A string for Troupe cannot hold U+0000.");
            int room = Encoding.UTF8.GetMaxByteCount(text.Length);
            var bytes = (byte*)Take(room + 1L);
            fixed (char* letters = text)
                bytes[Encoding.UTF8.GetBytes(letters, text.Length, bytes, room)] = 0;
            return (IntPtr)bytes;
        }

        public IntPtr Required(string text, string parameter) =>
            Optional(text ?? throw new ArgumentNullException(parameter));

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;
    }
}
