"""Tests of check.py and the judge package."""
