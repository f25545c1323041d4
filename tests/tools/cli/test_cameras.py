from support.cli import run_cli, run_cli_expecting_error


def test_cameras_lists_number_and_name(fake_cameras):
    fake_cameras.add_device(2, name="Desk")
    assert run_cli("cameras").stdout == "2: Desk\n"


def test_cameras_suggests_demo_without_camera():
    assert "eyecontact demo" in run_cli_expecting_error("cameras")
