"""The routes that train models, manage their versions, and score with them without storing anything."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from . import _frames, _parts
from ._connection import APIError, Connection, Document, FilePath, given, warn
from ._frames import Ids, Time


class Models(Connection):
    def kinds(self) -> pd.DataFrame:
        """List the kinds of model that can be trained, with their settings."""
        return _frames.table(self._call("GET /v1/kinds")["kinds"], "name", "summary", "settings")

    def train(
        self,
        dataset: str,
        model: str | None = None,
        *,
        name: str | None = None,
        seed: int | None = None,
        settings: Mapping[str, str | float | bool] | None = None,
        keep_settings: bool = False,
        promote: bool = False,
    ) -> Document:
        """Train a new version of the model called name, by default the dataset's, and wait for it.

        With no settings it keeps the kind and settings in use, and with keep_settings it lays yours over them.
        The first training that is asked for is served at once, and a later one only with promote.
        """
        body = given(name=name, model=model, seed=seed, settings=settings, promote=promote)
        if keep_settings:
            body["keep_settings"] = True
        return self._trained(self._call("POST /v1/datasets/{dataset}/trainings", dataset, json=body))

    def change_text_profile(
        self, dataset: str, profile: str, *, name: str | None = None, keep_in_use: bool = False
    ) -> Document:
        """Train with another text profile, compare it with the old one, and serve it unless it is clearly worse."""
        body = given(profile=profile, name=name, keep_in_use=keep_in_use)
        return self._trained(self._call("POST /v1/datasets/{dataset}/text-profile", dataset, json=body))

    def _trained(self, job: Document) -> Document:
        trained = dict(self.wait(job["id"]))
        warn(trained.get("warnings"))
        return trained

    def evaluate(
        self,
        dataset: str,
        models: Sequence[str | Mapping[str, Any]] = ("simplecd",),
        *,
        scenarios: Sequence[str] = (),
        seeds: int = 3,
        test_share: float | None = None,
        split_seed: int | None = None,
    ) -> pd.DataFrame:
        """Compare models with the baselines, and return a row for each in each scenario, with the mean of each metric.

        A model is a kind's name, or a mapping of model, name and settings.
        """
        listed = [models] if isinstance(models, str) else models
        described = [{"model": model} if isinstance(model, str) else model for model in listed]
        body = given(models=described, scenarios=_frames.ids(scenarios), seeds=seeds)
        body |= given(test_share=test_share, split_seed=split_seed)
        job = self._call("POST /v1/datasets/{dataset}/evaluations", dataset, json=body)
        return _frames.comparison(self.wait(job["id"]))

    def model_status(self, dataset: str) -> Document:
        """Say whether a dataset's model is up to date."""
        return self._document("GET /v1/datasets/{dataset}/model", dataset)

    def models(self) -> pd.DataFrame:
        """List the current version of each model."""
        return _frames.table(self._call("GET /v1/models")["models"], "name", "version", "digest")

    def model(self, name: str, version: int | None = None) -> Document:
        """Return the card of the current version, or of another."""
        if version is None:
            return self._document("GET /v1/models/{name}", name)
        return self._document("GET /v1/models/{name}/versions/{version}", name, version)

    def versions(self, name: str) -> pd.DataFrame:
        """List a model's versions, oldest first."""
        return _frames.table(self._call("GET /v1/models/{name}/versions", name)["versions"], "version", "current")

    def promote(self, name: str, version: int) -> Document:
        """Serve a version from now on, and pin it."""
        return self._document("POST /v1/models/{name}/versions/{version}/promote", name, version)

    def roll_back(self, name: str) -> Document:
        """Return to the version that was served before, and pin it."""
        return self._document("POST /v1/models/{name}/rollback", name)

    def pin(self, name: str) -> Document:
        """Keep the current version in use."""
        return self._document("PUT /v1/models/{name}/pin", name)

    def unpin(self, name: str) -> Document:
        """Let automatic training replace the current version."""
        return self._document("DELETE /v1/models/{name}/pin", name)

    def upload_version(self, name: str, path: FilePath) -> Document:
        """Store a model file as a version."""
        headers = {"Content-Type": "application/octet-stream"}
        return self._document("POST /v1/models/{name}/versions", name, content=Path(path).read_bytes(), headers=headers)

    def download_version(self, name: str, version: int, to: FilePath) -> Path:
        """Save a version's file."""
        return self._download(to, "GET /v1/models/{name}/versions/{version}/file", name, version)

    def delete_version(self, name: str, version: int) -> None:
        """Delete a version that is not being served."""
        self._call("DELETE /v1/models/{name}/versions/{version}", name, version)

    def delete_model(self, name: str) -> None:
        """Delete a model with all its versions."""
        self._call("DELETE /v1/models/{name}", name)

    def diagnose_responses(
        self,
        model: str,
        responses: pd.DataFrame,
        *,
        exercises: pd.DataFrame | None = None,
        concepts: pd.DataFrame | None = None,
        version: int | None = None,
        only_concepts: Ids | None = None,
        since: Time = None,
        as_of: Time = None,
        needs_work_below: float | None = None,
        secure_from: float | None = None,
    ) -> pd.DataFrame:
        """Diagnose the students in responses, and store nothing.

        exercises and concepts describe what is new to the model.
        """
        route = "POST /v1/models/{name}/diagnose"
        students = _frames.cohort(responses)
        described = _frames.descriptions(exercises=exercises, concepts=concepts)
        params = given(version=version, since=since, as_of=as_of)
        params |= given(needs_work_below=needs_work_below, secure_from=secure_from)
        diagnosed = []
        for wanted in _parts.for_queries(_frames.ids(only_concepts)):
            for reply in self._score(route, model, students, described, **params, concept=wanted):
                diagnosed += reply["students"]
        return _frames.diagnoses(diagnosed)

    def predict_responses(
        self,
        model: str,
        responses: pd.DataFrame,
        pairs: pd.DataFrame,
        *,
        exercises: pd.DataFrame | None = None,
        concepts: pd.DataFrame | None = None,
        version: int | None = None,
    ) -> pd.DataFrame:
        """Return pairs with each one's probability, given responses, and store nothing."""
        students = {student["id"]: student for student in _frames.cohort(responses)}
        for position, pair in enumerate(_frames.pairs(pairs)):
            student = students.setdefault(pair["student"], {"id": pair["student"], "responses": []})
            student.setdefault("pairs", []).append(pair)
            student.setdefault("positions", []).append(position)
        described = _frames.descriptions(exercises=exercises, concepts=concepts)
        listed = [{"pairs": [], **student} for student in students.values()]
        probabilities: list[float] = []
        if listed:
            for reply in self._score("POST /v1/models/{name}/predict", model, listed, described, version=version):
                probabilities += [each["probability"] for each in reply["predictions"] or ()]
        positions = [position for student in listed for position in student.get("positions", ())]
        return pairs.assign(probability=pd.Series(probabilities, index=positions, dtype=float).sort_index().to_numpy())

    def explain_responses(
        self,
        model: str,
        exercise: str,
        *,
        student: str | None = None,
        responses: pd.DataFrame | None = None,
        exercises: pd.DataFrame | None = None,
        concepts: pd.DataFrame | None = None,
        version: int | None = None,
    ) -> Document:
        """Explain how an exercise works, and how one student of responses meets it. It stores nothing."""
        body = {"exercise": _frames.spell(exercise), **_frames.descriptions(exercises=exercises, concepts=concepts)}
        if student is not None:
            body["student"] = _frames.spell(student)
        if responses is not None:
            # The others' answers bear only on exercises that are new to the model.
            body["students"] = [
                each for each in _frames.cohort(responses) if "exercises" in body or each["id"] == body.get("student")
            ]
        return self._document("POST /v1/models/{name}/explain", model, json=body, params={"version": version})

    def _score(
        self, route: str, model: str, students: list[Document], described: Document, **params: object
    ) -> Iterator[Document]:
        """Send students, each with any pairs about them, in as many requests as it takes.

        The server judges a new exercise from the answers in the request. So that the parts give what one request
        would, each also carries all the students who have answered a new exercise.
        """

        def send(part: list[Document], respondents: Sequence[Document] = ()) -> Document:
            asked = {each["id"] for each in part}
            sent = part + [each for each in respondents if each["id"] not in asked]
            body = {"students": [{"id": each["id"], "responses": each["responses"]} for each in sent], **described}
            if any("pairs" in each for each in part):
                body["pairs"] = [pair for each in part for pair in each["pairs"]]
            reply = self._document(route, model, json=body, params=params)
            if "students" in reply:
                reply["students"] = reply["students"][: len(part)]
            return reply

        if len(_parts.for_bodies(students, beside=described)) == 1:
            try:
                return iter([send(students)])
            except APIError as error:
                if not _parts.is_too_large(error):
                    raise

        respondents = self._respondents(model, students, described, params.get("version"))
        replies: list[Document] = []
        for part in _parts.for_bodies(students, beside=[described, respondents]):
            replies += _parts.halving(part, lambda some: send(some, respondents))
        if len({reply["version"] for reply in replies}) > 1:
            return self._score(route, model, students, described, **params | {"version": replies[-1]["version"]})
        return iter(replies)

    def _respondents(
        self, model: str, students: list[Document], described: Document, version: object
    ) -> list[Document]:
        """Return the students who have answered an exercise that is new to the model."""
        answered = {response["exercise"] for student in students for response in student["responses"]}
        candidates = [exercise["id"] for exercise in described.get("exercises", ()) if exercise["id"] in answered]
        new = self._unknown_exercises(model, candidates, version)
        respondents = [
            {"id": student["id"], "responses": student["responses"]}
            for student in students
            if any(response["exercise"] in new for response in student["responses"])
        ]
        # They may take three quarters of a body, which leaves room for the students who are asked about.
        if respondents and 4 * _parts.json_bytes([described, respondents]) > 3 * _parts.BODY_BYTES:
            raise ValueError(
                f"the {len(respondents)} students who answered exercises that are new to the model, such as "
                f"{min(new)!r}, do not fit in one request; upload the responses, and diagnose the dataset"
            )
        return respondents

    def _unknown_exercises(self, model: str, exercises: list[str], version: object) -> set[str]:
        """Return the exercises that a model does not know. The server refuses any list that has one."""
        if not exercises:
            return set()
        pairs = [{"student": "anyone", "exercise": exercise} for exercise in exercises]
        body = {"students": [{"id": "anyone", "responses": []}], "pairs": pairs}
        try:
            self._call("POST /v1/models/{name}/predict", model, json=body, params={"version": version})
        except APIError as error:
            if error.code != "exercise_unknown_to_model":
                raise
        else:
            return set()
        if len(exercises) == 1:
            return set(exercises)
        half = len(exercises) // 2
        first = self._unknown_exercises(model, exercises[:half], version)
        return first | self._unknown_exercises(model, exercises[half:], version)
