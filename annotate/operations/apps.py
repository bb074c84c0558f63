from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "annotate.operations"

    def ready(self) -> None:
        import_module("annotate.operations.checks")
