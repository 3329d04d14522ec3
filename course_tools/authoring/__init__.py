"""Programs for those who maintain the course: the site, and the state of the translations."""
