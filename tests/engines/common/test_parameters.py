import pytest
from eyecontact.engines.common.parameters import format_parameter, replace_parameters_with_flags


@pytest.mark.parametrize(
    ("arguments", "expected_reference", "expected_flag"),
    [
        (("overwrite", True), "`overwrite=True`", "--overwrite"),
        (("assist", False), "`assist=False`", "--no-assist"),
        (("engine", "cpu"), "`engine='cpu'`", "--engine cpu"),
        (("min_score", 0.5), "`min_score=0.5`", "--min-score 0.5"),
        (("output_directory",), "`output_directory=...`", "--out"),
    ],
)
def test_parameter_reference_becomes_flag(arguments, expected_reference, expected_flag):
    reference = format_parameter(*arguments)
    assert reference == expected_reference
    assert replace_parameters_with_flags(f"Use {reference}.") == f"Use {expected_flag}."


def test_replace_parameters_keeps_other_text():
    message = "Run `eyecontact train` on size=3.mp4, or check `zoom`."
    assert replace_parameters_with_flags(message) == message
