from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.answers import AnswerField
from annotate.api.routes.base import Body, ProjectRoute
from annotate.api.routes.findings import check_column
from annotate.api.routes.jobs import JobSerializer
from annotate.corpus.models.items import visible
from annotate.estimates import cancelling, runs, samples, second_looks
from annotate.estimates.forecasts import request_forecasts
from annotate.estimates.models import Sample
from annotate.estimates.rows import as_rows
from annotate.inference.planning import labels_needed
from annotate.labels.models import MachineLabel, MachineRun
from annotate.reports.estimates import estimates_in
from annotate.reports.findings.stored import Groups, unpacked
from annotate.reports.scope import Scope
from annotate.reports.snapshots import report_of

_UPDATING = "A job that is bringing them up to date."


class ResultsQuery(serializers.Serializer):
    by = serializers.CharField(required=False, trim_whitespace=False, help_text="A kept column.")
    margin = serializers.FloatField(
        required=False, min_value=0.001, max_value=0.25, help_text="For `labels_needed`."
    )


class ResultsSerializer(serializers.Serializer):
    tasks = serializers.DictField(
        allow_null=True, help_text="As `results --json` prints. Null until first computed."
    )
    methods = serializers.DictField(help_text="By task: the sample and model behind it.")
    labels_needed = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="By task: how many more to draw, for every share to be within `margin`.",
    )
    computed_at = serializers.DateTimeField(allow_null=True)
    job = serializers.IntegerField(allow_null=True, help_text=_UPDATING)


class OffersSerializer(serializers.Serializer):
    offers = serializers.ListField(
        child=serializers.DictField(),
        allow_null=True,
        help_text="For each question, its `levels` or, for essays, the model's `scores`.",
    )
    computed_at = serializers.DateTimeField(allow_null=True)
    job = serializers.IntegerField(allow_null=True, help_text=_UPDATING)


@extend_schema(tags=["estimates"])
class Estimates(ProjectRoute):
    @extend_schema(
        summary="Each label's share, with its interval",
        parameters=[ResultsQuery],
        responses=ResultsSerializer,
    )
    def read(self, request: Request, **_: Any) -> Response:
        given = self.query(ResultsQuery)
        check_column(self.project, given.get("by"))
        forecasting = request_forecasts(self.project)
        if "by" in given:
            report = report_of(self.project, "groups", Scope(by=given["by"]))
            found = unpacked(report.figures, Groups).shares if report.figures else {}
        else:
            report = report_of(self.project, "estimates")
            found = estimates_in(report.figures)
        job = forecasting or report.job
        needed = {
            task: labels_needed((cell.standing for cell in result.cells), given["margin"])
            for task, result in found.items()
            if "margin" in given
        }
        shown: dict[str, Any] = {
            "tasks": as_rows(self.project, found) if found or not job else None,
            "methods": {task: asdict(result.method) for task, result in found.items()},
            "labels_needed": needed,
        }
        shown |= {"computed_at": report.computed_at, "job": job and job.pk}
        return Response(ResultsSerializer(shown).data)

    @extend_schema(summary="How much the model could label", responses=OffersSerializer)
    def offers(self, request: Request, **_: Any) -> Response:
        forecasting, report = request_forecasts(self.project), report_of(self.project, "offers")
        job, offers = forecasting or report.job, report.figures and report.figures["offers"]
        shown = {"offers": offers, "computed_at": report.computed_at, "job": job and job.pk}
        return Response(OffersSerializer(shown).data)


class SampleSerializer(serializers.ModelSerializer):
    keys = serializers.SerializerMethodField(help_text="The items' ids in files, as drawn.")

    class Meta:
        model = Sample
        fields = ["id", "size", "drawn_from", "seed", "drawn_at", "drawn_by", "keys"]

    def get_keys(self, sample: Sample) -> list[str]:
        return samples.keys_of(sample)


class DrawSerializer(Body):
    size = serializers.IntegerField()
    seed = serializers.IntegerField(default=None, allow_null=True)


@extend_schema(tags=["estimates"])
@extend_schema_view(list=extend_schema(summary="The random sample's draws"))
class Samples(ProjectRoute):
    serializer_class = SampleSerializer

    def get_queryset(self) -> QuerySet[Sample]:
        return self.project.samples.all()

    @extend_schema(summary="Draw items", request=DrawSerializer, responses={202: JobSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        job = samples.request_draw(self.project, by=self.person, **self.body(DrawSerializer))
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(
        summary="Cancel what is left of the latest draw",
        request=None,
        responses={202: JobSerializer},
    )
    def cancel(self, request: Request, **_: Any) -> Response:
        job = cancelling.request_cancelling(self.get_object(), by=self.person)
        return Response(JobSerializer(job).data, status=202)


class MachineRunSerializer(serializers.ModelSerializer):
    findings = serializers.DictField(help_text="By question: what backed the run.")
    tally = serializers.SerializerMethodField(help_text="What has become of its labels.")

    class Meta:
        model = MachineRun
        fields = ["id", "precision", "findings", "tally", "made_by", "made_at", "undone_at"]

    @extend_schema_field(serializers.DictField(child=serializers.IntegerField()))
    def get_tally(self, run: MachineRun) -> dict[str, int]:
        return asdict(second_looks.tally_of(run))


class NewRunSerializer(Body):
    precision = serializers.FloatField(
        default=None, allow_null=True, help_text="Such as 0.9. Leave it out for essays."
    )


class SpotCheckSerializer(Body):
    size = serializers.IntegerField()


@extend_schema(tags=["machine labels"])
@extend_schema_view(list=extend_schema(summary="Runs of machine labels"))
class MachineRuns(ProjectRoute):
    serializer_class = MachineRunSerializer

    def get_queryset(self) -> QuerySet[MachineRun]:
        return self.project.machine_runs.all()

    @extend_schema(
        summary="Let the model label items",
        request=NewRunSerializer,
        responses={202: JobSerializer},
    )
    def create(self, request: Request, **_: Any) -> Response:
        job = runs.request_run(self.project, by=self.person, **self.body(NewRunSerializer))
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(summary="Undo a run", request=None, responses={202: JobSerializer})
    def undo(self, request: Request, **_: Any) -> Response:
        job = second_looks.request_undo(self.get_object(), by=self.person)
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(summary="Have people label some of its items", request=SpotCheckSerializer)
    def spot_check(self, request: Request, **_: Any) -> Response:
        second_looks.spot_check(self.get_object(), **self.body(SpotCheckSerializer))
        return self.show(self.get_object())


class MachineLabelSerializer(serializers.ModelSerializer):
    answer = AnswerField()
    confidence = serializers.FloatField(help_text="The model's score, which only ranks.")
    calibrated = serializers.BooleanField(
        default=False,
        read_only=True,
        help_text="Always false: labels back the run's precision, and no single score.",
    )

    class Meta:
        model = MachineLabel
        fields = ["id", "run", "item", "task", "answer", "confidence", "calibrated"]


class MachineLabelFilter(serializers.Serializer):
    item = serializers.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


@extend_schema(tags=["machine labels"])
@extend_schema_view(
    list=extend_schema(summary="The machine labels in use", parameters=[MachineLabelFilter])
)
class MachineLabels(ProjectRoute):
    serializer_class = MachineLabelSerializer
    filters = MachineLabelFilter

    def get_queryset(self) -> QuerySet[MachineLabel]:
        return MachineLabel.objects.standing().filter(visible(self.project, "item__"))

    @extend_schema(summary="Send its item back to people")
    def destroy(self, request: Request, **_: Any) -> Response:
        second_looks.overrule(self.get_object().item)
        return Response(status=204)
