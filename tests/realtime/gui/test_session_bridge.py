import threading

import pytest
from eyecontact.realtime import OutputError, SourceError
from eyecontact.realtime.gui.session_bridge import SessionBridge


class FakeSession:
    """A session whose callbacks run on another thread. Like a real one, it also reports an end when it is stopped."""

    def __init__(self, on_result, on_end):
        self.on_result = on_result
        self.on_end = on_end
        self.latest_result = None
        self.is_running = False
        self.stop_error = None

    def start(self):
        self.is_running = True

    def stop(self):
        self.end_run(None)
        self.is_running = False
        self.latest_result = None
        if self.stop_error:
            raise self.stop_error

    def produce_result(self, result):
        self.latest_result = result
        call_on_thread(self.on_result)

    def end_run(self, error):
        call_on_thread(self.on_end, error)


def call_on_thread(function, *args):
    thread = threading.Thread(target=function, args=args)
    thread.start()
    thread.join()


@pytest.fixture
def bridge(qapp):
    session_bridge = SessionBridge(FakeSession)
    session_bridge.start()
    return session_bridge


def collect_events(qapp, bridge):
    events = []
    bridge.result_ready.connect(events.append)
    bridge.finished.connect(lambda: events.append("finished"))
    qapp.processEvents()
    return events


def test_bridge_delivers_only_newest_result_once(qapp, bridge):
    for result in ("first", "second", "third"):
        bridge.session.produce_result(result)
    assert collect_events(qapp, bridge) == ["third"]


def test_bridge_delivers_last_result_before_finishing(qapp, bridge):
    bridge.session.produce_result("last")
    bridge.session.end_run(None)
    assert collect_events(qapp, bridge) == ["last", "finished"]


def test_bridge_stops_session_and_keeps_error_when_run_fails(qapp, bridge):
    error = SourceError("unplugged")
    bridge.session.end_run(error)
    qapp.processEvents()
    assert bridge.error is error
    assert not bridge.is_running
    assert not bridge.session.is_running


def test_bridge_ignores_end_of_previous_run(qapp, bridge):
    bridge.session.end_run(SourceError("unplugged"))
    bridge.stop()
    bridge.start()
    assert collect_events(qapp, bridge) == []
    assert bridge.is_running
    assert bridge.error is None


def test_bridge_stores_output_error_of_stop(bridge):
    bridge.session.stop_error = OutputError("disk full")
    bridge.stop()
    assert bridge.error is bridge.session.stop_error
