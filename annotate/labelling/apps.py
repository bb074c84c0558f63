from django.apps import AppConfig


class LabellingConfig(AppConfig):
    name = "annotate.labelling"

    def ready(self) -> None:
        from annotate.labelling import receivers  # noqa: F401
