"""Find the modules that a source file imports.

The search reads tokens. A syntax tree takes hundreds of times the source's memory,
and cannot be built for syntax that only the solution's Python has.
"""

import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from threading import Lock

type ModuleName = tuple[str, ...]  # ("a", "b") is the module a.b.

# In a statement that has one space between tokens. Python 3.15 added "lazy".
IMPORT_PATTERN = re.compile(r"(?:lazy )?(?:from ([. ]*+)(.*?))?\bimport (.*)")
# catch_warnings saves and restores the filters of the whole process. Two threads that
# overlap in it can leave all warnings ignored.
WARNING_FILTERS_LOCK = Lock()


def split_statements(source: bytes) -> list[str]:
    """Return the simple statements of source, with only the tokens of an import."""
    statements = []
    words: list[str] = []
    with (
        WARNING_FILTERS_LOCK,
        warnings.catch_warnings(action="ignore"),
        # Running the solution reports an invalid source.
        suppress(tokenize.TokenError, LookupError, SyntaxError, ValueError),
    ):
        file = io.StringIO(decode_source(source))
        for token in tokenize.generate_tokens(file.readline):
            if token.exact_type in (tokenize.NEWLINE, tokenize.SEMI, tokenize.COLON):
                statements.append(" ".join(words))
                words = []
            elif token.type == tokenize.NAME or token.string in (".", "...", ",", "*"):
                words.append(token.string)
    return statements


def split_name(text: str) -> ModuleName:
    """Return the parts of a dotted name, without its alias."""
    name = text.partition(" as ")[0]
    return tuple(name.replace(".", " ").split())


def find_imports(
    source: bytes, package: ModuleName, max_length: int
) -> Iterator[ModuleName]:
    """Yield the absolute name of each import in source, a module of package.

    A name is cut to max_length parts. Otherwise, "from a.a.a... import b, c, d..."
    would take quadratic time and memory.
    """
    for match in filter(None, map(IMPORT_PATTERN.fullmatch, split_statements(source))):
        dots, module, names = match.groups(default="")
        level = dots.count(".")
        if level > len(package):
            continue
        parent = package[: len(package) - level + 1] if level else ()
        parent = (parent + split_name(module))[:max_length]
        for name in filter(None, map(split_name, names.split(","))):
            yield (parent + name)[:max_length]
