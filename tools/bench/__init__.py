"""Benchmarks of speed, memory and simulated accuracy: `python -m eyecontact.tools.bench --help`."""
