"""The lecturer's own function, for whatever the other kinds do not do."""
