"""The drawn footage that ships with the product."""

from dataclasses import dataclass
from pathlib import Path

from analytics.model.bundled import bundled
from analytics.model.settings import Kind


@dataclass(frozen=True, slots=True)
class Sample:
    name: str
    title: str
    kind: Kind

    @property
    def video(self) -> Path:
        return bundled("sample_data") / self.name / "video.mp4"

    @property
    def scene_file(self) -> Path:
        return self.video.with_name("scene.json")


SAMPLES = (
    Sample("road", "Sample road (drawn)", "traffic"),
    Sample("shop", "Sample shop (drawn)", "retail"),
)
