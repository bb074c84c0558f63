"""Qualification, inspection, adjudication, validation and pay."""
