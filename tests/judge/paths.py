"""The locations of the project's own files."""

from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parents[2]
