"""Find the messages and the exception in a run's output, and their source line."""

import os
import re
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from tests.judge.listing import has_python_suffix
from tests.judge.solution import Solution

# With no memory left to format an exception, Python dumps its object instead.
OBJECT_DUMP_PATTERN = re.compile(rb"(?s)object address .{0,200}?type name: (\w+).*")
# A traceback quotes source lines below a frame's "File" line, and indents them more.
# In an exception group, a | is part of the indentation.
FRAME_OR_MESSAGE_PATTERN = re.compile(
    rb'(?P<indent>[ |]*)File ".*\n(?:(?P=indent)  .*\n)*|(?P<message>.+)'
)


class SourceLine(NamedTuple):
    line_number: int
    text: bytes
    module_path: Path | None  # None in the main file.


class Frame(NamedTuple):
    """An entry of a traceback that is in one of the solution's files."""

    path: Path  # A key of Solution.files.
    line_number: int
    end_offset: int  # In the output.


def is_utf_8(line: bytes) -> bool:
    """Return whether every byte of line is part of a UTF-8 character."""
    return line.decode(errors="ignore").encode() == line


def is_decodable(source: bytes) -> bool:
    """Return whether source is valid in its declared encoding, or else in UTF-8."""
    try:
        decode_source(source)
    except (LookupError, SyntaxError, ValueError):
        return False
    return True


def encode_file_paths(solution: Solution) -> dict[bytes, Path]:
    """Return each key of solution.files, by its absolute path in a run's output."""
    directory = solution.real_path.parent
    return {os.fsencode(directory / path): path for path in solution.files}


def find_frames(solution: Solution, output: bytes) -> list[Frame]:
    """Return the frames in output that are in the files of solution, innermost last."""
    paths = encode_file_paths(solution)
    path_pattern = b"|".join(map(re.escape, paths))
    matches = re.finditer(rb'File "(%s)", line (\d{1,9})' % path_pattern, output)
    return [Frame(paths[match[1]], int(match[2]), match.end()) for match in matches]


def get_source_line(solution: Solution, path: Path, line_number: int) -> SourceLine:
    """Return a line of the file at path. Its text is empty if there is no such line."""
    lines = solution.files[path].splitlines()
    if line_number == 0:  # An invalid encoding declaration, which is on line 1 or 2.
        line_number = 1 if lines and b"coding" in lines[0] else 2
    text = lines[line_number - 1] if line_number <= len(lines) else b""
    module_path = None if path == solution.get_main_path() else path
    return SourceLine(line_number, text, module_path)


def find_null_byte_path(solution: Solution, path: Path, line_number: int) -> Path:
    """Return the source with null bytes that fails at line_number of the file at path.

    An imported module with null bytes, as in UTF-16, gets no frame of its own. So
    prefer one whose name is on that line.
    """
    candidates = [
        candidate
        for candidate, content in solution.files.items()
        if has_python_suffix(candidate) and b"\0" in content
    ]
    if path in candidates or not candidates:
        return path
    text = get_source_line(solution, path, line_number).text.decode(errors="replace")
    words = set(re.findall(r"\w+", text))

    def count_named_parts(candidate: Path) -> int:
        module_name = candidate.with_suffix("").parts
        return len(words.intersection(module_name))

    return max(candidates, key=count_named_parts)


def find_undecodable_line(
    solution: Solution, message: bytes, output: bytes
) -> SourceLine | None:
    """Return the line that causes the encoding error message in output, or None."""
    frames = find_frames(solution, output)
    path = frames[-1].path if frames else solution.get_main_path()
    if frames and b"null bytes" in message:
        path = find_null_byte_path(solution, path, frames[-1].line_number)
    source = solution.files[path]
    if is_decodable(source):
        return None
    # The frame may have the wrong line number.
    for line_number, text in enumerate(source.splitlines(), start=1):
        if not is_utf_8(text):
            return get_source_line(solution, path, line_number)
    return None


def find_messages(output: bytes) -> list[tuple[bytes, int]]:
    """Return each line of output and its end offset, without frames or suggestions."""
    return [
        (match["message"].partition(b". Did you mean")[0].strip(), match.end())
        for match in FRAME_OR_MESSAGE_PATTERN.finditer(output)
        if match["message"]
    ]


def find_exception(
    solution: Solution, output: bytes
) -> tuple[bytes, SourceLine | None]:
    """Return the last exception in output, and the line of solution that raised it.

    Without a traceback, return the last line of output and None.
    """
    output = OBJECT_DUMP_PATTERN.sub(rb"\n\1", output)
    last_line = (output.strip().splitlines() or [b""])[-1]
    frames = find_frames(solution, output)
    if not frames:
        return last_line, None
    path, line_number, end_offset = frames[-1]
    # The frames of a traceback are indented, and the exception below them is not.
    exception = re.search(rb"\n(\S[^\r\n]*)", output[end_offset:])
    source_line = get_source_line(solution, path, line_number)
    return exception[1] if exception else last_line, source_line
