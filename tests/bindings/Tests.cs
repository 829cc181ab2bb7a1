using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Poolc;

sealed class Tests : Testing {
    interface IShot {}
    abstract class Entity {}
    sealed class Bullet : Entity, IShot { public int Number; }

    readonly List<string> events = new List<string>(), logged = new List<string>();
    readonly byte[] blob = File.ReadAllBytes("base.bin");
    readonly Prefab<Bullet> prefab;
    readonly PoolManager pools;
    readonly Pool<Bullet> two, ranked, many;
    Func<Bullet> create;
    readonly bool traced;
    int created;

    Tests(Stream trace = null, LoadFlags flags = 0) {
        traced = trace != null;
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
            // With a trace, the library runs the callbacks that the binding otherwise runs itself.
            RunAll(() => new Tests(), "without a trace");
            RunAll(() => new Tests(Stream.Null), "with a trace");
        }
    }

    static void RecordFiveShots(string path) {
        using (var file = File.Create(path)) {
            var game = new Tests(file, LoadFlags.LiftLimits);
            Equal(Result.Ok, game.pools.Label(Fill(game.two, 5)[0], "첫째"));
            Equal(Result.Ok, game.pools.FlushTrace());
            game.pools.Dispose();
        }
    }

    static Handle[] Fill(Pool<Bullet> pool, int count) {
        return Enumerable.Range(0, count).Select(i => pool.Acquire().Handle).ToArray();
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

    public void DisposeEndsEverythingAndLaterUseThrows() {
        var handles = Fill(two, 2);
        pools.Release(handles[1]);
        Throws<ObjectDisposedException>(() => {
            foreach (var live in two) {
                pools.Dispose();
            }
        });
        pools.Dispose();
        Happened("acquire 1, acquire 2, Released 2, Cleared 1, destroy 1, destroy 2");
        Throws<ObjectDisposedException>(() => two.Acquire());
        Throws<ObjectDisposedException>(() => two.OldestFirst());
        Throws<ObjectDisposedException>(() => pools.Release(handles[0]));
        Throws<ObjectDisposedException>(() => pools.Get<Bullet>(handles[0]));
        Throws<ObjectDisposedException>(() => pools.Find<Bullet>("Many"));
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

    public void AnObjectWhoseOnAcquireThrowsIsDiscarded() {
        prefab.OnAcquire = (it, handle) => it.Number =
            it.Number > 1 ? it.Number : throw new FormatException();
        Equal(true, Throws<FormatException>(() => two.Acquire()).StackTrace.Contains("Tests."));
        Happened("Released 1, destroy 1");
        Equal(2, two.Acquire().Instance.Number);
    }

    public void ACreateThatThrowsLeaksNothing() {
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

    public void ExceptionsFromLoadingLoggingAndDestroyingArrive() {
        Throws<FormatException>(() => new PoolManager(blob, id => throw new FormatException()));
        var noisy = new PoolManager(blob, id => prefab, line => Fail());
        Throws<FormatException>(() => noisy.Find<Bullet>("Few"));
        prefab.OnDestroy = it => Fail();
        Throws<FormatException>(pools.Dispose);
        Equal(true, pools.IsDisposed);
    }

    public void ATraceStreamThatFailsIsLoggedAndPlayGoesOn() {
        var stream = new MemoryStream();
        var game = new Tests(stream);
        stream.Close();
        for (int shot = 0; shot < 20000; shot++) {
            Equal(Result.Ok, game.pools.Release(game.two.Acquire().Handle));
        }
        Equal(Result.IoError, game.pools.FlushTrace());
        Equal(1, game.logged.Count(line => line.Contains("ObjectDisposedException")));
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
        Equal(8, thunks.Count());
        foreach (var method in thunks.Select(field => ((Delegate)field.GetValue(null)).Method)) {
            Equal(true, method.IsStatic && method.IsDefined(typeof(MonoPInvokeCallbackAttribute)));
        }
    }

    public void AnObjectIsNotHandedOutWhileItsOnReleaseRuns() {
        var first = ranked.Acquire();
        prefab.OnRelease = (it, reason) => {
            Equal(null, pools.Get<Bullet>(first.Handle));
            Equal(Result.Stale, pools.Release(first.Handle));
            events.Add($"{ranked.Acquire().Result}");
        };
        pools.Release(first.Handle);
        Equal(first.Instance, ranked.Acquire().Instance);
        Happened("acquire 2, Busy, acquire 2");
    }

    public void ManyReleasesInARowAllArrive() {
        Array.ForEach(Fill(many, 200), handle => pools.Release(handle));
        Equal(200UL, many.Stats.Idle);
    }

    public void TheShortcutsChangeNothingThatAGameCanSee() {
        for (int seed = traced ? 5 : 0, end = seed + 5; seed < end; seed++) {
            List<string> expected = RandomPlay.Journal(seed, Stream.Null);
            List<string> actual = RandomPlay.Journal(seed, null);
            Equal(true, expected.Contains("restored") && expected.Contains("Busy 0 0 0"));
            for (int i = 0; i < expected.Count; i++) {
                Equal($"{seed}, {i}: {expected[i]}", $"{seed}, {i}: {actual[i]}");
            }
        }
    }

    public void WalksByAgeAndEvictsAChosenVictim() {
        var handles = Fill(many, 3);
        pools.Touch(handles[0]);
        events.Clear();
        foreach (var live in many.OldestFirst()) {
            events.Add($"{live.Instance.Number}");
        }
        foreach (var live in many.NewestFirst()) {
            pools.Evict(live.Handle);
        }
        Happened("3, 4, 2, Evicted 2, Evicted 4, Evicted 3");
    }

    public void ListsPoolsAndGroupsAndHeedsACap() {
        Equal("총알 Smoke", string.Join(" ", pools.ListPools("level").Select(it => it.Name)));
        Equal(6, pools.ListPools().Count);
        Equal("capped level", string.Join(" ", pools.ListGroups().OrderBy(name => name)));
        var fire = pools.Find<Bullet>("Fire");
        Equal(false, fire.IsFull);
        var smoke = Fill(pools.Find<Bullet>("Smoke"), 3);
        Equal(true, fire.IsFull);
        Equal(smoke[0], fire.Acquire().Evicted);
        Equal(3UL, pools.GroupStats("capped").Peak);
        Equal(0, pools.ListPools("unknown").Count);
    }

    public void OnlyAnEqualSeedGivesEqualHandles() {
        Func<uint, Handle> first = seed => new PoolManager(blob, id => prefab, handleSeed: seed)
                                               .Find<Bullet>("Many")
                                               .Acquire()
                                               .Handle;
        Equal(first(5), first(5));
        many.Acquire();
        Equal(null, pools.Get<Bullet>(first(0)));
        Equal(Result.Stale, pools.Release(first(0)));
        Equal(Result.Stale, pools.Release(default(Handle)));
        Equal(Result.Stale, pools.Release(new Handle(ulong.MaxValue)));
    }

    public void APrefabsFlagsRefuseAPoolFileThatBreaksThem() {
        prefab.Flags = PrefabFlags.NeverEvict;
        var refusal = Throws<PoolException>(() => new PoolManager(blob, id => prefab));
        Equal(true, refusal.Message.Contains("POOLC_NEVER_EVICT"));
    }

    public void ARestoreBringsBackLivesInAnotherManager() {
        var handles = new[] { many.Acquire().Handle, two.Acquire().Handle };
        var buffer = new byte[pools.Save().Length + 9];
        int size = pools.Save(buffer);
        var game = new Tests();
        var replaced = game.ranked.Acquire().Handle;
        Equal(Result.BadSnapshot,
              Throws<PoolException>(() => game.pools.Restore(buffer, size - 1)).Result);
        Throws<ArgumentOutOfRangeException>(() => game.pools.Restore(buffer, size + 10));
        var begun = new List<Handle>();
        game.prefab.OnAcquire = (it, handle) =>
            begun.Add(game.pools.Get<Bullet>(handles[1]) == null ? default(Handle) : handle);
        game.pools.Restore(buffer, size);
        Equal(true, begun.SequenceEqual(handles));
        Equal(null, game.pools.Get<Bullet>(replaced));
        Equal(Result.Ok, game.pools.Release(handles[0]));
        Equal(0UL, game.many.Stats.Live);
    }

    public void ALoopOrWalkRefusesToGoOnAfterAReloadOrRestore() {
        Fill(many, 2);
        Throws<InvalidOperationException>(() => {
            foreach (var live in many) {
                pools.Restore(pools.Save());
            }
        });
        Throws<InvalidOperationException>(() => {
            foreach (var live in many.OldestFirst()) {
                pools.Reload(blob);
            }
        });
    }

    public void AReleaseOverALoweredLimitDestroysAtOnce() {
        var handles = Fill(two, 2);
        Array.ForEach(handles, handle => pools.Pin(handle));
        pools.Reload(File.ReadAllBytes("tight.bin"));
        pools.Release(handles[0]);
        Happened("acquire 1, acquire 2, Released 1, destroy 1");
    }

    public void AReleaseAboveTheLimitOfANeverRefusePoolDestroysAtOnce() {
        prefab.Flags = PrefabFlags.NeverRefuse;
        Func<string, Prefab> resolve = id => id == "弾" ? prefab : null;
        using (var sure = new PoolManager(File.ReadAllBytes("sure.bin"), resolve, logged.Add)) {
            var pool = sure.Find<Bullet>("총알");
            sure.Release(pool.Acquire().Handle);
            Array.ForEach(Fill(pool, 2), handle => sure.Pin(handle));
            events.Clear();
            sure.Release(pool.Acquire().Handle);
            Happened("acquire 4, Released 4, destroy 4");
        }
    }

    public void ALabelChecksItsHandleAndWithoutATraceMakesNoGarbage() {
        prefab.OnAcquire = (it, own) => Equal(Result.Ok, pools.Label(own, null));
        var handle = two.Acquire().Handle;
        Equal(Result.Ok, pools.Label(handle, "shot"));
        Equal(traced, Garbage(() => pools.Label(handle, "shot")) > 0);
        pools.Release(handle);
        Equal(Result.Stale, pools.Label(handle, "shot"));
    }

    public void SetsALimitAndDescribesThePools() {
        Fill(two, 2);
        two.MaxCount = 1;
        Happened("acquire 1, acquire 2, Evicted 1, destroy 1");
        Equal(Result.BadArgument, Throws<PoolException>(() => two.MaxCount = 1 << 30).Result);
        Equal(1U, two.MaxCount);
        var row = pools.Describe().Split('\n') [1].Split(' ').Where(cell => cell != "");
        Equal($"총알 1 1 2 1 0 {two.Stats.Bytes}", string.Join(" ", row));
    }

    public void FindTakesABaseClassOrAnInterface() {
        var shot = pools.Find<IShot>("Many").Acquire();
        Equal<object>(shot.Instance, pools.Get<Entity>(shot.Handle));
        Equal(true, pools.Find<Entity>("Many").Acquire().Instance is Bullet);
        Throws<PoolException>(() => pools.Find<IDisposable>("Many"));
    }

    public void APoolThatGetsItsPrefabLaterStillChecksItsType() {
        var swapped = File.ReadAllBytes("swapped.bin");
        Func<string, Prefab> resolve = id => id == "later" ? new Prefab<Bullet>(create) : prefab;
        var strict = new PoolManager(blob, resolve);
        strict.Find<string>("Later");
        Equal(Result.BadPrefab, Throws<PoolException>(() => strict.Reload(swapped)).Result);
        var loose = new PoolManager(blob, resolve);
        var wrong = loose.Find<IDisposable>("Later");
        var right = loose.Find<IShot>("Later");
        loose.Reload(swapped);
        Throws<PoolException>(() => wrong.Acquire());
        Equal(true, right.Acquire().Instance is Bullet && right.Stats.Live == 1);
    }

    public void AnUpdateGoesByAgeAndSparesItsObject() {
        var handles = Fill(two, 2);
        var seen = new List<Handle>();
        Equal(Result.Ok, two.Update((it, handle) => {
            seen.Add(handle);
            Equal(it, pools.Get<Bullet>(handle));
            if (seen.Count == 1) {
                Equal(handles[1], two.NextVictim);
                handles[1] = two.Acquire().Handle;
                Equal(Result.Ok, pools.Release(handle));
            }
        }, UpdateFlags.WithArrivals));
        Equal(true, seen.SequenceEqual(handles));
    }

    public void AGroupUpdateMayNestAndEndsAtAnException() {
        two.Acquire();
        pools.Find<Bullet>("Smoke").Acquire();
        two.Acquire();
        events.Clear();
        pools.UpdateGroup<Entity>("level", (outer, handle) => {
            events.Add($"{((Bullet)outer).Number}");
            two.Update((inner, unused) => events.Add("."));
        }, UpdateFlags.NewestFirst);
        Happened("3, ., ., 2, ., ., 1, ., .");
        int visits = 0;
        Throws<FormatException>(() => two.Update((it, handle) => {
            visits++;
            Fail();
        }));
        Equal(1, visits);
        Equal(Result.NotFound, pools.UpdateGroup<Bullet>("none", (it, handle) => Fail()));
    }

    public void TrimDestroysIdleObjects() {
        Array.ForEach(Fill(many, 5), handle => pools.Release(handle));
        Equal(3L, many.Trim(keep: 2));
        Equal(3, events.Count(line => line.StartsWith("destroy")));
    }

    public void HooksThatAcquireInACycleStopOnASmallStack() {
        var refusals = new List<Result>();
        prefab.OnAcquire = (it, handle) => refusals.Add(many.Acquire().Result);
        var thread = new System.Threading.Thread(() => many.Acquire(), 512 << 10);
        thread.Start();
        thread.Join();
        Equal(Result.Busy, refusals.Single(result => result != Result.Ok));
        Equal(true, logged.Single().Contains("in a cycle"));
    }

    public void AnArgumentReachesOnAcquire() {
        var named = new Prefab<Bullet, IComparable>(create);
        named.OnAcquire = (it, handle, argument) => events.Add($"<{argument}>");
        var pool = new PoolManager(blob, id => named).Find<Bullet>("Many");
        pool.AcquireWith("a");
        pool.AcquireWith<IComparable>(2);
        pool.Acquire();
        Throws<InvalidCastException>(() => pool.AcquireWith(new object()));
        Happened("<a>, <2>, <>");
        Equal(3UL, pool.Stats.Live);
    }

    public void PlayMakesNoGarbage() {
        Equal(true, Garbage(() => two.Acquire()) > 0); // These callbacks make strings.
        double sum = 0;
        var moving = new Prefab<Bullet, double>(create);
        moving.OnAcquire = (it, handle, speed) => sum += speed;
        moving.OnRelease = (it, reason) => sum++;
        var game = new PoolManager(blob, id => moving, logged.Add);
        Pool<Bullet> small = game.Find<Bullet>("총알"), large = game.Find<Bullet>("Many");
        var buffer = new byte[4096];
        Equal(0L, Garbage(() => {
                  game.Get<Bullet>(small.Acquire().Handle).Number++;
                  small.AcquireWith(0.5);
                  small.Acquire();
                  game.ReleaseAfter(large.Acquire().Handle, 1);
                  game.Advance(1);
                  small.Update((it, handle) => it.Number++);
                  game.UpdateGroup<Bullet>("level", (it, handle) => it.Number++);
                  foreach (var live in small.OldestFirst()) {
                      live.Instance.Number++;
                  }
                  foreach (var live in small) {
                      game.Release(live.Handle);
                  }
                  game.Restore(buffer, game.Save(buffer));
              }));
        Equal(2000 * 4.5, sum);
    }
}
