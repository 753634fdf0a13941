"""YAML files to checked models. Step options stay raw, with their file and line."""
