"""Version 1 only grows. version_1.txt lists what it has promised; add to it, and never remove."""

from pathlib import Path

from drf_spectacular.generators import SchemaGenerator


def promises():
    """The names that each route takes in its query, and that each object has."""
    schema = SchemaGenerator().get_schema(public=True)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            names = [p["name"] for p in operation.get("parameters", []) if p["in"] == "query"]
            yield f"{operation['operationId']} {method.upper()} {path}", names
    for name, component in schema["components"]["schemas"].items():
        yield name, list(component.get("properties", []))


def test_no_route_or_field_of_version_1_is_gone():
    present = dict(promises())
    for line in Path(__file__).with_name("version_1.txt").read_text().splitlines():
        subject, _colon, names = line.partition(":")
        assert set(names.split()) <= set(present[subject]), subject
