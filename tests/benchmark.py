"""Print tables of speed and memory, on Linux, after pip install ".[benchmark]"."""

import argparse
import math
import os
import platform
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

if not __package__:  # Run as a script, so the package is not on sys.path.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests import reference
from tests.helpers import peers
from tests.helpers.formats import ROW_FORMATS, RowFormat, serialize_lines
from tests.helpers.process import (
    COMMAND,
    ENVIRONMENT,
    SCRIPT,
    measure_peak_megabytes,
)
from tests.helpers.solutions import CORRECT, apply_edit
from tests.judge.paths import PROJECT_ROOT
from tests.judge.validation import load_validated_cases

INSTALLED_COMMAND = Path(sysconfig.get_path("scripts")) / "ep01-03"
MILLION = 1_000_000
PEER_NAMES = ["NumPy", "Polars", "input()"]
CLASS_SIZE = 40


def generate_uniform_score(random):
    return random.random()


def generate_saturated_score(random):
    """Return a score near 0 or 1. For one in eight, repr has an exponent."""
    return 1 / (1 + math.exp(-random.gauss(0, 8)))


REPR = ROW_FORMATS["`repr`"]
SAVETXT = ROW_FORMATS["`numpy.savetxt`"]
TWO_DECIMALS = RowFormat("{} {:.2f}")
DECIMAL_COMMA = RowFormat("{};{:.2f}", decimal_mark=",")
PLUS_SIGN = RowFormat("{} {:+}")

# The inputs for the peers: name, row count, row format and score generator.
INPUTS = [
    ("10 rows", 10, TWO_DECIMALS, generate_uniform_score),
    ("1,000, `repr`", 1000, REPR, generate_uniform_score),
    ("10,000, `repr`", 10_000, REPR, generate_uniform_score),
    ("10,000, `numpy.savetxt`", 10_000, SAVETXT, generate_uniform_score),
    ("1M, 2 decimals", MILLION, TWO_DECIMALS, generate_uniform_score),
    ("1M, `1;0,97`", MILLION, DECIMAL_COMMA, generate_uniform_score),
    ("1M, 6 decimals", MILLION, ROW_FORMATS["6 decimals"], generate_uniform_score),
    ("1M, `repr`", MILLION, REPR, generate_uniform_score),
    ("1M, `repr`, 12% with exponents", MILLION, REPR, generate_saturated_score),
    ("1M, `numpy.savetxt`", MILLION, SAVETXT, generate_uniform_score),
    ("1M, `+0.876…`, not truncated", MILLION, PLUS_SIGN, generate_uniform_score),
    ("10M, 2 decimals", 10 * MILLION, TWO_DECIMALS, generate_uniform_score),
    ("10M, `repr`", 10 * MILLION, REPR, generate_uniform_score),
]


def generate_samples(row_count, generate_score, seed):
    """Yield (truth, confidence) pairs that depend only on the arguments."""
    random = Random(seed)
    for _ in range(row_count):
        confidence = generate_score(random)
        yield int(random.random() < confidence), confidence


def write_input(path, row_count, row_format, samples):
    with path.open("w") as file:
        file.writelines(serialize_lines(row_count, samples, row_format))


def capture_output(command, path):
    """Return the output of command with the file at path on stdin."""
    with path.open("rb") as stdin:
        return subprocess.check_output(command, stdin=stdin, env=ENVIRONMENT).decode()


def verify_peer_counts(commands, path):
    """Exit unless every peer has the script's counts at all twelve thresholds."""
    output = capture_output(commands["`--explain`"], path)
    expected = re.findall(r"[VF][PN] = (\d+)", output)
    for row in re.findall(r"(?m)^\d\.\d\d((?: +\d+){4}) ", output):
        expected += row.split()
    for name in PEER_NAMES:
        actual = capture_output(commands[name], path).split()
        if actual != expected:
            sys.exit(f"{name}: expected the counts {expected}, found {actual}")


def measure_milliseconds(runs, round_count):
    """Return the median time of each function in runs. The calls are interleaved."""
    times = {name: [] for name in runs}
    for _ in range(round_count):
        for name, function in runs.items():
            start = time.perf_counter()
            function()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: median(values) for name, values in times.items()}


def compare_with_peers(directory, seed):
    """Yield a table row for each of INPUTS."""
    path, empty_script = directory / "input.txt", directory / "empty.py"
    empty_script.touch()
    for name, row_count, row_format, generate_score in INPUTS:
        samples = generate_samples(row_count, generate_score, seed)
        write_input(path, row_count, row_format, samples)
        delimiter, _ = row_format.parse_template()
        commands = {
            "Empty": [sys.executable, empty_script],
            "Script": COMMAND,
            "`--explain`": [*COMMAND, "--explain"],
            "`ep01-03`": [INSTALLED_COMMAND],
        }
        for peer_name in PEER_NAMES:
            commands[peer_name] = [sys.executable, peers.__file__, peer_name]
            commands[peer_name] += [delimiter, row_format.decimal_mark]
        verify_peer_counts(commands, path)
        runs = {
            column: partial(capture_output, command, path)
            for column, command in commands.items()
        }
        round_count = {MILLION: 9, 10 * MILLION: 3}.get(row_count, 41)
        times = measure_milliseconds(runs, round_count)
        speedup = min(times["NumPy"], times["Polars"]) / times["Script"]
        yield {
            "Input": name,
            **{column: f"{value:.0f}" for column, value in times.items()},
            "Speed-up": f"{speedup:.2f}",
            "Peak MB": f"{measure_peak_megabytes(path):.0f}",
        }


def compare_row_formats(directory, seed):
    """Yield a table row for a million samples in each of ROW_FORMATS."""
    path, repr_path = directory / "input.txt", directory / "repr.txt"
    samples = list(generate_samples(MILLION, generate_uniform_score, seed))
    write_input(repr_path, MILLION, REPR, samples)
    for name, row_format in ROW_FORMATS.items():
        write_input(path, MILLION, row_format, samples)
        expected = reference.format_report(row_format.round_samples(samples))
        if capture_output(COMMAND, path) != expected.decode():
            sys.exit(f"{name}: the script's report differs from the reference's")
        runs = {
            "format": partial(capture_output, COMMAND, path),
            "repr": partial(capture_output, COMMAND, repr_path),
        }
        times = measure_milliseconds(runs, round_count=5)
        yield {
            "1M rows": name,
            "Script": f"{times['format']:.0f}",
            "Ratio to `repr`": f"{times['format'] / times['repr']:.2f}",
        }


def run_serial_loop(solution_paths, cases):
    """Run Python once for each solution and case, with no sandbox and no comparison."""
    for path, case in product(solution_paths, cases):
        command = [sys.executable, path]
        subprocess.run(
            command,
            input=case.input_data,
            env=ENVIRONMENT,
            capture_output=True,
            check=True,
        )


def compare_checker_with_loop(directory, seed):
    """Yield a table row for one correct solution, and one for CLASS_SIZE of them."""
    random = Random(seed)
    for index in range(CLASS_SIZE):
        edit = random.choice(list(CORRECT.values()))
        path = directory / "class" / str(index) / SCRIPT.name
        path.parent.mkdir(parents=True)
        path.write_text(apply_edit(edit), "utf-8")
    paths = sorted(directory.glob(f"class/*/{SCRIPT.name}"))
    cases = load_validated_cases()
    for target, solution_paths in [(paths[0], paths[:1]), (directory / "class", paths)]:
        command = [sys.executable, PROJECT_ROOT / "tests" / "check.py", target]
        functions = {
            "`check.py`": partial(capture_output, command, Path(os.devnull)),
            "Serial loop": partial(run_serial_loop, solution_paths, cases),
        }
        times = measure_milliseconds(functions, round_count=5)
        yield {
            "Solutions": str(len(solution_paths)),
            **{column: f"{value:.0f}" for column, value in times.items()},
            "Speed-up": f"{times['Serial loop'] / times['`check.py`']:.2f}",
        }


def print_table(rows):
    """Print each row in Markdown as soon as it is measured."""
    for index, cells in enumerate(rows):
        if index == 0:
            print("\n|", " | ".join(cells), "|\n|---|" + "--:|" * (len(cells) - 1))
        print("|", " | ".join(cells.values()), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "seed", nargs="?", default="0", help="any text: it selects the random inputs"
    )
    seed = parser.parse_args().seed
    installed_path = Path(sysconfig.get_path("purelib")) / SCRIPT.name
    if (
        not installed_path.exists()
        or installed_path.read_bytes() != SCRIPT.read_bytes()
    ):
        sys.exit('ep01-03 is missing or out of date: pip install ".[benchmark]"')
    peer_versions = f"NumPy {version('numpy')}, Polars {version('polars')}"
    print(f"Python {platform.python_version()}, {peer_versions}; times in ms")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        print_table(compare_checker_with_loop(directory, seed))
        print_table(compare_with_peers(directory, seed))
        print_table(compare_row_formats(directory, seed))


if __name__ == "__main__":
    main()
