"""Helps to write a course: drafts, the starter, schemas and the reference of kinds."""
