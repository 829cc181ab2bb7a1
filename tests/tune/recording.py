"""Records real traces through the `play` program, and runs `poolc tune` on them."""
import json
import os
import subprocess

from cli.support import CommandTest

LIFT_LIMITS = 2


def pool_file(pools):
    """From {name: keys}. JSON is YAML."""
    entries = [{"name": name, "prefab": "p", **keys} for name, keys in pools.items()]
    return json.dumps({"pools": entries}, ensure_ascii=False)


def acquires(pool, count):
    return [("acquire", pool, 0)] * count


def releases(numbers):
    return [("release", number, 0) for number in numbers]


class TuneTest(CommandTest):
    def play(self, pools, calls, flags=LIFT_LIMITS, trace="a.trace"):
        """Each pool's [peak, evicted, refused] in a real run."""
        self.compile(pool_file(pools))
        script = "".join(f"{verb}\t{subject}\t{number}\n" for verb, subject, number in calls)
        run = subprocess.run([os.environ["PLAY"], "out.bin", trace, str(flags)], cwd=self.folder,
                             input=script, encoding="utf-8", capture_output=True, check=True)
        return [[int(word) for word in line.split()] for line in run.stdout.splitlines()]

    def tune(self, pools, *arguments, trace="a.trace", **options):
        return self.poolc("tune", self.write("given.yaml", pool_file(pools)), "--trace", trace,
                          *arguments, **options)

    def advice(self, pools, *arguments):
        return json.loads(self.tune(pools, "--json", *arguments).stdout)["pools"]
