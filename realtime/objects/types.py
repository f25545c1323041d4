"""The detection type of a trained detector."""

from dataclasses import dataclass
from typing import Any, override

from ..frames import Detection


@dataclass(frozen=True, slots=True, eq=False)
class Object(Detection):
    """A `Detection` of the kinds `hands`, `pith` and `objects`.

    Attributes:
        identity: The track ID, which stays the same across the frames of a video. In a still image, the objects are
            numbered from 0.
    """

    identity: int

    @override
    def to_json(self) -> dict[str, Any]:
        """Return the keys of `Detection.to_json`, and `label` and `id`."""
        return {**Detection.to_json(self), "label": self.label, "id": self.identity}
