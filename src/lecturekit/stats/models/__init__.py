"""Linear and generalised linear models: fitting, inference, diagnostics and validation."""
