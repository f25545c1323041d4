"""Read annotated image datasets in the formats that labeling tools export."""

from .loader import read_dataset
from .types import AnnotatedImage, Annotation, Dataset, LabelError

__all__ = ["AnnotatedImage", "Annotation", "Dataset", "LabelError", "read_dataset"]
