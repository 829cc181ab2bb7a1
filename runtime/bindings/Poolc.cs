// poolc for C#: pools of managed objects, kept by the poolc shared library of the same version.
//
// One thread uses a manager at a time. An exception in a callback never crosses native code: the
// call that ran the callback finishes, and then throws it (an AggregateException if several threw).
//
// This is one file so that a game can copy it alone. It holds, in order: plain values, prefabs,
// the manager, pools, the table of objects, the callbacks, and the declarations of the C library.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;
#if UNITY_5_3_OR_NEWER
using AOT;
#endif

namespace Poolc {

using Detail;

// ---- Values ----

public enum Result {
    Ok,
    Full,
    Stale,
    NotFound,
    Disabled,
    CreateFailed,
    Busy,
    NoMemory,
    BadBlob,
    BadVersion,
    BadPrefab,
    BadArgument,
    IoError,
    BadSnapshot
}

public enum Reason { Released, Evicted, Expired, Cleared }

[Flags]
public enum LoadFlags { DeferPrewarm = 1, LiftLimits = 2 }

/// What the game's code relies on. A load or reload that would break it fails.
[Flags]
public enum PrefabFlags { NeverEvict = 1, NeverRefuse = 2 }

/// One life of one instance. The default is never valid.
public struct Handle : IEquatable<Handle> {
    public readonly ulong Value;

    public Handle(ulong value) => Value = value;
    public bool Equals(Handle other) => Value == other.Value;
    public override bool Equals(object other) => other is Handle && Equals((Handle)other);
    public override int GetHashCode() => Value.GetHashCode();
    public static bool operator ==(Handle a, Handle b) => a.Value == b.Value;
    public static bool operator !=(Handle a, Handle b) => a.Value != b.Value;
}

public struct Live<T> {
    public T Instance;
    public Handle Handle;
}

/// Instance is null unless Result is Ok. Evicted is the life that ended to make room, if any.
public struct Acquired<T> {
    public T Instance;
    public Handle Handle, Evicted;
    public Result Result;
}

public struct Stats {
    public ulong Live, Idle, Peak, Acquired, Evicted, Refused, Expired, Created, Destroyed;
}

/// A load, reload, find, save or restore failed.
public sealed class PoolException : Exception {
    public Result Result { get; }

    public PoolException(Result result, string message) : base(message) => Result = result;
}

// ---- Prefabs ----

public abstract class Prefab {
    /// Read once, when a manager resolves the prefab.
    public PrefabFlags Flags;

    internal abstract Type Type { get; }

    /// Null if the object could not be made.
    internal abstract Item Create();
}

/// How to make and recycle the objects of one prefab id. These may acquire and release.
public abstract class PrefabOf<T> : Prefab
    where T : class {
    internal readonly Func<T> create;
    public Action<T, Reason> OnRelease;
    public Action<T> OnDestroy;

    internal PrefabOf(Func<T> create) {
        this.create = create ?? throw new ArgumentNullException(nameof(create));
    }

    internal override Type Type => typeof(T);
}

public sealed class Prefab<T> : PrefabOf<T>
    where T : class {
    public Action<T, Handle> OnAcquire;

    /// A null from `create` gives Result.CreateFailed.
    public Prefab(Func<T> create) : base(create) {}

    internal override Item Create() => new PlainItem(this).IfCreated();

    sealed class PlainItem : Item<T> {
        readonly Prefab<T> prefab;

        public PlainItem(Prefab<T> prefab) : base(prefab) => this.prefab = prefab;
        public override void RunAcquire(Argument unused) => prefab.OnAcquire?.Invoke(Typed, Handle);
    }
}

/// A prefab whose OnAcquire takes the argument of Pool.AcquireWith, or else TArgument's default.
public sealed class Prefab<T, TArgument> : PrefabOf<T>
    where T : class {
    public Action<T, Handle, TArgument> OnAcquire;

    public Prefab(Func<T> create) : base(create) {}

    internal override Item Create() => new ItemWithArgument(this).IfCreated();

    sealed class ItemWithArgument : Item<T> {
        readonly Prefab<T, TArgument> prefab;

        public ItemWithArgument(Prefab<T, TArgument> prefab) : base(prefab) => this.prefab = prefab;

        public override void RunAcquire(Argument given) {
            prefab.OnAcquire?.Invoke(Typed, Handle, Argument<TArgument>.Read(given));
        }
    }
}

// ---- The manager ----

/// Owns every pool and instance until Dispose. After that, it and its pools throw
/// ObjectDisposedException. It has no finalizer, which would run callbacks on another thread.
public sealed partial class PoolManager : IDisposable {
    readonly Func<string, Prefab> resolve;
    readonly Action<string> log;
    readonly Stream trace;
    readonly List<GCHandle> roots = new List<GCHandle>();
    readonly byte[] error = new byte[Native.ErrorSize];
    internal readonly ItemTable Items = new ItemTable();
    Dictionary<string, Prefab> prefabs = new Dictionary<string, Prefab>();
    IntPtr pointer;

    /// `resolve` is asked once for each prefab id, and returns null for one it does not know.
    /// `log` defaults to stderr. `trace` records play for `poolc tune`; close it after Dispose.
    /// None of the three may call the manager. With a `handleSeed` other than 0, the same calls
    /// give the same handles in every manager.
    public PoolManager(byte[] blob, Func<string, Prefab> resolve, Action<string> log = null,
                       Stream trace = null, LoadFlags flags = 0, uint handleSeed = 0) {
        var size = SizeOf(blob);
        this.resolve = resolve ?? throw new ArgumentNullException(nameof(resolve));
        this.log = log ?? Console.Error.WriteLine;
        this.trace = trace;
        try {
            releasedAddress = Root(released, GCHandleType.Pinned).AddrOfPinnedObject();
            var self = GCHandle.ToIntPtr(Root(this, GCHandleType.Normal));
            var options = new Native.Options { Flags = flags, HandleSeed = handleSeed };
            options.Resolver = new Native.Callback(resolveThunk, self);
            options.Log = new Native.Callback(logThunk, self);
            if (trace != null) {
                options.Trace = new Native.Callback(traceThunk, self);
            }
            pointer = Native.poolc_load(blob, size, ref options, error);
            FinishWithError();
        } catch {
            Dispose();
            throw;
        }
    }

    public bool IsDisposed => state == State.Disposed;

    /// T is the prefab's type, or a base class or interface of it. Throws PoolException if it is
    /// not, or if the name is unknown.
    public Pool<T> Find<T>(string name)
        where T : class {
        var pool = Finish(Native.poolc_find(Pointer, Native.Bytes(name), null));
        if (pool != IntPtr.Zero) {
            // The library compares types by name. It is asked only when no other name could fit,
            // so that it logs a mismatch, and holds a pool with no prefab yet to this type.
            var id = Native.Text(Native.poolc_pool_definition(pool).Prefab);
            if (prefabs.TryGetValue(id, out var prefab) ? !typeof(T).IsAssignableFrom(prefab.Type)
                                                        : typeof(T).IsSealed) {
                var type = Native.Bytes(typeof(T).FullName);
                pool = Finish(Native.poolc_find(Pointer, Native.Bytes(name), type));
            }
        }
        if (pool == IntPtr.Zero) {
            throw new PoolException(Result.NotFound, $"no pool '{name}' holds {typeof(T)}");
        }
        return new Pool<T>(this, pool);
    }

    /// All pools, or those of one group, in the order declared.
    public List<Pool<object>> ListPools(string group = null) {
        var name = group == null ? null : Native.Bytes(group);
        var pools = new List<Pool<object>>();
        IntPtr next;
        while ((next = Native.poolc_pool_at(Pointer, name, (UIntPtr)pools.Count)) != IntPtr.Zero) {
            pools.Add(new Pool<object>(this, next));
        }
        return Finish(pools);
    }

    /// Every group's name, in the order in which the pools first use them.
    public List<string> ListGroups() {
        var names = new List<string>();
        var seen = new HashSet<string>();
        foreach (var pool in ListPools()) {
            names.AddRange(Array.FindAll(pool.Groups, seen.Add));
        }
        return names;
    }

    /// The sums for a group's pools. Peak is the most that were live together, or 0 without a cap.
    public Stats GroupStats(string name) {
        return Finish(Native.poolc_group_stats(Pointer, Native.Bytes(name)));
    }

    /// Null once the life has ended.
    public T Get<T>(Handle handle)
        where T : class {
        // During a restore, a callback may ask for a life that the table has not heard of yet.
        var item = state == State.Ready ? Items.Find(handle)
                                        : Items.At(Native.poolc_get(Pointer, handle.Value));
        return (T)item?.Instance;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Result Release(Handle handle) {
        return RunsHooksItself ? ReleaseAndRunHook(handle)
                               : Finish(Native.poolc_release(Pointer, handle.Value));
    }

    public Result Discard(Handle handle) => Finish(Native.poolc_discard(Pointer, handle.Value));
    public Result Evict(Handle handle) => Finish(Native.poolc_evict(Pointer, handle.Value));
    public Result Touch(Handle handle) => Finish(Native.poolc_touch(Pointer, handle.Value));
    public double TimeLeft(Handle handle) => Native.poolc_time_left(Pointer, handle.Value);
    public Result Advance(double seconds) => Finish(Native.poolc_advance(Pointer, seconds));
    public Result FlushTrace() => Finish(Native.poolc_flush_trace(Pointer));

    public Result Pin(Handle handle, bool pinned = true) {
        return Finish(Native.poolc_pin(Pointer, handle.Value, (byte)(pinned ? 1 : 0)));
    }

    public Result ReleaseAfter(Handle handle, double seconds) {
        return Finish(Native.poolc_release_after(Pointer, handle.Value, seconds));
    }

    public Result ReleaseGroup(string name) {
        return Finish(Native.poolc_release_group(Pointer, Native.Bytes(name)));
    }

    /// After LoadFlags.DeferPrewarm: creates up to `mostCreates`, and returns how many remain.
    public long Prewarm(int mostCreates) {
        return (long)Finish(Native.poolc_prewarm(Pointer, (UIntPtr)Math.Max(mostCreates, 0)));
    }

    /// Throws PoolException, and changes nothing, if the blob is refused.
    public void Reload(byte[] blob) {
        var known = new Dictionary<string, Prefab>(prefabs);
        var result = Native.poolc_reload(Pointer, blob, SizeOf(blob), error);
        if (result != Result.Ok) {
            prefabs = known;
        }
        FinishReplacing(result);
    }

    /// A snapshot of the lives, with their handles, ages and deadlines. The game saves its objects'
    /// fields itself, by handle.
    public byte[] Save() {
        var snapshot = new byte[Save(Array.Empty<byte>())];
        Save(snapshot);
        return snapshot;
    }

    /// Returns the snapshot's size, and writes it only if it fits. It makes no garbage.
    public int Save(byte[] buffer) {
        var size = Native.poolc_save(Pointer, buffer, SizeOf(buffer), error);
        if ((Result)BitConverter.ToInt32(error, 0) == Result.NoMemory) {
            size = Native.poolc_save(Pointer, null, UIntPtr.Zero, error); // This only measures.
        }
        FinishWithError();
        return checked((int)size.ToUInt64());
    }

    /// Ends the present lives with Reason.Cleared, then begins the saved ones, oldest first. Throws
    /// PoolException, and changes nothing, if the snapshot is refused.
    public void Restore(byte[] snapshot) => Restore(snapshot, (int)SizeOf(snapshot));

    /// Restores from the first `size` bytes of a buffer.
    public void Restore(byte[] buffer, int size) {
        if (size < 0 || size > (int)SizeOf(buffer)) {
            throw new ArgumentOutOfRangeException(nameof(size));
        }
        FinishReplacing(Native.poolc_restore(Pointer, buffer, (UIntPtr)size, error));
    }

    /// Releases and destroys every instance. A second call does nothing.
    public void Dispose() {
        if (state != State.Ready && state != State.Disposed) {
            throw new InvalidOperationException("a callback cannot dispose of its PoolManager");
        }
        if (pointer != IntPtr.Zero) {
            Native.poolc_unload(Pointer);
            pointer = IntPtr.Zero;
        }
        state = State.Disposed;
        roots.ForEach(root => root.Free());
        roots.Clear();
        Finish(Result.Ok);
    }

    // Counts the reloads and restores. A native loop or walk does not survive one.
    internal int Version { get; private set; }

    internal void CheckLoop(int version) {
        Check();
        if (version != Version) {
            throw new InvalidOperationException("a foreach cannot go on after a reload or restore");
        }
    }

    void FinishReplacing(Result result) {
        if (result == Result.Ok) {
            Version++;
            releasesMayWait = Native.poolc_impl_releases_may_destroy(pointer) == 0;
        }
        FinishWithError();
    }

    void FinishWithError() {
        var code = Finish((Result)BitConverter.ToInt32(error, 0));
        if (code != Result.Ok) {
            var text = Encoding.UTF8.GetString(error, sizeof(int), error.Length - sizeof(int));
            throw new PoolException(code, text.Split('\0')[0]);
        }
    }

    static UIntPtr SizeOf(byte[] bytes) {
        return (UIntPtr)(bytes ?? throw new ArgumentNullException(nameof(bytes))).Length;
    }

    GCHandle Root(object target, GCHandleType type) {
        roots.Add(GCHandle.Alloc(target, type));
        return roots[roots.Count - 1];
    }
}

// ---- Pools ----

/// Stays valid across reloads.
public sealed class Pool<T>
    where T : class {
    readonly PoolManager manager;
    readonly IntPtr pointer;
    Argument lastArgument; // Kept so that AcquireWith makes no garbage.

    internal Pool(PoolManager manager, IntPtr pointer) {
        this.manager = manager;
        this.pointer = pointer;
    }

    IntPtr Pointer => manager.Checked(pointer);
    public string Name => Native.Text(Native.poolc_pool_definition(Pointer).Name);
    public Stats Stats => Native.poolc_pool_stats(Pointer);
    public Handle NextVictim => new Handle(Native.poolc_next_victim(Pointer));

    /// True if the next acquire would have to evict or refuse, because the pool or its group is
    /// full.
    public bool IsFull => Native.poolc_is_full(Pointer) != 0;

    public string[] Groups {
        get {
            var definition = Native.poolc_pool_definition(Pointer);
            var names = new string[definition.GroupCount];
            for (int i = 0; i < names.Length; i++) {
                names[i] = Native.Text(Marshal.ReadIntPtr(definition.Groups, i * IntPtr.Size));
            }
            return names;
        }
    }

    /// If a callback throws, the new life ends, since the caller never gets its handle. If it was
    /// OnAcquire that threw, the object is also destroyed.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Acquired<T> Acquire(int priority = 0) => Acquire(priority, null);

    /// Passes `argument` to the OnAcquire of a Prefab<T, TArgument>. Other prefabs ignore it.
    public Acquired<T> AcquireWith<TArgument>(TArgument argument, int priority = 0) {
        var carrier = lastArgument as Argument<TArgument> ?? new Argument<TArgument>();
        lastArgument = carrier;
        var outer = carrier.Value; // A callback of an acquire may acquire again.
        carrier.Value = argument;
        try {
            return Acquire(priority, carrier);
        } finally {
            carrier.Value = outer;
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    Acquired<T> Acquire(int priority, Argument argument) {
        var item = manager.Acquire(pointer, priority, argument, out var got);
        Acquired<T> acquired;
        acquired.Instance = item is Item<T> exact ? exact.Typed : Convert(item);
        acquired.Handle = new Handle(got.Handle);
        acquired.Evicted = new Handle(got.Evicted);
        acquired.Result = got.Result;
        return acquired;
    }

    T Convert(Item item) {
        var instance = item?.Instance as T;
        if (item != null && instance == null) {
            // The pool had no prefab when it was found, and a reload has given it one.
            manager.Release(item.Handle);
            throw new PoolException(
                Result.BadPrefab,
                $"pool '{Name}' holds {item.Instance.GetType()}, not {typeof(T)}");
        }
        return instance;
    }

    public void ReleaseAll() {
        Native.poolc_release_all(Pointer);
        manager.Finish(Result.Ok);
    }

    /// For `foreach`, in no particular order. The body may acquire and release.
    public Enumerator GetEnumerator() => new Enumerator(this);

    /// For `foreach`, by age. Lives that begin, or are touched or unpinned, meanwhile are left out.
    public Walk OldestFirst() => new Walk(manager, Native.poolc_oldest_first(Pointer));
    public Walk NewestFirst() => new Walk(manager, Native.poolc_newest_first(Pointer));

    public struct Enumerator {
        readonly Pool<T> pool;
        readonly int version;
        Native.Iter loop;
        Live<T> current;

        internal Enumerator(Pool<T> pool) : this() {
            this.pool = pool;
            version = pool.manager.Version;
            loop = Native.poolc_each(pool.Pointer);
        }

        public Live<T> Current => current;

        public bool MoveNext() {
            pool.manager.CheckLoop(version);
            if (Native.poolc_next(ref loop) == 0) {
                return false;
            }
            var item = pool.manager.Items.At(loop.Instance);
            current.Instance = (T)item.Instance;
            // During a restore, the item of a life whose OnAcquire is yet to run has no handle.
            current.Handle =
                item.IsLive ? item.Handle : new Handle(Native.poolc_iter_handle(ref loop));
            return true;
        }
    }

    public struct Walk {
        readonly PoolManager manager;
        readonly int version;
        Native.Walk walk;
        Live<T> current;

        internal Walk(PoolManager manager, Native.Walk walk) : this() {
            this.manager = manager;
            this.walk = walk;
            version = manager.Version;
        }

        public Live<T> Current => current;
        public Walk GetEnumerator() => this;

        public bool MoveNext() {
            manager.CheckLoop(version);
            if (Native.poolc_step(ref walk) == 0) {
                return false;
            }
            current.Instance = (T)manager.Items.At(walk.Instance).Instance;
            current.Handle = new Handle(walk.Handle);
            return true;
        }
    }
}

// ---- The table of objects ----

// A game that compiles this file sees its internal names too, and may have an Item of its own.
namespace Detail {

// Carries an argument to OnAcquire without boxing it.
abstract class Argument {
    public abstract object Boxed { get; }
}

sealed class Argument<T> : Argument {
    public T Value;

    public override object Boxed => Value;

    public static T Read(Argument given) {
        var exact = given as Argument<T>;
        return exact != null ? exact.Value : given != null ? (T)given.Boxed : default(T);
    }
}

// One pooled object, from its creation to its destruction.
abstract class Item {
    public object Instance;
    public Handle Handle; // The default, unless it is live.

    public bool IsLive => Handle.Value != 0;
    public Item IfCreated() => Instance == null ? null : this;
    public abstract void RunAcquire(Argument argument);
    public abstract void RunRelease(Reason reason);
    public abstract void RunDestroy();
}

// It holds the object by its own type too, since a cast in generic code is slow.
abstract class Item<T> : Item
    where T : class {
    readonly PrefabOf<T> prefab;
    public readonly T Typed;

    protected Item(PrefabOf<T> prefab) {
        this.prefab = prefab;
        Instance = Typed = prefab.create();
    }

    public override void RunRelease(Reason reason) => prefab.OnRelease?.Invoke(Typed, reason);
    public override void RunDestroy() => prefab.OnDestroy?.Invoke(Typed);
}

// Finds an item from a native instance, which holds the item's index, or from a handle.
sealed class ItemTable {
    readonly Stack<int> freeIndices = new Stack<int>();
    Item[] items = new Item[64];
    int indexCount;
    // By slot id, which is the low half of a handle. Reloads and restores give ids to other slots,
    // so an entry counts only if its item has the handle that was asked for.
    int[] indexById = new int[128];

    public void Add(IntPtr instance, Item item) {
        int index = freeIndices.Count > 0 ? freeIndices.Pop() : indexCount++;
        if (index == items.Length) {
            Array.Resize(ref items, 2 * index);
        }
        items[index] = item;
        Marshal.WriteInt32(instance, index);
    }

    public Item Remove(IntPtr instance) {
        int index = Marshal.ReadInt32(instance);
        var item = items[index];
        items[index] = null;
        freeIndices.Push(index);
        return item;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Item BeginLife(IntPtr instance, ulong handle) {
        uint id = (uint)handle;
        if (id >= (uint)indexById.Length) {
            Array.Resize(ref indexById, checked(2 * (int)id));
        }
        var item = items[indexById[id] = Marshal.ReadInt32(instance)];
        item.Handle = new Handle(handle);
        return item;
    }

    public Item At(IntPtr instance) {
        return instance == IntPtr.Zero ? null : items[Marshal.ReadInt32(instance)];
    }

    // Null for a stale handle.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Item Find(Handle handle) {
        uint id = (uint)handle.Value;
        var item = id < (uint)indexById.Length ? items[indexById[id]] : null;
        return item != null && item.Handle.Value == handle.Value && item.IsLive ? item : null;
    }
}

}

// ---- Running callbacks ----
//
// Crossing between C# and C costs more than the pools' own work. So the game's own Acquire and
// Release run OnAcquire and OnRelease from here, and tell the library only if that callback uses
// the manager. Releases also wait, and go with the next native call. The game cannot see either
// shortcut. The library runs all other callbacks; runtime/src/pool/binding.h describes its side.

public sealed partial class PoolManager {
    enum State {
        Ready,
        InOnAcquire, // In these two, the library has not been told of the callback yet.
        InOnRelease,
        InHook,
        Closed, // In resolve, log or trace.
        Disposed
    }

    State state;
    ulong hookedHandle;      // Whose OnAcquire or OnRelease is running, in those two states.
    Argument nativeArgument; // For the OnAcquire that the library is about to run.
    List<Exception> failures;

    // Lives that have ended, although the library does not know yet.
    readonly ulong[] released = new ulong[64];
    readonly IntPtr releasedAddress;
    int releasedCount;
    bool releasesMayWait = true;

    bool RunsHooksItself {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => state == State.Ready && trace == null;
    }

    IntPtr Pointer => Checked(pointer);

    internal IntPtr Checked(IntPtr native) {
        Check();
        return native;
    }

    // Comes before every native call, and brings the library up to date.
    void Check() {
        if (releasedCount > 0) {
            SendReleases();
        }
        switch (state) {
        case State.InOnAcquire:
        case State.InOnRelease:
            byte releases = (byte)(state == State.InOnRelease ? 1 : 0);
            Native.poolc_impl_enter_hook(pointer, hookedHandle, releases);
            state = State.InHook;
            break;
        case State.Closed:
            throw new InvalidOperationException("resolve, log and trace cannot use the pools");
        case State.Disposed:
            throw new ObjectDisposedException(nameof(PoolManager));
        }
    }

    void SendReleases() {
        int count = releasedCount;
        releasedCount = 0;
        Native.poolc_impl_release_unhooked(pointer, releasedAddress, count);
    }

    // Ends each native call that can run a callback, by throwing what the callbacks threw.
    internal T Finish<T>(T result) {
        if (failures != null) {
            ThrowFailures();
        }
        return result;
    }

    void ThrowFailures() {
        var thrown = failures.Count == 1 ? failures[0] : new AggregateException(failures);
        failures = null;
        ExceptionDispatchInfo.Capture(thrown).Throw();
    }

    void Remember(Exception failure) => (failures = failures ?? new List<Exception>()).Add(failure);

    // Null unless the result is Ok.
    internal Item Acquire(IntPtr pool, int priority, Argument argument, out Native.Acquired got) {
        Item item;
        if (RunsHooksItself) {
            int count = releasedCount;
            releasedCount = 0;
            Native.poolc_impl_acquire_unhooked(pool, priority, releasedAddress, count, out got);
            item = got.Result == Result.Ok ? Items.BeginLife(got.Instance, got.Handle) : null;
            if (item != null) {
                RunOnAcquire(item, argument, got.Handle);
            }
            if (item != null && item.Handle.Value != got.Handle) { // OnAcquire ended its own life.
                got = new Native.Acquired { Evicted = got.Evicted, Result = Result.Stale };
                item = null;
            }
        } else {
            got = AcquireWithNativeHook(Checked(pool), priority, argument);
            item = Items.At(got.Instance);
        }
        if (failures != null) {
            Native.poolc_release(pointer, got.Handle);
            ThrowFailures();
        }
        return item;
    }

    Native.Acquired AcquireWithNativeHook(IntPtr pool, int priority, Argument argument) {
        var outer = nativeArgument;
        nativeArgument = argument;
        var got = Native.poolc_acquire_with(pool, priority, IntPtr.Zero);
        nativeArgument = outer;
        return got;
    }

    // This and ReleaseAndRunHook do Guard's work in place, because they must be fast.
    void RunOnAcquire(Item item, Argument argument, ulong handle) {
        var earlier = failures;
        if (earlier != null) {
            failures = null;
        }
        state = State.InOnAcquire;
        hookedHandle = handle;
        try {
            item.RunAcquire(argument);
        } catch (Exception exception) {
            Remember(exception);
            Native.poolc_discard(Pointer, handle);
        }
        if (state == State.InHook) {
            Native.poolc_impl_leave_hook(pointer);
        }
        state = State.Ready;
        if (earlier != null) {
            earlier.AddRange(failures ?? new List<Exception>());
            failures = earlier;
        }
    }

    Result ReleaseAndRunHook(Handle handle) {
        var item = Items.Find(handle);
        if (item == null) {
            return Result.Stale;
        }
        item.Handle = default(Handle);
        state = State.InOnRelease;
        hookedHandle = handle.Value;
        try {
            item.RunRelease(Reason.Released);
        } catch (Exception exception) {
            Remember(exception);
        }
        bool entered = state == State.InHook;
        state = State.Ready;
        if (entered) {
            Native.poolc_impl_leave_hook(pointer);
        } else {
            released[releasedCount++] = handle.Value;
            if (releasedCount == released.Length || !releasesMayWait) {
                SendReleases();
            }
        }
        if (failures != null) {
            ThrowFailures();
        }
        return Result.Ok;
    }

    // Runs the body of a callback from the library, and returns 1 if it succeeded. Earlier failures
    // are set aside meanwhile, or a call made by the body would throw them. A body that captured a
    // variable would be allocated on every call.
    byte Guard<TA, TB>(State during, TA a, TB b, Func<PoolManager, TA, TB, bool> body) {
        var earlier = failures;
        var before = state;
        failures = null;
        state = during;
        try {
            bool succeeded = body(this, a, b);
            failures = earlier;
            return (byte)(succeeded ? 1 : 0);
        } catch (Exception exception) {
            failures = earlier;
            Remember(exception);
            return 0;
        } finally {
            state = before;
        }
    }

    sealed class Binding {
        public PoolManager Manager;
        public Prefab Prefab;
    }

    static T Unwrap<T>(IntPtr handle) => (T)GCHandle.FromIntPtr(handle).Target;

    static byte RunHook(ref Native.Event about,
                        Func<PoolManager, Prefab, Native.Event, bool> body) {
        var binding = Unwrap<Binding>(about.User);
        return binding.Manager.Guard(State.InHook, binding.Prefab, about, body);
    }

    [MonoPInvokeCallback(typeof(Native.Create))]
    static byte OnCreate(ref Native.Event about) => RunHook(ref about, (manager, prefab, e) => {
        var item = prefab.Create();
        if (item != null) {
            manager.Items.Add(e.Instance, item);
        }
        return item != null;
    });

    [MonoPInvokeCallback(typeof(Native.Hook))]
    static void OnAcquire(ref Native.Event about) {
        byte succeeded = RunHook(ref about, (manager, prefab, e) => {
            manager.Items.BeginLife(e.Instance, e.Handle).RunAcquire(manager.nativeArgument);
            return true;
        });
        if (succeeded == 0) {
            Native.poolc_discard(about.Manager, about.Handle);
        }
    }

    [MonoPInvokeCallback(typeof(Native.Hook))]
    static void OnRelease(ref Native.Event about) => RunHook(ref about, (manager, prefab, e) => {
        var item = manager.Items.At(e.Instance);
        item.Handle = default(Handle);
        item.RunRelease(e.Reason);
        return true;
    });

    [MonoPInvokeCallback(typeof(Native.Hook))]
    static void OnDestroy(ref Native.Event about) => RunHook(ref about, (manager, prefab, e) => {
        manager.Items.Remove(e.Instance).RunDestroy();
        return true;
    });

    [MonoPInvokeCallback(typeof(Native.Resolve))]
    static byte OnResolve(IntPtr user, IntPtr id, IntPtr result) {
        return Unwrap<PoolManager>(user).Guard(
            State.Closed, id, result, (manager, text, to) => manager.Bind(Native.Text(text), to));
    }

    [MonoPInvokeCallback(typeof(Native.Log))]
    static void OnLog(IntPtr user, IntPtr message) {
        Unwrap<PoolManager>(user).Guard(State.Closed, message, 0, (manager, text, unused) => {
            manager.log(Native.Text(text));
            return true;
        });
    }

    [MonoPInvokeCallback(typeof(Native.Trace))]
    static byte OnTrace(IntPtr user, IntPtr bytes, UIntPtr size) {
        return Unwrap<PoolManager>(user).Guard(
            State.Closed, bytes, (int)size, (manager, from, count) => manager.Record(from, count));
    }

    bool Bind(string id, IntPtr result) {
        var prefab = resolve(id);
        if (prefab == null) {
            return false;
        }
        prefabs[id] = prefab;
        var type = Root(Native.Bytes(prefab.Type.FullName), GCHandleType.Pinned);
        var binding = Root(new Binding { Manager = this, Prefab = prefab }, GCHandleType.Normal);
        var bound = new Native.Prefab { Type = type.AddrOfPinnedObject() };
        bound.Size = (UIntPtr)sizeof(int);
        bound.OnCreate = Marshal.GetFunctionPointerForDelegate(createThunk);
        bound.OnAcquire = Marshal.GetFunctionPointerForDelegate(acquireThunk);
        bound.OnRelease = Marshal.GetFunctionPointerForDelegate(releaseThunk);
        bound.OnDestroy = Marshal.GetFunctionPointerForDelegate(destroyThunk);
        bound.User = GCHandle.ToIntPtr(binding);
        bound.Flags = (uint)prefab.Flags | Native.SaveLives;
        Marshal.StructureToPtr(bound, result, false);
        return true;
    }

    // A full disk must not stop the game. After a false, the library stops recording.
    bool Record(IntPtr bytes, int size) {
        try {
            trace.Write(Native.Copy(bytes, size), 0, size);
            trace.Flush();
            return true;
        } catch (Exception exception) {
            log($"the trace stream threw {exception.GetType().Name}: {exception.Message}");
            return false;
        }
    }

    // Native code holds pointers to these, so they must never be collected.
    static readonly Native.Create createThunk = OnCreate;
    static readonly Native.Hook acquireThunk = OnAcquire, releaseThunk = OnRelease;
    static readonly Native.Hook destroyThunk = OnDestroy;
    static readonly Native.Resolve resolveThunk = OnResolve;
    static readonly Native.Log logThunk = OnLog;
    static readonly Native.Trace traceThunk = OnTrace;
}

// ---- The C library ----

#if !UNITY_5_3_OR_NEWER
[AttributeUsage(AttributeTargets.Method)]
sealed class MonoPInvokeCallbackAttribute : Attribute {
    public MonoPInvokeCallbackAttribute(Type type) {}
}
#endif

// poolc.h, with a C bool as a byte and text as UTF-8.
static class Native {
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_SWITCH || UNITY_WEBGL) && !UNITY_EDITOR
    const string Library = "__Internal";
#else
    const string Library = "poolc";
#endif
    const CallingConvention C = CallingConvention.Cdecl;
    public const uint SaveLives = 8;
    public const int ErrorSize = 516; // A poolc_error is passed as bytes, which makes no garbage.

    public static byte[] Bytes(string text) => Encoding.UTF8.GetBytes(text + '\0');

    public static byte[] Copy(IntPtr source, int size) {
        var bytes = new byte[size];
        Marshal.Copy(source, bytes, 0, size);
        return bytes;
    }

    public static string Text(IntPtr text) {
        int size = 0;
        while (Marshal.ReadByte(text, size) != 0) {
            size++;
        }
        return Encoding.UTF8.GetString(Copy(text, size));
    }

    public struct Callback {
        public IntPtr Function, User;

        public Callback(Delegate function, IntPtr user) {
            Function = Marshal.GetFunctionPointerForDelegate(function);
            User = user;
        }
    }

    // One declaration a line reads best, as a table.
    // clang-format off
#pragma warning disable 649 // Only native code assigns some fields.
    public struct Acquired { public IntPtr Instance; public ulong Handle, Evicted; public Result Result; }
    public struct Definition { public IntPtr Name, Prefab, Groups; public ulong Key, LifetimeNs, IdleTimeoutNs; public uint MaxCount, Prewarm, GroupCount, Eviction, Priority; public byte ExpectFull; }
    public struct Event { public IntPtr Manager, Pool, Instance; public ulong Handle; public Reason Reason; public IntPtr Arg, User; }
    public struct Prefab { public IntPtr Id, Type; public UIntPtr Size, Align; public IntPtr Initial, OnCreate, OnAcquire, OnRelease, OnDestroy, User; public uint Flags, Version; public IntPtr Migrate; }
    public struct Allocator { public IntPtr Allocate, Deallocate, User; }
    public struct Options { public IntPtr Prefabs; public UIntPtr PrefabCount; public Callback Resolver; public Allocator Allocator; public Callback Log, Trace; public LoadFlags Flags; public uint HandleSeed; }
    // The rest of a loop or a walk is private to the library, so these only leave aligned room for it.
    [StructLayout(LayoutKind.Sequential, Size = 128)] public struct Iter { public IntPtr Instance; public ulong Room; }
    [StructLayout(LayoutKind.Sequential, Size = 256)] public struct Walk { public IntPtr Instance; public ulong Handle; }
#pragma warning restore 649

    [UnmanagedFunctionPointer(C)] public delegate byte Create([In] ref Event about);
    [UnmanagedFunctionPointer(C)] public delegate void Hook([In] ref Event about);
    [UnmanagedFunctionPointer(C)] public delegate byte Resolve(IntPtr user, IntPtr id, IntPtr result);
    [UnmanagedFunctionPointer(C)] public delegate void Log(IntPtr user, IntPtr message);
    [UnmanagedFunctionPointer(C)] public delegate byte Trace(IntPtr user, IntPtr bytes, UIntPtr size);

    [DllImport(Library, CallingConvention = C)] public static extern IntPtr poolc_load(byte[] blob, UIntPtr size, ref Options options, [Out] byte[] error);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_reload(IntPtr manager, byte[] blob, UIntPtr size, [Out] byte[] error);
    [DllImport(Library, CallingConvention = C)] public static extern void poolc_unload(IntPtr manager);
    [DllImport(Library, CallingConvention = C)] public static extern UIntPtr poolc_prewarm(IntPtr manager, UIntPtr mostCreates);
    [DllImport(Library, CallingConvention = C)] public static extern IntPtr poolc_find(IntPtr manager, byte[] name, byte[] type);
    [DllImport(Library, CallingConvention = C)] public static extern IntPtr poolc_pool_at(IntPtr manager, byte[] group, UIntPtr index);
    [DllImport(Library, CallingConvention = C)] public static extern Acquired poolc_acquire_with(IntPtr pool, int priority, IntPtr arg);
    [DllImport(Library, CallingConvention = C)] public static extern IntPtr poolc_get(IntPtr manager, ulong handle);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_release(IntPtr manager, ulong handle);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_discard(IntPtr manager, ulong handle);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_evict(IntPtr manager, ulong handle);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_touch(IntPtr manager, ulong handle);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_pin(IntPtr manager, ulong handle, byte pinned);
    [DllImport(Library, CallingConvention = C)] public static extern void poolc_release_all(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_release_group(IntPtr manager, byte[] name);
    [DllImport(Library, CallingConvention = C)] public static extern Iter poolc_each(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern byte poolc_next(ref Iter loop);
    [DllImport(Library, CallingConvention = C)] public static extern ulong poolc_iter_handle(ref Iter loop);
    [DllImport(Library, CallingConvention = C)] public static extern Walk poolc_oldest_first(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern Walk poolc_newest_first(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern byte poolc_step(ref Walk walk);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_advance(IntPtr manager, double seconds);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_release_after(IntPtr manager, ulong handle, double seconds);
    [DllImport(Library, CallingConvention = C)] public static extern double poolc_time_left(IntPtr manager, ulong handle);
    [DllImport(Library, CallingConvention = C)] public static extern UIntPtr poolc_save(IntPtr manager, [Out] byte[] buffer, UIntPtr capacity, [Out] byte[] error);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_restore(IntPtr manager, byte[] bytes, UIntPtr size, [Out] byte[] error);
    [DllImport(Library, CallingConvention = C)] public static extern Stats poolc_pool_stats(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern Stats poolc_group_stats(IntPtr manager, byte[] group);
    [DllImport(Library, CallingConvention = C)] public static extern byte poolc_is_full(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern Definition poolc_pool_definition(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern ulong poolc_next_victim(IntPtr pool);
    [DllImport(Library, CallingConvention = C)] public static extern Result poolc_flush_trace(IntPtr manager);
    [DllImport(Library, CallingConvention = C)] public static extern void poolc_impl_acquire_unhooked(IntPtr pool, int priority, IntPtr released, int count, out Acquired got);
    [DllImport(Library, CallingConvention = C)] public static extern void poolc_impl_release_unhooked(IntPtr manager, IntPtr handles, int count);
    [DllImport(Library, CallingConvention = C)] public static extern byte poolc_impl_releases_may_destroy(IntPtr manager);
    [DllImport(Library, CallingConvention = C)] public static extern void poolc_impl_enter_hook(IntPtr manager, ulong handle, byte releases);
    [DllImport(Library, CallingConvention = C)] public static extern void poolc_impl_leave_hook(IntPtr manager);
    // clang-format on
}

}
