# Needs lecturekit on the PATH; `make test` also needs its `test` extra.
LECTUREKIT ?= lecturekit
PYTEST ?= pytest
ASSESSMENTS ?= homework-slope

.PHONY: report solutions assessments check snapshot diff test

report:
	$(LECTUREKIT) build

solutions:
	$(LECTUREKIT) build --edition instructor

assessments:
	for name in $(ASSESSMENTS); do $(LECTUREKIT) export $$name || exit; done

check snapshot diff:
	$(LECTUREKIT) $@

test:
	$(PYTEST) tests
