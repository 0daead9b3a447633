"""Tests of EP01_03.py."""
