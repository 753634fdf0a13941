"""Chart specifications, and drawing them."""
