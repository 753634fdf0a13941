"""Plain data that steps produce and documents show. All rounding and units live here."""
