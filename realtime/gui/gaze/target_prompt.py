"""The instruction that the calibration window shows next to a target."""

from PySide6.QtCore import QPoint, QSize

from ...gaze.procedure.config import ProcedurePlan
from ...gaze.procedure.stages import TargetStage
from .target_drawing import TARGET_RADIUS_PX

PROMPT_WIDTH_PX = 420
REMINDER_DELAY_S = 4  # a self-paced target that has waited for this long repeats SELF_PACED_PROMPT
_TARGET_OFFSET_PX = 3 * TARGET_RADIUS_PX
_WINDOW_MARGIN_PX = 10
_ABOVE_TARGET_FRACTION = 0.7  # of the window's height; the prompt goes above a target that is lower than this

HEAD_STEP_PROMPT = (
    "While this dot shrinks, keep your eyes on it and move your head slowly: "
    "turn it left and right, nod, and lean a little each way."
)
PURSUIT_PROMPT = "This dot will now move. Follow it with your eyes, and keep your head as it is."
SELF_PACED_PROMPT = "When you are looking at a dot, press Space or click. Keep looking until it moves on."
NO_SIGNAL_PROMPT = "Waiting for the camera."


def format_target_prompt(stage: TargetStage, plan: ProcedurePlan, now: float) -> str:
    """Return the instruction at the time `now`. It is "" once sampling has started, because text attracts the gaze."""
    if now >= stage.sampling_starts_at:
        return ""
    prompts = []
    if stage.target.moving:
        prompts.append(HEAD_STEP_PROMPT)
    if stage.target.pursuit:
        prompts.append(PURSUIT_PROMPT)
    is_first_target = stage.target == plan.targets[0]
    if plan.self_paced and (is_first_target or prompts or now - stage.shown_at > REMINDER_DELAY_S):
        prompts.append(SELF_PACED_PROMPT)
    return " ".join(prompts)


def compute_prompt_position(target_center: QPoint, prompt_size: QSize, window_size: QSize) -> QPoint:
    """Return the prompt's top-left corner: below or above `target_center`, and horizontally inside the window."""
    centered_left = target_center.x() - prompt_size.width() // 2
    max_left = window_size.width() - prompt_size.width() - _WINDOW_MARGIN_PX
    left = min(max(centered_left, _WINDOW_MARGIN_PX), max_left)
    if target_center.y() < _ABOVE_TARGET_FRACTION * window_size.height():
        return QPoint(left, target_center.y() + _TARGET_OFFSET_PX)
    return QPoint(left, target_center.y() - _TARGET_OFFSET_PX - prompt_size.height())
