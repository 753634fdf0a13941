"""Tests of one proportion, of two independent ones, and of paired outcomes."""
