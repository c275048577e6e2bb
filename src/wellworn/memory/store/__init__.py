"""All SQL, and the migrations. docs/memory-format.md describes the file."""
