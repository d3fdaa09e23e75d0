"""A class site with a browser editor and a live ladder, and publishing results as a static site."""
