"""Sends the same instructions to FitNesse's Java server and to slim-bridge, and compares replies.

The folders `java`, `python` and `perl` hold the same probe fixtures in each language.
"""
