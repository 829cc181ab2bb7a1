"""Files that cannot be read or written, and runs that are killed or overlap."""
import ctypes
import os
import resource
import signal
import subprocess
import unittest

from cli.support import ENVIRONMENT, ONE_POOL, POOLC, CommandTest, pool_with

OUTPUTS = ("out.bin", "out.h", "out.c")
ARGUMENTS = ("-o", "out.bin", "--header", "out.h", "--embed", "out.c")
PTRACE_TRACEME, PTRACE_DETACH, PTRACE_SYSCALL = 0, 17, 24


def ptrace(request, pid=0):
    return ctypes.CDLL(None).ptrace(request, pid, None, None)


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Outputs(CommandTest):
    def setUp(self):
        super().setUp()
        self.poolc("compile", self.write("new.yaml", pool_with(name="New")), *ARGUMENTS)
        self.new = self.outputs()
        self.poolc("compile", self.write("old.yaml", ONE_POOL), *ARGUMENTS)
        self.old, self.files = self.outputs(), self.listing()

    def outputs(self):
        return [self.read(name) for name in OUTPUTS]

    def assert_fails_cleanly(self, arguments, code, *words, **options):
        stderr = self.poolc("compile", *arguments, code=code, **options).stderr
        for word in words:
            self.assertIn(word, stderr)
        self.assertEqual((self.outputs(), self.listing()), (self.old, self.files))

    def test_inputs_that_fail(self):
        self.assert_fails_cleanly(["old.yaml", "old.yaml", *ARGUMENTS], 1, "repeated")
        self.assert_fails_cleanly(["nope.yaml", *ARGUMENTS], 3, "nope.yaml", "No such file")
        self.assert_fails_cleanly([".", *ARGUMENTS], 3, "folder")
        self.assert_fails_cleanly(["new.yaml", "--prefabs", "ids", *ARGUMENTS], 3, "ids")
        for command in ("inspect", "import"):
            self.assertIn("nope", self.poolc(command, "nope", code=3).stderr)

    def test_one_output_that_fails_keeps_all_the_previous_ones(self):
        for path, reason in (("no/out.c", "No such file"), (".", "folder"),
                             ("/dev/full", "No space left")):
            self.assert_fails_cleanly(["new.yaml", *ARGUMENTS[:-1], path], 3, path, reason)
        room = disk_of(len(self.new[2]) - 1)
        self.assert_fails_cleanly(["new.yaml", *ARGUMENTS], 3, "out.c", preexec_fn=room)

    def test_a_full_disk_under_stdout_or_init(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space", self.poolc("inspect", "out.bin", code=3, stdout=full).stderr)
        self.poolc("init", code=3, preexec_fn=disk_of(10))
        self.assertEqual(self.listing(), self.files)

    def test_an_output_never_overwrites_an_input_or_another_output(self):
        os.symlink("new.yaml", self.folder / "soft")
        os.link(self.folder / "new.yaml", self.folder / "hard")
        self.write("ids", "a")
        self.files = self.listing()
        for path in ("./new.yaml", "soft", "hard", "ids"):
            self.assert_fails_cleanly(["new.yaml", "--prefabs=ids", *ARGUMENTS[:-1], path], 2,
                                      "overwrite")
        self.assert_fails_cleanly(["new.yaml", "-o", "x", "--header", "./x"], 2, "two outputs")
        self.assertEqual(self.read("new.yaml").decode(), pool_with(name="New"))

    def test_standard_streams_count_as_inputs_and_outputs(self):
        with open(self.folder / "new.yaml", "r+") as file:
            self.assert_fails_cleanly(["-", "-o", "new.yaml"], 2, "overwrite", stdin=file)
            self.assert_fails_cleanly(["new.yaml", "-o", "-"], 2, "overwrite", stdout=file)
        for path in ("-", "/dev/stdout"):
            self.assert_fails_cleanly(["new.yaml", "-o", "-", "--header", path], 2, "two outputs")
        self.poolc("compile", "new.yaml", "-o", "/dev/null", "--header", "/dev/null",
                   stdout=subprocess.DEVNULL)

    def test_a_redirected_stream_is_written_and_not_replaced(self):
        with open(self.folder / self.write("log", "before\n"), "a") as log:
            self.poolc("compile", "new.yaml", "-o", "/dev/stdout", stdout=log)
        self.assertEqual(self.read("log"), b"before\n" + self.new[0])

    def test_an_output_is_written_through_a_link(self):
        os.symlink("out.bin", self.folder / "link")
        self.poolc("compile", "new.yaml", "-o", "link")
        self.assertEqual(self.read("out.bin"), self.new[0])
        self.assertTrue((self.folder / "link").is_symlink())

    def stepped_compile(self):
        """Yields the process, stopped before and after each of its system calls."""
        process = subprocess.Popen([POOLC, "compile", "new.yaml", *ARGUMENTS], cwd=self.folder,
                                   env={**ENVIRONMENT, "ASAN_OPTIONS": "detect_leaks=0"},
                                   preexec_fn=lambda: ptrace(PTRACE_TRACEME))
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        if not os.WIFSTOPPED(os.waitpid(process.pid, 0)[1]):
            self.skipTest("ptrace is not permitted here")
        while ptrace(PTRACE_SYSCALL, process.pid) == 0:
            if not os.WIFSTOPPED(os.waitpid(process.pid, 0)[1]):
                return
            yield process

    def compile_stopped_halfway(self):
        process = next(each for each in self.stepped_compile()
                       if len(self.listing()) == len(self.files) + 2)
        self.assertEqual(self.outputs(), self.old)
        return process

    def test_each_output_is_old_or_new_at_every_moment(self):
        # Files change only in system calls, so these are all the states that a kill can leave.
        for _ in self.stepped_compile():
            for content, old, new in zip(self.outputs(), self.old, self.new):
                self.assertIn(content, (old, new))
        self.assertEqual((self.outputs(), self.listing()), (self.new, self.files))

    def test_a_killed_run_does_not_hinder_the_next(self):
        process = self.compile_stopped_halfway()
        process.kill()
        process.wait()
        self.assertEqual(self.outputs(), self.old)
        self.poolc("compile", "new.yaml", *ARGUMENTS)
        self.assertEqual(self.outputs(), self.new)

    def assert_deferred(self, interrupt):
        process = self.compile_stopped_halfway()
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        os.kill(process.pid, interrupt)
        ptrace(PTRACE_DETACH, process.pid)
        self.assertEqual(process.wait(), -interrupt)
        self.assertEqual((self.outputs(), self.listing()), (self.new, self.files))

    def test_an_interrupt_leaves_no_temporary_file(self):
        self.assert_deferred(signal.SIGTERM)

    def test_a_quit_leaves_no_temporary_file(self):
        # A shell's background jobs inherit it as ignored.
        self.addCleanup(signal.signal, signal.SIGQUIT,
                        signal.signal(signal.SIGQUIT, signal.SIG_DFL))
        self.assert_deferred(signal.SIGQUIT)

    def test_the_blob_is_replaced_first(self):
        next(each for each in self.stepped_compile() if self.outputs() != self.old)
        self.assertEqual(self.outputs(), self.new[:1] + self.old[1:])

    def test_a_whole_run_in_the_middle_of_another(self):
        process = self.compile_stopped_halfway()
        self.poolc("compile", "old.yaml", *ARGUMENTS)
        self.assertEqual(self.outputs(), self.old)
        ptrace(PTRACE_DETACH, process.pid)
        self.assertEqual(process.wait(), 0)
        self.assertEqual((self.outputs(), self.listing()), (self.new, self.files))


if __name__ == "__main__":
    unittest.main()
