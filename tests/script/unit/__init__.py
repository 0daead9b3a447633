"""Tests that import the script. They and their helpers must also run on Python 3.10."""
