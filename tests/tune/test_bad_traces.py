"""Traces that are cut short, damaged or something else."""
import json
import re
import unittest

from formats import TRACE_ENDS, TRACE_HEADER_SIZE, trace_of
from recording import TuneTest, acquires, advance, fields, in_hook, pool_file, releases

POOLS = {"a": {"maxCount": 99, "eviction": "none"}}
DECLARE = ("pool", 0, 0, "a")


class BadTraces(TuneTest):
    def assert_refused_trace(self, trace, words):
        self.write("b.trace", trace)
        result = self.tune(POOLS, "--report", "out.html", trace="b.trace", code=1)
        self.assertRegex(result.stderr, f"^b.trace: error: .*{words}")
        self.assertEqual(result.stdout, "")
        self.assertNotIn("out.html", self.listing())

    def test_the_recorder_writes_what_the_specification_says(self):
        self.play(POOLS, acquires("a", 2) + [("after", 0, 0.5)] + advance(1)
                  + in_hook("expiry", 0, [("touch", 1, 0)])
                  + [("save", 0, 0), ("clear", "a", 0), ("restore", 0, 0)], flags=0)
        # These two depend on the platform, and on AddressSanitizer.
        records = self.read("a.trace")[20:]
        prefabs, stride = re.search(rb"(?s)\x5f(..).*?\x5e\0(.)", records).groups()
        self.assertEqual(self.read("a.trace"), trace_of([
            [b"\x5f" + prefabs, DECLARE, ("max count", 0, 99), ("bytes", 0, 4),
             ("stride", 0, stride[0]), ("align", 0, stride[0])],
            [("acquire", 0, 64), ("acquire", 0, 65), ("deadline", 64, 500_000_000),
             ("advance", 10**9)],
            [("expire", 64), ("life hook", 0), ("touch", 65), ("return",), ("clear", 0),
             ("cleared", 65), ("end of clear", 0), ("restore",), ("lives", 0, 2 << 32 | 0b10),
             TRACE_ENDS[2]]], end=False))

    def peak_of_cut(self, trace):
        result = self.tune(POOLS, "--json", trace=self.write("b.trace", trace))
        self.assertEqual(result.stderr.count("b.trace: warning: the trace is cut short"), 1)
        pool, = json.loads(result.stdout)["pools"]
        self.assertFalse(pool["exact"])
        return pool["peak"]

    def test_a_cut_trace_is_used_up_to_its_last_whole_record_whatever_follows(self):
        whole = trace_of([[DECLARE], [("acquire", 0, 200 + i) for i in range(4)]])
        first = len(trace_of([[DECLARE], []], end=False))
        later = trace_of([[DECLARE]], version=1)
        for size in range(TRACE_HEADER_SIZE, len(whole)):
            for rest in b"", bytes(len(whole) - size), bytes(70000) + later, later:
                self.assertEqual(self.peak_of_cut(whole[:size] + rest),
                                 min(4, max(0, (size - first) // 4)), (size, len(rest)))

    def test_version_1_may_end_in_zeros_too(self):
        whole = trace_of([[DECLARE, ("acquire", 0, 64), ("acquire", 0, 65)]], version=1)
        self.assertEqual(self.peak_of_cut(whole[:-11] + bytes(4096)), 1)

    def test_a_later_recording_may_be_cut_in_its_header(self):
        whole = trace_of([[DECLARE, ("acquire", 0, 64)]])
        for size in range(1, TRACE_HEADER_SIZE):
            for zeros in (0, 99):
                self.assertEqual(self.peak_of_cut(whole + whole[:size] + bytes(zeros)), 1)

    def test_zeros_after_a_whole_recording_are_ignored(self):
        self.write("a.trace", trace_of([[DECLARE, ("acquire", 0, 64)]]) + bytes(99))
        self.assertEqual(fields(self.advice(POOLS)[0], "peak exact"), [1, True])

    def test_a_game_that_exits_without_unloading_loses_less_than_a_second(self):
        self.play(POOLS, (acquires("a", 1) + advance(0.03)) * 500 + [("exit", 0, 0)])
        self.assertIn(self.peak_of_cut(self.read("a.trace")), range(500 - 33, 501))
        self.assertIn("Nothing is exact, because a trace was cut", self.tune(POOLS).stdout)

    def test_one_file_holds_a_recording_for_each_level(self):
        pools = {"b": {"maxCount": 1}, "a": {"maxCount": 4, "eviction": "none"}}
        self.write("first.bin", self.compile(pool_file(POOLS)))
        self.play(pools, acquires("a", 10) + releases([0]) + [("load", "first.bin", 0)]
                  + acquires("a", 7))
        self.assertEqual(fields(self.advice(pools)[1], "peak exact refused"), [10, True, 9])

    def test_a_change_to_any_byte_is_refused(self):
        for version in (1, 3, 4):
            whole = trace_of([[DECLARE], [("acquire", 0, 64)]], version=version)
            for at in range(len(whole)):
                damaged = bytearray(whole)
                damaged[at] ^= 4 << at % 6  # Never from one known version to another.
                self.assert_refused_trace(damaged, "(damaged|not a poolc trace|format version)")

    def test_zeros_in_the_middle_of_a_recording_are_refused(self):
        whole = trace_of([[DECLARE], [("acquire", 0, 64)] * 9, [("release", 64)]])
        self.assert_refused_trace(whole[:40] + bytes(20) + whole[60:], "damaged")

    def test_a_missing_chunk_is_refused(self):
        start = len(trace_of([[DECLARE]], end=False))
        whole = trace_of([[DECLARE], [("acquire", 0, 64)]])
        self.assert_refused_trace(whole[:start] + whole[start + 11:], "checksum")

    def test_other_files_are_refused(self):
        whole = trace_of([[DECLARE]])
        self.assert_refused_trace(b"", "empty")
        self.assert_refused_trace(self.compile("pools: []"), "not a poolc trace")
        self.assert_refused_trace(whole.replace(b"\n", b"\r\n"), "binary mode")
        self.assert_refused_trace(whole + b"more", "what follows is not another")
        self.assert_refused_trace(whole[:8] + b"\x05" + whole[9:], "version 5.*version 4")

    def test_nonsense_under_a_right_checksum_is_refused(self):
        for record in [b"\xff", b"\x02\x80", b"\x02" + b"\xff" * 9 + b"\x01", b"\x0f\x01\x00a",
                       ("pool", 2, 0, "b"), ("pool", 1, 0, ""), ("pool", 1, 0, "b" * 256),
                       ("acquire", 1, 64), ("acquire", 0, 0), ("acquire", 0, 2**32),
                       ("advance", 2**62 + 2**40), ("return",), ("lives", 0, 1), b"\xE0\x01",
                       b"\x1b\x12\x01\x01", b"\x18\x00\x08\x01", b"\x18\x00\x1b"]:
            with self.subTest(record=record):
                self.assert_refused_trace(trace_of([[DECLARE, record]]), "damaged")

    def test_unreadable_paths_give_exit_3_and_streams_exit_2(self):
        self.assertIn("nothing.trace", self.tune(POOLS, trace="nothing.trace", code=3).stderr)
        self.assertIn("folder", self.tune(POOLS, trace=".", code=3).stderr)
        self.assertIn("must be a file", self.tune(POOLS, trace="-", code=2).stderr)

    def test_names_from_a_trace_reach_the_terminal_as_text(self):
        self.write("a.trace", trace_of([[DECLARE, b"\x0f\x01\x00\x1b[2J\xff\0"]]))
        self.assertIn("Only in the traces: <U+001B>[2J<0xFF>", self.tune(POOLS).stdout)


unittest.main()
