"""Makes HTML, PDF, slides and notebooks from the content that a reader gets."""
