"""Times lecturekit beside its peers. Run with `make bench`; these are not tests."""
