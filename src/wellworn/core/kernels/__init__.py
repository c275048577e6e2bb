"""Compiled code that several engines share."""
