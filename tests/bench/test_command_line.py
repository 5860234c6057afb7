"""heddle_bench's flags, figures and failures."""

import csv

from support import Case, bench


class Figures(Case):
    def test_time_speed_and_bandwidth(self):
        case = self.figures("--filter=plain")["good/plain:10x20x30x2"]
        self.assertAlmostEqual(case["real_time"], 100, places=3)
        self.assertAlmostEqual(case["Tops"] * 1e12 * 100e-6, 2 * 10 * 20 * 30 * 2, places=1)
        self.assertAlmostEqual(case["TB/s"] * 1e12 * 100e-6, (300 + 600 + 200) * 4 * 2, places=1)
        self.assertTrue(1e-8 < case["error"] < 3e-7, case["error"])

    def test_a_peer_is_its_fastest_variant_on_the_same_data(self):
        case = self.figures("--filter=plain")["good/plain:8x8x8"]
        self.assertAlmostEqual(case["ratio:slow"], 2, places=5)
        self.assertAlmostEqual(case["ratio:fast"], 0.8, places=5)
        self.assertIn("slow: second", case["label"])
        self.assertEqual(case["error:slow"], case["error"])

    def test_a_wrong_peer_is_named_and_not_timed(self):
        flags = "--filter=plain:8", "--peers=wrong,partly-wrong,fast"
        case = self.figures(*flags)["good/plain:8x8x8"]
        self.assertNotIn("ratio:wrong", case)
        self.assertAlmostEqual(case["ratio:partly-wrong"], 4, places=5)
        self.assertAlmostEqual(case["ratio:fast"], 0.8, places=5)
        self.assertIn("wrong failed: wrong result", bench(*flags).stdout)

    def test_operands_have_left_the_cache(self):
        self.assertAlmostEqual(
            self.figures("--filter=cache")["good/cache:32x32x32"]["us"], 100, delta=10
        )

    def test_each_kind_of_data(self):
        for kind, time in {"uniform": 130, "positive": 120, "normal": 170, "integers": 150}.items():
            case = self.figures("--filter=data", f"--data={kind}")["good/data:16x16x16"]
            self.assertAlmostEqual(case["us"], time, places=3, msg=kind)

    def test_host_time_ignores_the_gpu(self):
        case = self.figures("--filter=plain", "--shapes=1", "--host-time")["good/plain:1x1x1"]
        self.assertNotIn("Tops", case)
        self.assertNotAlmostEqual(case["us"], 100, places=3)


class Output(Case):
    def test_one_line_a_case(self):
        result = bench("--filter=plain")
        self.assertEqual(result.returncode, 0)
        machine, absent, *cases = result.stdout.splitlines()
        self.assertIn("Fake GPU", machine)
        self.assertIn("unbuilt", absent)
        self.assertEqual(len(cases), 2)
        self.assertRegex(
            cases[0], r"^good/plain:8x8x8 +100.0 us .* 0.800x fast .* 2.000x slow .* summary$"
        )

    def test_a_workload_is_summed_up(self):
        result = bench("--filter=by-rows", "--m=1:20:1", "--n=2", "--k=2", "--peers=fast")
        self.assertEqual(  # The ratios are 8 / m.
            result.stdout.splitlines()[-1],
            "by-rows:workload against fast: geometric mean 0.963x of 20, "
            "tenth percentile 0.444x, worst 0.400x at 20x2x2",
        )

    def test_explain(self):
        self.assertRegex(
            bench("--filter=plain:8", "--explain").stdout, "slow: second.*\nsummary\ndetails"
        )

    def test_csv(self):
        path = self.folder / "figures.csv"
        bench("--filter=plain:10|refusal", f"--csv={path}")
        failed, *rows = csv.DictReader(path.read_text().splitlines())
        self.assertEqual((failed["us"], failed["remarks"]), ("", "`a`: refused | summary"))
        self.assertEqual(
            [(row["contender"], row["n"], row["us"], row["ratio"]) for row in rows],
            [("heddle", "20", "100", ""), ("fast", "20", "80", "0.8"), ("slow", "20", "200", "2")],
        )


class Failures(Case):
    def test_each_is_named_and_the_run_goes_on(self):
        result = bench("--filter=bad|data")
        self.assertEqual(result.returncode, 1)
        for line in (
            r"bad/term.* FAILED: wrong result at \(0, 0\): \S+, not \S+",
            r"bad/element.* FAILED: .* not written",
            r"bad/repeat.* FAILED: .* only when it was repeated",
            r"bad/refusal.* FAILED: `a`: refused",
            r"bad/fault.* FAILED: .* illegal memory access",
            r"bad/crash.* FAILED: .* Aborted",
            r"good/data.* 130.0 us",
            r"6 FAILED",
        ):
            self.assertRegex(result.stdout, line)

    def test_an_output_that_accumulates_is_checked_before_and_after(self):
        self.assertRegex(bench("--filter=adds/always").stdout, r" 100.0 us .* err \S+e-0[78]")
        self.assertRegex(bench("--filter=adds/once").stdout, "FAILED: .* when it was repeated")
        self.assertRegex(bench("--filter=adds/never").stdout, r"FAILED: wrong result at \(0, 0\)")

    def test_a_hang_is_given_up(self):
        result = bench("--filter=hang", "--timeout=0.1")
        self.assertEqual(result.stdout.count("did not finish in time"), 2)
        self.assertIn("not tried", result.stdout)

    def test_no_verify(self):
        case = self.figures("--filter=repeat", "--no-verify", "--in-process")["bad/repeat:8x8x8"]
        self.assertAlmostEqual(case["us"], 100, places=3)
        self.assertNotIn("error", case)

    def test_problems_too_large(self):
        output = bench("--filter=data", "--shapes=20000,2000000000,16").stdout
        self.assertRegex(output, r"allocate \d+ bytes.*\n.*no GPU has the memory.*\n.* 130.0 us")


class Flags(Case):
    def shapes(self, *flags):
        names = bench("--list", "--filter=data", *flags).stdout.split()
        return [name.rpartition(":")[2] for name in names]

    def test_shapes(self):
        self.assertEqual(self.shapes("--shapes=3,1x2x3,4x5x6x7"), ["3x3x3", "1x2x3", "4x5x6x7"])

    def test_lists_and_ranges(self):
        self.assertEqual(
            self.shapes("--m=2:9:*2", "--n=1:4:3", "--k=5", "--batch=1,6"),
            [f"{m}x{n}x5{batch}" for m in (2, 4, 8) for n in (1, 4) for batch in ("", "x6")],
        )

    def test_workloads(self):
        layers = "6144x4096", "4096x4096", "28672x4096", "4096x14336"
        expected = [f"{m}x{layer}" for m in (1752, 4096, 1, 16, 128) for layer in layers]
        self.assertEqual(self.shapes("--shapes=prefill,decode"), expected)

    def test_the_seed_and_the_number_of_draws(self):
        usual = self.shapes("--shapes=forward")
        self.assertEqual(len(usual), 100)
        self.assertEqual(self.shapes("--shapes=forward", "--seed=1", "--draws=3"), usual[:3])
        other = self.shapes("--shapes=forward", "--seed=2", "--draws=3")
        self.assertNotEqual(other, usual[:3])
        self.assertEqual(self.shapes("--draws=3", "--seed=2", "--shapes=forward"), other)
        self.assertEqual(self.shapes("--filter=layer", "--seed=2", "--draws=3"), other)

    def test_help(self):
        self.assertRegex(bench("--help").stdout, r"(?s)--shapes=LIST.*Workloads: square")

    def test_a_bad_argument_is_named(self):
        for flags, message in {
            "--frob": "unknown argument '--frob'",
            "--benchmark_frob": "unknown argument '--benchmark_frob'",
            "--shapes": "--shapes needs a value",
            "--list=1": "--list takes no value",
            "--shapes=4x4": "--shapes: '4x4' is not N, MxNxK",
            "--shapes=0": "'0' is not a whole number from 1",
            "--shapes=99999999999": "is not a whole number from 1",
            "--m=4": "--m, --n and --k are needed together",
            "--m=8:4:1": "is not a rising range",
            "--m=1:4:*1": "is not a rising range",
            "--m=1:999999:1": "at most 10000 sizes",
            "--m=1:99:1 --n=1:99:1 --k=1:99:1": "make 970299 shapes",
            "--seed=-1": "--seed: '-1' is not a whole number from 0",
            "--draws=0": "--draws: '0' is not a whole number from 1 to 10000",
            "--draws=10001": "--draws: '10001' is not a whole number from 1 to 10000",
            "--data=zeros": "'zeros' is not uniform",
            "--seconds=nan": "'nan' is not a number of seconds",
            "--peers=blis": "'blis' is not in this build",
            "--filter=(": "is not a regular expression",
            "--filter=nothing": "no case matches 'nothing'",
            f"--json={self.folder}/no/x.json": "cannot write to",
            "--json=x --csv=x": "name the same file",
        }.items():
            result = bench(*flags.split())
            self.assertEqual(result.returncode, 2, flags)
            self.assertIn(message, result.stderr)
