from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "annotate.learning"

    def ready(self) -> None:
        from annotate.learning import receivers  # noqa: F401
