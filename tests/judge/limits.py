"""The limits on what the checker reads. Beyond one, a path is not checked."""

MAX_DEPTH = 32
MAX_SOURCE_BYTES = 1024**2
MAX_SUBMISSION_FILES = 100
MAX_SUBMISSION_BYTES = 16 * 1024**2


class LimitError(Exception):
    """A path exceeds a limit, which the message names."""


def verify_depth(depth: int) -> None:
    """Raise LimitError if depth, in levels below a root, exceeds MAX_DEPTH."""
    if depth > MAX_DEPTH:
        raise LimitError(f"more than {MAX_DEPTH} levels deep")


def verify_source_size(byte_count: int) -> None:
    """Raise LimitError if a source file's byte_count exceeds MAX_SOURCE_BYTES."""
    if byte_count > MAX_SOURCE_BYTES:
        raise LimitError(f"source file over {MAX_SOURCE_BYTES // 1024**2} MiB")


def verify_submission_size(file_count: int, byte_count: int) -> None:
    """Raise LimitError beyond MAX_SUBMISSION_FILES or MAX_SUBMISSION_BYTES."""
    if file_count > MAX_SUBMISSION_FILES:
        raise LimitError(f"submission over {MAX_SUBMISSION_FILES} files")
    if byte_count > MAX_SUBMISSION_BYTES:
        raise LimitError(f"submission over {MAX_SUBMISSION_BYTES // 1024**2} MiB")
