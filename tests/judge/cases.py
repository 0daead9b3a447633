"""Read .cases files, or reject them with the cause.

This reader also accepts files that Moodle VPL rejects or misreads: those with a byte
order mark, with = in a comment, or with the course's "#### case=".
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from tests import reference
from tests.judge.paths import PROJECT_ROOT

CASES_DIRECTORY = PROJECT_ROOT / "casos"
BUNDLED_CASES_PATH = CASES_DIRECTORY / "EP01_03.cases"

# The key of a setting: "input=", "Grade reduction = " or the course's "#### case=".
# A key has at least three letters, so the report's "VP =" and "FP =" do not match.
KEY_PATTERN = re.compile(
    r"^(?:#+ *(?=case *=|grade *reduction *=))?[ \t]*([a-z][a-z _-]+[a-z])[ \t]*=",
    re.IGNORECASE | re.MULTILINE,
)
IGNORED_KEY = "gradereduction"  # This key sets a case's weight, not its verdict.

type Setting = tuple[str, str]  # A key and a value.


class Case(NamedTuple):
    name: str
    input_data: bytes
    expected: bytes

    def compute_reference_report(self) -> bytes:
        """Return the output of the reference solution for input_data."""
        samples = reference.parse_samples(self.input_data.decode())
        return reference.format_report(samples)


def parse_settings(text: str) -> list[Setting]:
    """Return the settings in text. A value extends to the next key."""
    _comments, *parts = KEY_PATTERN.split(text)
    keys = [re.sub("[^a-z]", "", key.lower()) for key in parts[::2]]
    return list(zip(keys, parts[1::2], strict=True))


def build_case(header: str, settings: list[Setting]) -> Case:
    """Build a case from the value of case= and the settings that follow it."""
    name = header.partition("\n")[0].strip()
    keys = [key for key, _ in settings if key != IGNORED_KEY]
    if sorted(keys) != ["input", "output"]:
        found = ", ".join(f"{key}=" for key in keys) or "neither"
        raise ValueError(f"case {name!r}: expected input= and output=, found {found}")
    values = dict(settings)
    output = values["output"].strip()
    # VPL has other comparison rules for quoted text, a /pattern/ and bare numbers.
    if not re.match(r"[#\s]*[A-Za-z]", output):
        raise ValueError(f"case {name!r}: expected the report as plain, unquoted text")
    return Case(name, values["input"].encode(), output.encode() + b"\n")


def parse_cases(text: str) -> list[Case]:
    """Return the cases in the text of a .cases file."""
    groups: list[tuple[str, list[Setting]]] = []
    for key, value in parse_settings(text):
        if key == "case":
            settings: list[Setting] = []
            groups.append((value, settings))
        elif groups:
            settings.append((key, value))
        else:
            raise ValueError(f"expected case= first, found {key}=")
    if not groups:
        raise ValueError("no cases")
    return [build_case(header, settings) for header, settings in groups]


def load_cases(path: Path) -> list[Case]:
    """Return the cases in the file at path, or raise a one-line ValueError."""
    try:
        return parse_cases(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path}: expected UTF-8 text") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def get_extra_case_paths() -> list[Path]:
    """Return the paths in the environment variable EP01_03_CASES."""
    names = os.environ.get("EP01_03_CASES", "").split(os.pathsep)
    return [Path(name).resolve() for name in names if name]


def find_case_paths() -> list[Path]:
    """Return the bundled file, the rest of casos/ and the extra paths, each once."""
    paths = sorted(CASES_DIRECTORY.glob("*.cases"))
    paths.sort(key=lambda path: path != BUNDLED_CASES_PATH)
    paths += get_extra_case_paths()
    if not paths:
        raise ValueError(f"{CASES_DIRECTORY}: no .cases file")
    return list(dict.fromkeys(paths))
