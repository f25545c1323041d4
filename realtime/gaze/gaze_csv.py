"""The columns of a gaze recording."""

from .types import Gaze, get_head_angles_deg

CSV_HEADER = (
    "frame,time_s,valid,x,y,smooth_x,smooth_y,status,head_yaw_deg,head_pitch_deg,head_roll_deg,in_range,"
    "confidence,blink\n"
)


def format_gaze_row(result: Gaze) -> str:
    """Return the CSV line of `result`, with the columns of `CSV_HEADER` and a newline."""
    sample = result.sample
    time_s = "" if sample.time_s is None else f"{sample.time_s:.6f}"
    gaze = f"{sample.x:.1f},{sample.y:.1f},{sample.smooth_x:.1f},{sample.smooth_y:.1f}" if sample.valid else ",,,"
    head_angles = ",".join("" if angle is None else f"{angle:.1f}" for angle in get_head_angles_deg(result))
    in_range = "" if sample.in_range is None else f"{sample.in_range:d}"
    return (
        f"{sample.frame},{time_s},{sample.valid:d},{gaze},{sample.status},{head_angles},"
        f"{in_range},{sample.confidence:.2f},{sample.blink:d}\n"
    )
