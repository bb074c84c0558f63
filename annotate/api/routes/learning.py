from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.routes.base import Body, ProjectRoute
from annotate.api.routes.jobs import JobSerializer
from annotate.learning.erasure import rebuild
from annotate.learning.models import ModelVersion
from annotate.learning.suggestions.predictions import MOST_RECORDS_A_REQUEST, request_prediction
from annotate.learning.training.retraining_jobs import request_retraining
from annotate.learning.training.transfer import request_import
from annotate.learning.versions.records import make_current
from annotate.learning.views.models import download


class ModelVersionSerializer(serializers.ModelSerializer):
    label_count = serializers.IntegerField(source="labels", help_text="What it learned from.")
    options = serializers.DictField()
    scores = serializers.DictField(help_text="Every measure, by the labels that it was taken on.")
    notes = serializers.ListField(child=serializers.CharField())
    calibrated = serializers.BooleanField(
        source="is_calibrated", help_text="Whether the project's own labels back its scores."
    )
    relations_calibrated = serializers.BooleanField(
        source="links_are_calibrated", help_text="The same, for the scores of an essay's links."
    )

    class Meta:
        model = ModelVersion
        fields = [
            *("id", "task", "number", "origin", "recipe", "options", "is_current", "has_weights"),
            *("label_count", "score", "rival_score", "scores", "notes", "created_at"),
            *(
                "holds_erased_text",
                "is_withdrawn",
                "is_leading",
                "calibrated",
                "relations_calibrated",
            ),
        ]


class RetrainingSerializer(Body):
    task = serializers.CharField(required=False, help_text="By default, all.")
    recipe = serializers.CharField(required=False)
    options = serializers.DictField(child=serializers.CharField(), required=False)
    rebuild = serializers.BooleanField(
        required=False,
        help_text="Delete the models that may hold erased text, and train those in use again. "
        "It goes with no other field.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("rebuild") and len(attrs) > 1:
            raise serializers.ValidationError({"rebuild": _("It goes with no other field.")})
        return attrs


class StartedJobsSerializer(serializers.Serializer):
    jobs = JobSerializer(many=True)


class NewTextSerializer(Body):
    id = serializers.CharField(required=False)
    text = serializers.CharField(allow_blank=True, trim_whitespace=False)
    title = serializers.CharField(required=False, allow_blank=True)
    topic = serializers.CharField(required=False, allow_blank=True)
    open_concept = serializers.CharField(required=False, allow_blank=True)


class PredictionSerializer(Body):
    texts = serializers.ListField(
        child=NewTextSerializer(), allow_empty=False, max_length=MOST_RECORDS_A_REQUEST
    )


class ModelUploadSerializer(Body):
    file = serializers.FileField(help_text="A model that was exported.")
    promote = serializers.BooleanField(default=False, help_text="Even if it does not score better.")


@extend_schema_view(
    list=extend_schema(summary="Every model version"),
    retrieve=extend_schema(summary="A model version"),
)
class Models(ProjectRoute):
    serializer_class = ModelVersionSerializer

    def get_queryset(self) -> QuerySet[ModelVersion]:
        return self.project.model_versions.all()

    @extend_schema(
        summary="Download a trained model",
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def export(self, request: Request, **_: Any) -> FileResponse:
        return download(self.get_object())

    @extend_schema(
        summary="Load another project's model",
        request=ModelUploadSerializer,
        responses={202: JobSerializer},
    )
    def load(self, request: Request, **_: Any) -> Response:
        given = self.body(ModelUploadSerializer)
        job = request_import(self.project, given["file"], use=given["promote"], by=self.person)
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(summary="Make a version the current one", request=None)
    def promote(self, request: Request, **_: Any) -> Response:
        make_current(self.get_object())
        return self.show(self.get_object())

    @extend_schema(
        summary="Retrain, with a job for each task",
        request=RetrainingSerializer,
        responses={202: StartedJobsSerializer},
    )
    def retrain(self, request: Request, **_: Any) -> Response:
        given = self.body(RetrainingSerializer)
        start = rebuild if given.pop("rebuild", False) else request_retraining
        jobs = start(self.project, by=self.person, **given)
        return Response(StartedJobsSerializer({"jobs": jobs}).data, status=202)

    @extend_schema(
        summary="Suggest for new texts",
        description="The job's result is a list of the records that `predict` writes.",
        request=PredictionSerializer,
        responses={202: JobSerializer},
    )
    def predict(self, request: Request, **_: Any) -> Response:
        """Not for annotators, who could paste in a blind item to see its suggestions."""
        texts = self.body(PredictionSerializer)["texts"]
        job = request_prediction(self.project, texts, by=self.person)
        return Response(JobSerializer(job).data, status=202)
