"""Programs for those who write the course: its tables, its translations and its stored runs."""
