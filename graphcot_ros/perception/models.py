"""Runs perception's jobs on the neural networks."""

from collections.abc import Sequence

import cv2

from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.perception.adapter import adapted
from graphcot_ros.perception.detection import split_by_detections
from graphcot_ros.perception.detector import Detector
from graphcot_ros.perception.jobs import Job, Name, NamingJob, Result, Split, SplitJob
from graphcot_ros.perception.sam import Sam
from graphcot_ros.perception.siglip import Siglip
from graphcot_ros.perception.splitting import split_groups
from graphcot_ros.perception.stage import Perception
from graphcot_ros.scene.meaning import Meaning


class Models:
    def __init__(self, parameters: SceneGraphParameters) -> None:
        self.siglip = Siglip(parameters.model)
        self.embed_text = adapted(self.siglip.embed_text, parameters.adapter, parameters.model)
        self.meaning = Meaning(self.embed_text)
        self.meaning.prepare()
        self._sam = Sam(parameters.mask_model)
        self._detector = Detector(parameters.detector_model) if parameters.detector_model else None

    def run(self, jobs: Sequence[Job]) -> list[Result]:
        results: list[Result] = [self._split(job) for job in jobs if isinstance(job, SplitJob)]
        if naming := [job for job in jobs if isinstance(job, NamingJob)]:
            embeddings = self.siglip.embed_images([job.crop for job in naming])
            results += [
                Name(
                    job.node_id,
                    embedding,
                    self.meaning.label_scores(embedding, job.size, job.hidden, job.hollow),
                    cv2.imencode(".jpg", job.crop[..., ::-1])[1].tobytes(),
                )
                for job, embedding in zip(naming, embeddings, strict=True)
            ]
        return results

    def run_to_end(self, perception: Perception, jobs: Sequence[Job]) -> None:
        """Run the jobs at once, and those that follow from them."""
        while jobs:
            jobs = [job for result in self.run(jobs) for job in perception.finish(result)]

    def _split(self, job: SplitJob) -> Split:
        if self._detector:
            return Split(job, split_by_detections(job, self._detector, self._sam))
        return Split(job, split_groups(job.view, job.surface, job.groups, self._sam))
