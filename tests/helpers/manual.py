"""Read the examples in the README files."""

import re

from tests.judge.paths import PROJECT_ROOT

PLACEHOLDER = "PATH_TO_THIS_PROJECT"


def find_code_blocks(name, language):
    """Return the text of each code block in language, in the Markdown file name."""
    text = (PROJECT_ROOT / name).read_text("utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def find_code_block(name, language, substring):
    """Return the only code block in language that contains substring."""
    (block,) = [x for x in find_code_blocks(name, language) if substring in x]
    return block


def list_anchors(path):
    """Return the anchor of each heading in the Markdown file at path."""
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
