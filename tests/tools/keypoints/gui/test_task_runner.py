import sys

import pytest
from eyecontact.tools.keypoints.gui.task_runner import TaskRunner
from support.keypoint_gui import TASK_TIMEOUT_MS


@pytest.mark.parametrize("poll_raises", [False, True], ids=["posix", "windows"])
def test_task_runner_reports_death_of_child_process(qtbot, qapp, poll_raises):
    def raise_broken_pipe():
        raise BrokenPipeError

    runner = TaskRunner(qapp)
    with qtbot.waitSignal(runner.failed, timeout=TASK_TIMEOUT_MS) as failure:
        runner.start(sys.exit, (), print)
        if poll_raises:
            runner._pipe.poll = raise_broken_pipe
    assert "stopped unexpectedly" in failure.args[0]
    assert runner.active_task is None
