// Jobs that have no peer, at a usual size and at ten times that. The time for each item should
// stay about the same.
#include "ours.hpp"
#include "sections.hpp"

#include <poolc/poolc.hpp>

#include <cstring>

namespace {

// Each returns the median nanoseconds for one of `count` items.
using Job = double (*)(std::size_t count);

double time_each(
    std::size_t count, const std::function<bool()> &work,
    const std::function<void()> &prepare = [] {}) {
    auto checked = [&]() -> std::uint64_t {
        if (!work()) {
            fail("a job gave the wrong result");
        }
        return 1;
    };
    return median(race({{"poolc", checked, prepare}}, count, 7)[0].samples);
}

void fill(poolc_pool *pool, std::size_t count) {
    for (std::size_t i = 0; i < count; i++) {
        poolc_acquire(pool);
    }
}

double grow(std::size_t count) {
    Manager manager(nullptr, poolc_unload);
    auto work = [&] {
        fill(pools_of(manager)[0], count);
        return poolc_pool_stats(pools_of(manager)[0]).live == count;
    };
    return time_each(count, work, [&] { manager = load(pools_with("maxCount: unlimited")); });
}

double migrate(std::size_t count) {
    std::string file = pools_with("maxCount: " + std::to_string(count));
    Manager shipped = load(file);
    fill(pools_of(shipped)[0], count);
    std::vector<char> saved(poolc_save(shipped.get(), nullptr, 0, nullptr));
    poolc_save(shipped.get(), saved.data(), saved.size(), nullptr);
    poolc_prefab grown = instance_prefab();
    grown.size += 8;
    grown.version = 1;
    grown.migrate = [](void *instance, const void *old, std::size_t size, std::uint32_t, void *) {
        return std::memcpy(instance, old, size) != nullptr;
    };
    Manager patched = load(file, {grown});
    return time_each(count, [&] {
        return poolc_restore(patched.get(), saved.data(), saved.size(), nullptr) == POOLC_OK;
    });
}

// Each call destroys `step` instances.
double trim_by(std::size_t step, std::size_t count) {
    Manager manager = load(pools_with("maxCount: unlimited"));
    poolc_pool *pool = pools_of(manager)[0];
    auto trim = [&] {
        std::size_t left = count;
        for (std::size_t call = 0; call < count / step; call++) {
            left -= poolc_trim(pool, left - step);
        }
        return left == 0;
    };
    return time_each(count, trim, [&] {
        fill(pool, count);
        poolc_release_all(pool);
    });
}

double rebind(std::size_t count) {
    std::string file = "pools:\n";
    std::vector<std::string> ids(count);
    std::vector<poolc_prefab> prefabs;
    for (std::string &id : ids) {
        id = "p" + std::to_string(prefabs.size());
        prefabs.push_back(instance_prefab(id.c_str()));
        file.append("- {maxCount: 20, name: ").append(id).append(", prefab: ").append(id) += "}\n";
    }
    Manager manager = load(file, prefabs);
    poolc_options options{};
    options.prefabs = prefabs.data();
    options.prefab_count = count;
    return time_each(count,
                     [&] { return poolc_rebind(manager.get(), &options, nullptr) == POOLC_OK; });
}

// The pool is full, and the argument is its oldest object, so each call must spare that.
double create(std::size_t count) {
    const std::vector<char> &blob =
        blob_of(pools_with("expectFull: true, maxCount: " + std::to_string(count)));
    auto pools =
        poolc::Manager::load(blob.data(), blob.size(), {poolc::prefab<Instance>("instance")});
    poolc::Pool<Instance> pool = pools.find<Instance>("Pool0");
    const Instance *oldest = pool.create();
    auto work = [&] {
        std::size_t made = 0;
        while (made < count && pool.create(*oldest)) {
            made++;
        }
        return made == count;
    };
    return time_each(count, work, work);
}

// Each call has to tell the trace which life its argument is in, among `count` pools.
double create_recorded(std::size_t count) {
    const std::vector<char> &blob = blob_of(pools_with("expectFull: true, maxCount: 2", count));
    poolc_options options{};
    options.trace.write = [](void *, const void *, std::size_t) { return true; };
    auto pools = poolc::Manager::load(blob.data(), blob.size(),
                                      {poolc::prefab<Instance>("instance")}, options);
    poolc::Pool<Instance> pool;
    const Instance *argument = nullptr;
    for (std::size_t i = 0; i < count; i++) {
        pool = pools.find<Instance>("Pool" + std::to_string(i));
        argument = pool.create();
    }
    constexpr std::size_t calls = 10000;
    return time_each(calls, [&] {
        std::size_t made = 0;
        while (made < calls && pool.create(*argument)) {
            made++;
        }
        return made == calls;
    });
}

double import_each(std::size_t count) {
    std::string scene;
    for (std::size_t i = 1; i <= count; i++) {
        std::string id = std::to_string(i);
        scene.append("--- !u!1 &").append(id).append("\nGameObject:\n  m_Name: Pool").append(id);
        scene.append("\n--- !u!114 &9").append(id);
        scene.append("\nMonoBehaviour:\n  m_GameObject: {fileID: ").append(id);
        scene.append("}\n  m_Name:\n  prefab: {fileID: 1, guid: a").append(id) +=
            "}\n  maxCount: 9\n";
    }
    std::string path = write_scratch_file("scene.unity", scene);
    return time_each(count, [&] {
        run_poolc({"import", path, "--each"});
        return true;
    });
}

// Each pool is too small, and gets an entry in a profile.
double tune_and_write(std::size_t count) {
    std::string file = pools_with("maxCount: 1", count) + "profiles: {low: {}}\n";
    std::string trace = scratch_path("write.trace"), path;
    poolc_options options{};
    options.flags = POOLC_LIFT_LIMITS;
    FILE *stream = std::fopen(trace.c_str(), "wb");
    options.trace = {poolc_write_to_file, stream};
    Manager owner = load(file, {instance_prefab()}, options);
    for (poolc_pool *pool : pools_of(owner)) {
        fill(pool, 4);
        poolc_release_all(pool);
    }
    owner.reset();
    std::fclose(stream);
    auto write = [&] {
        run_poolc({"tune", path, trace, "--write", "--profile", "low"});
        return true;
    };
    return time_each(count, write, [&] { path = write_scratch_file("write.yaml", file); });
}

double label(std::size_t count) {
    Manager owner = load(pools_with("maxCount: " + std::to_string(count)));
    poolc_pool *pool = pools_of(owner)[0];
    std::vector<poolc_handle> handles(count);
    for (poolc_handle &handle : handles) {
        handle = poolc_acquire(pool).handle;
    }
    return time_each(count, [&] {
        bool labelled = true;
        for (poolc_handle handle : handles) {
            labelled &= poolc_label(owner.get(), handle, "smoke") == POOLC_OK;
        }
        return labelled;
    });
}

double set_limit(std::size_t count) {
    Manager owner = load(pools_with("maxCount: 9", count));
    poolc_pool *pool = pools_of(owner)[0];
    return time_each(count, [&] { return poolc_set_max_count(pool, 8, nullptr) == POOLC_OK; });
}

double describe(std::size_t count) {
    Manager owner = load(pools_with("maxCount: 9", count));
    std::vector<char> text(poolc_describe(owner.get(), nullptr, 0) + 1);
    return time_each(
        count, [&] { return poolc_describe(owner.get(), text.data(), text.size()) < text.size(); });
}

// For each call, and not for each pool.
double reload_unchanged(std::size_t count) {
    constexpr std::size_t calls = 1000;
    std::string file = pools_with("maxCount: 9", count), blob = scratch_path("unchanged.bin");
    run_poolc({"compile", write_scratch_file("unchanged.yaml", file), "-o", blob});
    Manager owner = load(file);
    return time_each(calls, [&] {
        bool is_unchanged = true;
        for (std::size_t i = 0; i < calls; i++) {
            is_unchanged &=
                poolc_reload_if_changed(owner.get(), blob.c_str(), nullptr) == POOLC_UNCHANGED;
        }
        return is_unchanged;
    });
}

void print_job(const char *row, std::size_t count, Job job) {
    if (selection.has_row(row) && selection.has_side("poolc")) {
        print_row({row, std::to_string(count), fixed(job(count), 1), fixed(job(10 * count), 1)});
    }
}

} // namespace

void bench_jobs() {
    begin_table("Jobs, in nanoseconds for each item",
                {"Job", "Items", "Usual", "Ten times as many"});
    print_job("Fill an unlimited pool", 300000, grow);
    print_job("Migrate", 10000, migrate);
    print_job("Trim at once", 100000, [](std::size_t count) { return trim_by(count, count); });
    print_job("Trim by 100", 100000, [](std::size_t count) { return trim_by(100, count); });
    print_job("Rebind", 1000, rebind);
    print_job("Create", 10000, create);
    print_job("Create while recording, among this many pools", 1000, create_recorded);
    print_job("Label without a trace", 10000, label);
    print_job("Set a limit", 100, set_limit);
    print_job("Describe", 100, describe);
    print_job("Reload if changed, for each call", 100, reload_unchanged);
    print_job("Tune with --write", 1000, tune_and_write);
    print_job("Import with --each", 5000, import_each);
}
