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

    def test_the_command_prints_the_schema_in_config(self):
        self.assertEqual(self.poolc("schema").stdout, SCHEMA)
        VALIDATOR.check_schema(VALIDATOR.schema)

    def test_the_schema_keeps_the_rules_of_ajvs_strict_mode(self):
        needs = {"properties": "object", "required": "object", "additionalProperties": "object",
                 "items": "array", "maxItems": "array", "minLength": "string", "pattern": "string",
                 "maxLength": "string", "minimum": "integer", "maximum": "integer"}

        def check(schema, inherited=None):
            kind = schema.get("type", inherited)
            self.assertNotIsInstance(kind, list)
            self.assertLessEqual({needs[word] for word in schema if word in needs}, {kind}, schema)
            self.assertLessEqual(set(schema.get("required", ())), set(schema.get("properties", ())))
            for word, value in schema.items():
                if word in ("allOf", "anyOf", "if", "else", "not"):
                    for part in value if isinstance(value, list) else [value]:
                        check(part, kind)
                elif word in ("properties", "patternProperties", "definitions"):
                    for part in value.values():
                        check(part)
                elif isinstance(value, dict):
                    check(value)

        check(VALIDATOR.schema)

    def test_the_schema_and_the_starter_have_every_key_and_word_of_the_compiler(self):
        starter = self.poolc("init", "-").stdout
        definitions = VALIDATOR.schema["definitions"]
        for template, schema in (("pools: [{%s}]", definitions["poolKeys"]),
                                 ("groups: [{%s}]", definitions["group"]),
                                 ("profiles: {pc: {%s}}", definitions["profile"])):
            keys = re.search("keys here are (.*)", self.refusal(template % "zzz: 1"))[1].split(", ")
            self.assertCountEqual(keys, schema["properties"])
            for key in keys:
                self.assertRegex(starter, rf"(?m)^[ #-]*{key}:")
                takes = re.search("it takes (.*)", self.refusal(template % f"{key}: null"))
                for word in re.findall(r"'(\w+)'", takes[1] if takes else ""):
                    validator = VALIDATOR.evolve(schema=schema["properties"][key])
                    validator.validate(yaml.safe_load(word))

    def test_the_example_files_match_the_schema(self):
        examples = list((ROOT / "config").rglob("*.yaml"))
        self.assertTrue(examples)
        for path in examples:
            for document in yaml.safe_load_all(path.read_bytes()):
                with self.subTest(path.name):
                    VALIDATOR.validate(document)

    def test_the_schema_and_the_compiler_agree(self):
        grouped = pool_with(groups="a", priority=7, expectFull="false")
        valid = [pool_with(prefab=1001, maxCount="unlimited", groups="a", lifetime="500 ms"),
                 "$schema: s\nx-a: 1\ndefaults: {prefab: a, maxCount: 1}\npools: [{name: A}]",
                 grouped + "groups: [{name: a, maxCount: 1, expectFull: true}]\n"
                 "profiles: {pc: {groups: [{name: a, maxCount: unlimited}]}}"]
        invalid = [pool_with(maxCount=0), pool_with(maxCount=2**24 + 1), pool_with(size=1),
                   pool_with(lifetime=5), pool_with(lifetime="0s"),
                   pool_with(lifetime="0.00s"), pool_with(eviction="x"),
                   pool_with(name="''"), pool_with(groups="[[a]]"), ONE_POOL + "a: 1",
                   "pools: [{name: A, prefab: a}]", ONE_POOL + "defaults: {name: B}",
                   ONE_POOL + "profiles: {pc: {pools: [{maxCount: 1}]}}",
                   pool_with(priority=8), pool_with(expectFull=1), grouped + "groups: [{name: a}]",
                   grouped + "groups: [{name: a, maxCount: disabled}]", grouped + "groups: [a]"]
        for text in valid + invalid:
            with self.subTest(text):
                self.assertEqual(VALIDATOR.is_valid(yaml.safe_load(text)), text in valid)
                self.poolc("check", self.write("in.yaml", text), code=0 if text in valid else 1)


if __name__ == "__main__":
    unittest.main()
