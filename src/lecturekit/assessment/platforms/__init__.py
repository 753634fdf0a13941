"""The import files of learning platforms: Moodle and Canvas."""
