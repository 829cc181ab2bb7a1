"""Records real traces through the `play` program, and runs `poolc tune` on them."""
import json
import os
import re
import subprocess

from cli.support import POOLC, CommandTest

LIFT_LIMITS = 2


def pool_file(pools):
    """From {name: keys}, where a name that starts with @ lists a group. JSON is YAML."""
    entries = [{"name": name, "prefab": "p", **keys}
               for name, keys in pools.items() if name[0] != "@"]
    groups = [{"name": name[1:], **keys} for name, keys in pools.items() if name[0] == "@"]
    return json.dumps({"pools": entries, "groups": groups}, ensure_ascii=False)


def acquires(pool, count):
    return [("acquire", pool, 0)] * count


def releases(numbers):
    return [("release", number, 0) for number in numbers]


def labels(numbers, text):
    return [("label", f"{number}:{text}", 0) for number in numbers]


def advance(seconds):
    return [("advance", 0, seconds)]


def in_hook(hook, life, calls):
    """The hook is acquire, end, expiry or create."""
    return [(*call, hook, life) for call in calls]


def rows(table):
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines()]


def fields(entry, keys):
    return [entry[key] for key in keys.split()]


def sizes_of(entry):
    """A pool's JSON, without what is about leaks, labels and memory."""
    return {key: value for key, value in entry.items()
            if key not in ("growing", "labels", "bytes", "suggestedBytes")}


class TuneTest(CommandTest):
    def play(self, pools, calls, flags=LIFT_LIMITS, trace="a.trace"):
        """[peak, evicted, refused] in a real run, for each pool and then each listed group."""
        self.compile(pool_file(pools))
        script = "".join("\t".join(map(str, (*call, "-", 0)[:5])) + "\n" for call in calls)
        groups = [name[1:] for name in pools if name[0] == "@"]
        run = subprocess.run([os.environ["PLAY"], "out.bin", trace, str(flags), *groups],
                             cwd=self.folder, input=script, encoding="utf-8", capture_output=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        return [[int(word) for word in line.split()] for line in run.stdout.splitlines()]

    def tune(self, pools, *arguments, trace="a.trace", **options):
        return self.poolc("tune", self.write("given.yaml", pool_file(pools)), "--trace", trace,
                          *arguments, **options)

    def advice(self, pools, *arguments, **options):
        """The JSON of each pool and then each listed group."""
        result = json.loads(self.tune(pools, "--json", *arguments, **options).stdout)
        groups = {"@" + group["name"]: group for group in result["groups"]}
        return result["pools"] + [groups[name] for name in pools if name[0] == "@"]

    def peak_kib(self, pools):
        """The memory that tuning from a.trace takes. AddressSanitizer would keep what is freed."""
        self.write("given.yaml", pool_file(pools))
        child = subprocess.Popen([POOLC, "tune", "given.yaml", "--trace=a.trace", "--json"],
                                 cwd=self.folder, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL,
                                 env={**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"})
        _, child.returncode, usage = os.wait4(child.pid, 0)
        self.assertEqual(child.returncode, 0)
        return usage.ru_maxrss

    def row(self, pools, name):
        """The peak, the suggestion and the verdict in the table."""
        row = next(row for row in rows(self.tune(pools).stdout) if row[0] == name)
        return [row[2], row[5], row[8]]

    def ages(self, pools):
        """The five rows of the first table of how long instances last."""
        table = rows(self.tune(pools).stdout)
        return table[table.index(["maxCount", "lost", "on average", "at least"]) + 1:][:5]
