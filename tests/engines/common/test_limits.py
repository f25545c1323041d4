import math

import numpy as np
import pytest
from eyecontact.engines.common.errors import DataFormatError
from eyecontact.engines.common.limits import MB, check_type, read_bytes_limited, to_bounded_array


def test_read_bytes_limited_accepts_file_at_limit(tmp_path):
    (tmp_path / "a").write_bytes(bytes(MB))
    assert len(read_bytes_limited(tmp_path / "a", MB)) == MB


def test_read_bytes_limited_names_file_over_limit(tmp_path):
    (tmp_path / "a.json").write_bytes(bytes(MB + 1))
    with pytest.raises(DataFormatError, match=r"a\.json.*over 1 MB"):
        read_bytes_limited(tmp_path / "a.json", MB)


def test_check_type_names_expected_type_and_value():
    with pytest.raises(DataFormatError, match="points must be of type list; got 'abc'"):
        check_type("abc", list, "points")


def test_to_bounded_array_keeps_missing_values():
    np.testing.assert_array_equal(to_bounded_array([-1e12, math.nan]), [-1e12, math.nan])


@pytest.mark.parametrize("value", [2e12, -math.inf])
def test_to_bounded_array_rejects_large_magnitude(value):
    with pytest.raises(DataFormatError, match="beyond"):
        to_bounded_array([0, value])
