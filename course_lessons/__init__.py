"""A folder for each lesson and assignment, with its checks, its figures and its Chinese."""
