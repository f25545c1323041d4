"""Fakes, synthetic data and assertions that several test modules share."""
