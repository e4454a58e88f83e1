"""The Python half of Assent: it runs a project's files, and answers on standard output."""
