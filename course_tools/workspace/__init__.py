"""A student's folder of lessons: making it, finding it, and bringing it up to date."""
