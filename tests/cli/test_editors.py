"""init and schema."""
import json
import re
import unittest

import jsonschema
import yaml

from cli.support import ONE_POOL, ROOT, CommandTest, pool_with

SCHEMA = (ROOT / "config" / "poolc.schema.json").read_text()
VALIDATOR = jsonschema.Draft7Validator(json.loads(SCHEMA))


class Editors(CommandTest):
    def test_the_starter_compiles_with_its_examples_off_or_on(self):
        self.poolc("init")
        starter = self.read("pools.yaml").decode()
        self.assertEqual(self.column("name", starter), ["Bullet"])
        uncommented = re.sub(r"# (?=[ -]*[a-z]\w*:)", "", starter)
        pool, = self.pools(uncommented, "--profile", "mobile")
        self.assertEqual((pool["prewarm"], pool["lifetime"], pool["groups"]),
                         (80, 2.5, ["level", "bullets"]))
        VALIDATOR.validate(yaml.safe_load(uncommented))
        self.assertEqual(self.poolc("init", "-").stdout, starter)

    def test_init_never_overwrites(self):
        self.assertIn("exists", self.poolc("init", self.write("mine.yaml", "mine"), code=3).stderr)
        self.assertEqual(self.read("mine.yaml"), b"mine")

    def test_the_schema_in_config_is_current(self):
        self.assertEqual(self.poolc("schema").stdout, SCHEMA,
                         "run: poolc schema > config/poolc.schema.json")
        VALIDATOR.check_schema(VALIDATOR.schema)

    def test_the_example_files_match_the_schema(self):
        examples = list((ROOT / "config").rglob("*.yaml"))
        self.assertTrue(examples)
        for path in examples:
            for document in yaml.safe_load_all(path.read_bytes()):
                with self.subTest(path.name):
                    VALIDATOR.validate(document)

    def test_the_schema_and_the_compiler_agree(self):
        valid = [pool_with(prefab=1001, maxCount="unlimited", groups="a", lifetime="500 ms"),
                 "x-a: 1\ndefaults: {prefab: a, maxCount: 1}\npools: [{name: A}]"]
        invalid = [pool_with(maxCount=0), pool_with(maxCount=2**24 + 1), pool_with(size=1),
                   pool_with(lifetime=5), pool_with(lifetime="0s"), pool_with(eviction="x"),
                   pool_with(name="''"), pool_with(groups="[[a]]"), ONE_POOL + "a: 1",
                   "pools: [{name: A, prefab: a}]", ONE_POOL + "defaults: {name: B}",
                   ONE_POOL + "profiles: {pc: {pools: [{maxCount: 1}]}}"]
        for text in valid + invalid:
            with self.subTest(text):
                self.assertEqual(VALIDATOR.is_valid(yaml.safe_load(text)), text in valid)
                self.poolc("check", self.write("in.yaml", text), code=0 if text in valid else 1)


if __name__ == "__main__":
    unittest.main()
