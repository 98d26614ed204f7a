// Runs one of the Cases by its name, or prints the structs' layout as conditions in C.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Troupe;

static class Runner
{
    static void Main(string[] arguments)
    {
        if (arguments[0] == "layout")
        {
            foreach (Type type in typeof(TroupeClient).Assembly.GetTypes())
                if (Regex.IsMatch(type.Name, "^Native.|^Troupe(Vector|Area|Walk|Wait)$"))
                    PrintLayout(type);
            return;
        }
        Cases.Root = arguments[1];
        typeof(Cases).GetMethod(arguments[0]).Invoke(null, null);
        Console.WriteLine("passed");
    }

    static void PrintLayout(Type type)
    {
        string name = type.Name.Replace("Native", "Troupe");
        Console.WriteLine($"sizeof({name}) == {Marshal.SizeOf(type)}");
        foreach (FieldInfo field in type.GetFields())
        {
            string member = Regex.Replace(field.Name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();
            Type stored = field.FieldType.IsEnum ? typeof(int) : field.FieldType;
            Console.WriteLine($"offsetof({name}, {member}) == {Marshal.OffsetOf(type, field.Name)}");
            Console.WriteLine($"sizeof((({name} *)0)->{member}) == {Marshal.SizeOf(stored)}");
        }
    }
}
