"""Sentences that several kinds share."""
