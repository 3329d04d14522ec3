"""Other toolkits, and the clock that they share with the course. None imports `course_lib`."""
