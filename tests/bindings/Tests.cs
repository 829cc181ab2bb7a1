using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Poolc;

// Each public method is a test, run on a new manager.
sealed class Tests {
    sealed class Bullet { public int Number; }

    readonly List<string> events = new List<string>(), logged = new List<string>();
    readonly byte[] blob = File.ReadAllBytes("base.bin");
    readonly Prefab<Bullet> prefab;
    readonly PoolManager pools;
    readonly Pool<Bullet> two, ranked, many;
    Func<Bullet> create;
    int created;

    Tests(Stream trace = null, LoadFlags flags = 0) {
        create = () => new Bullet { Number = ++created };
        prefab = new Prefab<Bullet>(() => create());
        prefab.OnAcquire = (it, handle) => events.Add($"acquire {it.Number}");
        prefab.OnRelease = (it, reason) => events.Add($"{reason} {it.Number}");
        prefab.OnDestroy = it => events.Add($"destroy {it.Number}");
        pools = new PoolManager(blob, id => id == "弾" ? prefab : null, logged.Add, trace, flags);
        two = pools.Find<Bullet>("총알");
        ranked = pools.Find<Bullet>("Ranked");
        many = pools.Find<Bullet>("Many");
    }

    static void Main(string[] arguments) {
        if (arguments.Contains("layouts")) {
            Layouts.Print();
        } else if (arguments.Contains("trace")) {
            RecordFiveShots(arguments[1]);
        } else {
            var own = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly;
            foreach (var test in typeof(Tests).GetMethods(own)) {
                test.Invoke(new Tests(), null);
                Console.WriteLine($"passed {test.Name}");
            }
        }
    }

    static void RecordFiveShots(string path) {
        using (var file = File.Create(path)) {
            var game = new Tests(file, LoadFlags.LiftLimits);
            Fill(game.two, 5);
            Equal(Result.Ok, game.pools.FlushTrace());
            game.pools.Dispose();
        }
    }

    static Handle[] Fill(Pool<Bullet> pool, int count) {
        return Enumerable.Range(0, count).Select(i => pool.Acquire().Handle).ToArray();
    }

    static void Equal<T>(T expected, T actual) {
        if (!Equals(expected, actual)) {
            throw new Exception($"expected {expected}, got {actual}");
        }
    }

    static T Throws<T>(Action action)
        where T : Exception {
        try {
            action();
        } catch (T exception) {
            return exception;
        }
        throw new Exception($"expected {typeof(T)}");
    }

    static void Fail() => throw new FormatException();
    void Happened(string expected) => Equal(expected, string.Join(", ", events));

    public void EvictsTheOldestAndReusesItsObject() {
        var first = two.Acquire();
        two.Acquire();
        Equal(first.Handle, two.NextVictim);
        var third = two.Acquire();
        Equal(first.Handle, third.Evicted);
        Equal(first.Instance, pools.Get<Bullet>(third.Handle));
        Equal(null, pools.Get<Bullet>(first.Handle));
        Equal(Result.Stale, pools.Release(first.Handle));
        Happened("acquire 1, acquire 2, Evicted 1, acquire 1");
        Equal(1UL, two.Stats.Evicted);
        Equal(true, logged.Single().Contains("총알"));
    }

    public void HeedsTouchesPinsAndPriorities() {
        var handles = Fill(two, 2);
        pools.Touch(handles[0]);
        Equal(handles[1], two.NextVictim);
        pools.Pin(handles[1]);
        Equal(handles[0], two.NextVictim);
        Equal(Result.Ok, ranked.Acquire(5).Result);
        Equal(Result.Full, ranked.Acquire(4).Result);
    }

    public void ExpiresDiscardsAndClears() {
        var handle = two.Acquire().Handle;
        pools.ReleaseAfter(handle, 1);
        pools.Advance(0.75);
        Equal(0.25, pools.TimeLeft(handle));
        pools.Advance(0.25);
        pools.Discard(two.Acquire().Handle);
        two.Acquire();
        pools.ReleaseGroup("level");
        Happened("acquire 1, Expired 1, acquire 1, Released 1, destroy 1, acquire 2, Cleared 2");
    }

    public void ReloadsOrSaysWhyNot() {
        var handles = Fill(two, 2);
        Equal(Result.BadBlob, Throws<PoolException>(() => pools.Reload(new byte[99])).Result);
        pools.Reload(File.ReadAllBytes("tight.bin"));
        Equal(2, pools.Get<Bullet>(handles[1]).Number);
        Equal(1UL, two.Stats.Live);
    }

    public void DefersPrewarming() {
        var game = new Tests(flags: LoadFlags.DeferPrewarm);
        Equal(1L, game.pools.Prewarm(0));
        Equal(0, game.created);
        Equal(0L, game.pools.Prewarm(1));
        Equal(1, game.created);
    }

    public void RefusesUnknownNamesTypesAndPrefabs() {
        Throws<PoolException>(() => pools.Find<Bullet>("Few"));
        Throws<PoolException>(() => pools.Find<string>("Many"));
        Equal(true, pools.Find<object>("Many").Acquire().Instance is Bullet);
        var refusal = Throws<PoolException>(() => new PoolManager(blob, id => null));
        Equal(Result.BadPrefab, refusal.Result);
        Equal(true, refusal.Message.Contains("'弾'"));
        create = () => null;
        Equal(Result.CreateFailed, many.Acquire().Result);
    }

    public void ALoopVisitsEachObjectOnceAcrossCollections() {
        Fill(many, 200);
        var seen = new List<int>();
        foreach (var live in many) {
            GC.Collect(0);
            seen.Add(live.Instance.Number);
            Equal(Result.Ok, pools.Release(live.Handle));
        }
        Equal(true, seen.OrderBy(number => number).SequenceEqual(Enumerable.Range(2, 200)));
    }

    public void DisposeEndsEverythingEvenInALoop() {
        var handles = Fill(two, 2);
        foreach (var live in two) {
            pools.Dispose();
        }
        pools.Dispose();
        Equal(2, events.Count(each => each.StartsWith("destroy")));
        Equal(Result.Stale, pools.Release(handles[0]));
        Equal(Result.NotFound, two.Acquire().Result);
    }

    public void DestroyedObjectsCanBeCollected() {
        var weak = Fill(many, 100).Select(it => new WeakReference(pools.Get<Bullet>(it))).ToList();
        GC.Collect();
        Equal(100, weak.Count(each => each.IsAlive));
        pools.Dispose();
        GC.Collect();
        // Mono scans stacks conservatively, so it may keep a few.
        Equal(true, weak.Count(each => each.IsAlive) < 50);
    }

    public void AFailedAcquireThrowsWithItsStackAndLeaksNothing() {
        prefab.OnAcquire = (it, handle) => Fail();
        Equal(true, Throws<FormatException>(() => two.Acquire()).StackTrace.Contains("Tests."));
        Happened("Released 1");
        create = () => throw new FormatException();
        Throws<FormatException>(() => many.Acquire());
        Equal(0UL, two.Stats.Live + many.Stats.Live);
    }

    public void AClearFinishesAndThrowsEveryExceptionToItsOwnCaller() {
        Fill(two, 2);
        prefab.OnRelease = (it, reason) => {
            many.Acquire();
            Fail();
        };
        Equal(2, Throws<AggregateException>(two.ReleaseAll).InnerExceptions.Count);
        Equal(0UL, two.Stats.Live);
        Equal(2UL, many.Stats.Live);
    }

    public void ExceptionsFromLoadingLoggingTracingAndDestroyingArrive() {
        Throws<FormatException>(() => new PoolManager(blob, id => throw new FormatException()));
        var noisy = new PoolManager(blob, id => prefab, line => Fail());
        Throws<FormatException>(() => noisy.Find<Bullet>("Few"));
        var readOnly = new MemoryStream(blob, false);
        Throws<NotSupportedException>(() => new Tests(readOnly));
        prefab.OnDestroy = it => Fail();
        Throws<FormatException>(pools.Dispose);
        Equal(Result.NotFound, two.Acquire().Result);
    }

    public void CallbacksCannotPullTheManagerFromUnderThemselves() {
        prefab.OnAcquire = (it, handle) => pools.Dispose();
        Throws<InvalidOperationException>(() => two.Acquire());
        PoolManager nosy = null;
        nosy = new PoolManager(blob, id => prefab, line => nosy.Advance(1));
        Throws<InvalidOperationException>(() => nosy.Find<Bullet>("Few"));
    }

    public void CallbacksAreStaticAndMarkedForIl2cpp() {
        var fields = typeof(PoolManager).GetFields(BindingFlags.NonPublic | BindingFlags.Static);
        var thunks = fields.Where(field => field.Name.EndsWith("Thunk"));
        Equal(7, thunks.Count());
        foreach (var method in thunks.Select(field => ((Delegate)field.GetValue(null)).Method)) {
            Equal(true, method.IsStatic && method.IsDefined(typeof(MonoPInvokeCallbackAttribute)));
        }
    }

    public void AcquireAndReleaseMakeNoGarbage() {
        Equal(true, Garbage() > 0); // The usual hooks make strings, so the measure works.
        int hooks = 0;
        prefab.OnAcquire = (it, handle) => hooks++;
        prefab.OnRelease = (it, reason) => hooks++;
        Garbage();
        hooks = 0;
        Equal(0L, Garbage());
        Equal(8000, hooks);
    }

    long Garbage() {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 1000; frame++) {
            pools.Get<Bullet>(two.Acquire().Handle).Number++;
            two.Acquire();
            two.Acquire();
            pools.ReleaseAfter(many.Acquire().Handle, 1);
            pools.Advance(1);
            foreach (var live in two) {
                pools.Release(live.Handle);
            }
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
