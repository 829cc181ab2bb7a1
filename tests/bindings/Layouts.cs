using System;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Poolc;

// Prints the binding's structs and enums as static assertions, for the C compiler to judge.
static class Layouts {
    static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLower();
    static void Claim(string claim) => Console.WriteLine($"_Static_assert({claim}, \"\");");

    public static void Print() {
        Console.WriteLine("#include <poolc/poolc.h>");
        foreach (var type in new[] { typeof(Native.Acquired), typeof(Native.Definition),
                                     typeof(Native.Event), typeof(Native.Prefab),
                                     typeof(Native.Options), typeof(Stats) }) {
            var name = "poolc_" + Snake(type.Name);
            Claim($"sizeof({name}) == {Marshal.SizeOf(type)}");
            foreach (var field in type.GetFields()) {
                var member = Snake(field.Name);
                Claim($"offsetof({name}, {member}) == {Marshal.OffsetOf(type, field.Name)}");
                Claim($"sizeof((({name} *)0)->{member}) == {SizeOf(field.FieldType)}");
            }
        }
        Claim($"sizeof(poolc_iter) <= {Marshal.SizeOf<Native.Iter>()}");
        Claim($"offsetof(poolc_iter, instance) == {Marshal.OffsetOf<Native.Iter>("Instance")}");
        Claim($"sizeof(poolc_walk) <= {Marshal.SizeOf<Native.Walk>()}");
        Claim($"offsetof(poolc_walk, instance) == {Marshal.OffsetOf<Native.Walk>("Instance")}");
        Claim($"offsetof(poolc_walk, handle) == {Marshal.OffsetOf<Native.Walk>("Handle")}");
        Claim($"sizeof(poolc_error) == {Native.ErrorSize}");
        Claim($"offsetof(poolc_error, message) == {sizeof(int)}");
        Claim($"POOLC_SAVE_LIVES == {Native.SaveLives}");
        foreach (var type in new[] { typeof(Result), typeof(Reason), typeof(LoadFlags),
                                     typeof(PrefabFlags), typeof(UpdateFlags) }) {
            foreach (var value in Enum.GetValues(type)) {
                Claim($"POOLC_{Snake(value.ToString()).ToUpper()} == {(int)value}");
            }
        }
    }

    static int SizeOf(Type type) => Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type)
                                                               : type);
}
