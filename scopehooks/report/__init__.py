"""All wording and rendering."""
