"""The names of the engines. The command line imports this module for `--help`, so it has no dependencies."""

ENGINE_NAMES = ("auto", "cpu", "tensorrt")
"""The values that `open_engine` and every `engine` parameter accept."""

DEFAULT_ENGINE = "auto"
