"""Reject a case that the reference solution fails."""

from tests.judge.cases import Case, find_case_paths, load_cases
from tests.judge.comparison import find_word_mismatch
from tests.judge.reporting import format_invalid_case


def validate_case(case: Case) -> None:
    """Raise ValueError if the reference solution fails case."""
    report = case.compute_reference_report()
    if mismatch := find_word_mismatch(case.expected, report):
        raise ValueError(format_invalid_case(mismatch, report))


def load_validated_cases() -> list[Case]:
    """Load all cases. An invalid one would cost a correct solution a point."""
    cases = []
    for path in find_case_paths():
        for case in load_cases(path):
            try:
                validate_case(case)
            except ValueError as error:
                raise ValueError(f"{path}: case {case.name!r}: {error}") from None
            cases.append(case)
    return cases
