"""The implementation of check.py. It must also run on Python 3.13."""
