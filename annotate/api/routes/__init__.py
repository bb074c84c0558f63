"""The routes of version 1, each file with the serializers that it needs."""
