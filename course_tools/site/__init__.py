"""The course as a static site: `pages.py` lays out its sources, and `conf.py` sets up Sphinx."""
