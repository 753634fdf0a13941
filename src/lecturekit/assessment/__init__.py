"""Homework, quizzes and exams: variants, their keys, exports and grading."""
