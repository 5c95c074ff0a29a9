import json
import os
import signal
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support.harness import Case

PLAIN = ("--language ll --without branches,loops,gotos,calls,vectors,odd-types,floats,structs,"
         "intrinsics,barriers,atomics,half-stores,variables,function-pointers,poison,loop-hints,"
         "optimizer").split()

# Lockstep's own translator, followed by what a test does to the SPIR-V in $out.
TRANSLATOR = """#!/bin/sh
lockstep-spirv "$@" || exit
case " $* " in *" -r "* | *" --version "*) exit ;; esac
for out; do :; done
"""


def junit_failure():
    return ElementTree.parse("result.xml").find("testcase/failure")


class Fuzzing(Case):
    def fuzz(self, *options, status=0):
        return json.loads(self.lockstep("fuzz", "--json", *options, status=status).stdout)

    def translator(self, forward):
        Path("translator").write_text(TRANSLATOR + forward)
        Path("translator").chmod(0o755)
        return "--translator", os.path.abspath("translator")

    def test_programs_of_every_kind_agree_and_leave_nothing_behind(self):
        result = self.fuzz("--count", "40", "--seed", "1")
        self.assertEqual((result["programs"], result["agree"], os.listdir()), (40, 40, []))

    def test_a_program_depends_only_on_its_seed_and_number(self):
        def show(seed, number):
            source = self.fuzz("--show", "--seed", seed, "--first", number)["source"]
            return source.split("\n", 2)[2]

        self.assertEqual(show("1", "5"), show("1", "5"))
        self.assertEqual(len({show("1", "5"), show("2", "5"), show("1", "6")}), 3)

    def test_shards_divide_the_programs_counted_from_zero_or_one(self):
        shards = [self.fuzz(*PLAIN, "--count", "4", "--shard", f"{i}/3") for i in range(4)]
        self.assertEqual([shard["programs"] for shard in shards], [2, 1, 1, 2])

    def test_a_wrong_opcode_is_one_cause_with_a_short_reproducer(self):
        faulty = self.translator('lockstep-spirv -to-text "$out" -o - |'
                                 'sed s/BitwiseXor/BitwiseOr/ |'
                                 'lockstep-spirv -to-binary - -o "$out"')
        result = self.fuzz(*PLAIN, *faulty, "--count", "8", "--out", "a/b", "--junit", "result.xml",
                           "--reduce-time", "600", status=1)
        [cause] = result["causes"]
        self.assertEqual((cause["verdict"], cause["blame"], cause["cause"]),
                         ("differ", "forward", "xor"))
        self.assertGreater(cause["programs"], 1)
        lines = Path(cause["reproducer"]).read_text().splitlines()
        self.assertLess(len(lines), 30)
        replay = subprocess.run(lines[1].lstrip("; "), shell=True, cwd="a/b", capture_output=True)
        self.assertEqual(replay.returncode, 1)
        self.assertEqual(junit_failure().get("type"), "differ")
        self.assertRegex(lines[4], r"^; expected: \d+ in element \d+ of argument 1; got: \d+$")
        if "SANITIZED" not in os.environ:  # a plain host cannot load a sanitized driver
            plain = subprocess.run(lines[3].removeprefix("; run: "), shell=True, cwd="a/b",
                                   capture_output=True, text=True)
            self.assertEqual(plain.returncode, 1, plain.stderr)
            self.assertRegex(plain.stdout, r"expected 0x\w+, got 0x")

        Path("known.txt").write_text(cause["known_line"])
        result = self.fuzz(*PLAIN, *faulty, "--count", "8", "--known", "known.txt")
        self.assertEqual(result["agree"], 8)

    def test_any_number_of_jobs_gives_the_same_results(self):
        crashing = self.translator('lockstep-spirv -to-text "$out" -o - | grep -q UDiv || exit 0\n'
                                   'kill -ABRT $$')

        def run(jobs):
            result = self.fuzz(*PLAIN, *crashing, "--count", "12", "--reduce-time", "0",
                               "--jobs", jobs, status=1)
            del result["cpu_seconds"]
            return result, Path(result["causes"][0]["reproducer"]).read_text()

        alone = run("1")
        self.assertEqual(alone, run("3"))
        self.assertGreater(alone[0]["agree"], 0)
        self.assertIn("reduction stopped early", alone[1])

    def test_refusals_are_apart_from_bugs_and_can_be_known(self):
        options = *PLAIN, *self.translator('echo "no Widgets in $out" >&2; exit 1'), "--count", "2"
        result = self.fuzz(*options, "--reduce-time", "0", "--out", "out", status=3)
        self.assertEqual((result["failed"], result["refused"], result["causes"]), (0, 2, []))
        self.assertTrue(result["refusals"][0]["reproducer"].startswith("out/refused/"))
        self.fuzz(*options, "--reduce-time", "0", "--strict", status=1)
        Path("known.txt").write_bytes(
            b"\xef\xbb\xbf# mine\r\n\r\n Refused\tSAYING\xc2\xa0no widgets\r\n")
        result = self.fuzz(*options, "--known", "known.txt", status=3)
        self.assertEqual((result["known"], result["refusals"]), (2, []))

    def test_a_bad_line_of_known_causes_is_named(self):
        for line, cause in {"wrong on add": "'wrong' is no verdict", "differ on addd": "'addd'",
                            "differ add": "not 'add'", "crash saying 12": "needs words"}.items():
            Path("known.txt").write_text("differ on add@odd\n" + line)
            result = self.lockstep("fuzz", "--known", "known.txt", status=2)
            self.refused(result, cause)
            self.refused(result, "known.txt:2: ")

    def test_crashes_with_one_message_are_one_cause(self):
        crashing = self.translator('echo "<lost> %$$ in $out" >&2; kill -ABRT $$')
        result = self.fuzz(*PLAIN, *crashing, "--count", "3", "--junit", "result.xml", status=1)
        self.assertEqual([(c["verdict"], c["programs"]) for c in result["causes"]],
                         [("translator-crash", 3)])
        self.assertIn("<lost>", junit_failure().get("message"))

    def test_the_same_command_resumes(self):
        # The translator's parent checks one module, and its parent is the campaign.
        stopping = self.translator('echo >>calls; [ "$(wc -l <calls)" != 3 ] ||\n'
                                   'kill -TERM "$(cut -d " " -f 4 /proc/$PPID/stat)"')
        self.lockstep("fuzz", *PLAIN, *stopping, "--count", "16", "--jobs", "1",
                      status=-signal.SIGTERM)
        result = self.fuzz(*PLAIN, *stopping, "--count", "16")
        self.assertEqual(result["agree"], 16)
        self.assertIn(result["resumed"], range(1, 16))

    def test_results_that_cannot_be_written_are_kept_for_the_same_command(self):
        self.lockstep("fuzz", *PLAIN, "--count", "4", "--junit", "/dev/full", status=2)
        self.assertEqual(self.fuzz(*PLAIN, "--count", "4")["resumed"], 4)
        self.assertEqual(os.listdir(), [])

    def test_bad_options_name_their_cause(self):
        for options, cause in {"--shard 4/3": "I/N", "--without cats": "'cats'",
                               "--count 0": "--count", "--junit gone/a.xml": "gone/a.xml",
                               "--translator ./gone": "./gone"}.items():
            self.refused(self.lockstep("fuzz", *options.split(), status=2), cause)


unittest.main()
