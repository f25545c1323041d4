import pickle
from pathlib import Path

from eyecontact.engines.common.errors import DataFormatError, NewerVersionError


def test_data_format_error_names_path_and_line():
    error = DataFormatError("x is missing", Path("a.csv"), 3)
    assert str(error) == "a.csv cannot be used: on line 3, x is missing."
    assert error.detail == "on line 3, x is missing"


def test_data_format_error_without_path_is_bare_reason():
    assert str(DataFormatError("x is missing")) == "x is missing"


def test_data_format_error_survives_pickling():
    error = NewerVersionError("it is too new", Path("a.json"))
    restored_error = pickle.loads(pickle.dumps(error))
    assert type(restored_error) is NewerVersionError
    assert str(restored_error) == str(error)
