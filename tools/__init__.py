"""Commands and tools built on the other three packages."""
