"""Simulate a full disk, and serve a camera's stream on loopback."""

import contextlib
import http.server
import threading
import time

import cv2
import pytest


@contextlib.contextmanager
def limit_file_size(max_bytes):
    """Make every write fail that would grow a file beyond `max_bytes`."""
    resource = pytest.importorskip("resource")
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, hard_limit))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft_limit, hard_limit))


@contextlib.contextmanager
def serve_http(handle_request):
    """Answer GET requests on loopback with `handle_request`, and yield the server's host and port."""
    methods = {"do_GET": handle_request, "log_message": lambda *_: None}
    handler_class = type("Handler", (http.server.BaseHTTPRequestHandler,), methods)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler_class) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def send_mjpeg(request, images, interval_s):
    request.send_response(200)
    request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
    request.end_headers()
    with contextlib.suppress(OSError):
        for image in images:
            jpeg = cv2.imencode(".jpg", image)[1].tobytes()
            header = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            request.wfile.write(header + jpeg + b"\r\n")
            time.sleep(interval_s)


def create_single_use_stream(images, interval_s=0.03):
    """Return a request handler that streams `images` once, and answers later requests with status 503."""
    pending_streams = [images]

    def handle_request(request):
        if pending_streams:
            send_mjpeg(request, pending_streams.pop(), interval_s)
        else:
            request.send_error(503)

    return handle_request
